---
# The main job: Cinder 25 to 26 with the add-on, held once before the unpin step to look at the pinned fleet.
ansible:
  env:
    LAB_OPTIONS: --from 25 --to 26
  executor:
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_PROJECT_DIRECTORY}/.lab/inventory.yml
        # A user's backup must outlast the finishing run, which a second trial of the backups would double.
        - --extra-vars=rollout_trial_skip=nova
scenario:
  test_sequence:
    - create
    - verify tests/before
    - converge
    - idempotence
    - verify tests/after
    - destroy
