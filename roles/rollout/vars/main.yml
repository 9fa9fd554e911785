---
# Shorthands for the task files: this host, the host that works on the database, and what each host's last task answered.
_rollout_host: "{{ _rollout_fleet.hosts[inventory_hostname] | combine({'locked': _rollout_lock.taken | default(false)}) }}"
_rollout_first: "{{ _rollout_fleet.hosts[_rollout_fleet.first] | combine({'locked': _rollout_lock.taken | default(false)}) }}"
_rollout_results: "{{ hostvars | rollout.cinder._of_each_host(_rollout_fleet.hosts, '_rollout_result') }}"
