- name: Set up a project
  hosts: localhost
  connection: local
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  tasks:
    - name: Make the folders
      ansible.builtin.file:
        path: "{{ item.folder }}"
        state: directory
      loop: "{{ packages }}"

    - name: Write the overview, unless there is one
      ansible.builtin.copy:
        dest: "{{ project.folder }}/Overview.md"
        force: false
        content: |
          # {{ project.number }} {{ project.title }}

          {% for package in packages %}
          - {{ package.name }}{{ ", due " ~ package.due if package.due is defined else "" }}
          {% endfor %}
