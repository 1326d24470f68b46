# tar comes with Windows, macOS and Linux.
name: Archive a folder
description: Packs one of the office's folders into a dated archive. The folder stays as it is.
type: command
command: [tar, -czvf, "$(ARCHIVE)/$(file)", -C, $(folder.path), .]
timeout: 3600
fields:
  - name: folder
    type: enum
    label: Folder
    expression: $(FOLDERS)
    runLocal: true
    required: true
  - name: note
    type: text
    label: A word for the archive's name
    default: backup
    required: true
    regex:
      expression: ^[A-Za-zÄÖÜäöüß0-9-]{1,40}$
      description: Use up to 40 letters, digits and hyphens.
  # With the time in its name, no archive replaces an earlier one.
  - name: file
    type: local
    expression: |
      const now = new Date().toISOString().slice(0, 19).replaceAll(":", "");
      `${$(folder)}_${now}_${$(note)}.tar.gz`
