---
- name: Take the lab down
  hosts: localhost
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  tasks:
    - name: Run the lab's command line
      ansible.builtin.command:
        argv: "{{ [ansible_playbook_python, '-m', 'lab', 'down'] }}"
      changed_when: true
