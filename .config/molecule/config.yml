---
# What every scenario shares. A scenario sets LAB_OPTIONS and its test_sequence.
prerun: false  # It would install a copy of the collection that shadows the checkout.
ansible:
  cfg:
    defaults:
      collections_path: ${MOLECULE_PROJECT_DIRECTORY}/collections
      forks: 20
      callback_result_format: yaml
  env:
    PYTHONPATH: ${MOLECULE_PROJECT_DIRECTORY}/molecule
  executor:
    backend: ansible-playbook
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_PROJECT_DIRECTORY}/.lab/inventory.yml
  playbooks:
    create: ../steps/create.yml
    converge: ../../upgrade.yml
    destroy: ../steps/destroy.yml
verifier:
  name: testinfra
  options:
    ansible-inventory: ${MOLECULE_PROJECT_DIRECTORY}/.lab/inventory.yml
    ssh-config: ${MOLECULE_PROJECT_DIRECTORY}/.lab/ssh_config
    durations: "10"
    tb: short
    exitfirst: true
    s: true
    v: true
