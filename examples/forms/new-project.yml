# Needs Ansible, which runs on macOS and Linux.
- name: Set up a project
  description: Makes a project's folder, with a subfolder for each work package and an overview.
  type: ansible
  playbook: playbooks/new-project.yml
  inventory: localhost,
  fields:
    - name: number
      type: text
      label: Project number
      required: true
      regex: { expression: '^\d{4}-\d{3}$', description: Write it like 2027-001. }
      model: project.number
    - name: title
      type: text
      label: Title
      required: true
      maxLength: 200
      model: project.title
    - name: folder
      type: local_out
      expression: "'$(PROJECTS)/$(number)'"
      model: project.folder
    - name: packages
      type: list
      label: Work packages
      subform: Work package
      required: true
      maxLength: 50

- name: Work package
  type: subform
  fields:
    - name: name
      type: text
      required: true
      regex: { expression: '^[A-Za-zÄÖÜäöüß0-9 -]{1,60}$', description: "Use letters, digits, spaces and hyphens." }
    - name: due
      type: datetime
      dateType: date
    - name: folder
      type: local_out
      expression: "'$(__parent__.folder)/$(name)'"
