---
_report_errors: "{{ ansible_play_hosts_all | map('extract', hostvars, '_report_error') | select('defined') }}"
# Read directly, since a run that was refused for its variables reports too.
_report_directory: "{{ rollout_report_dir | default('rollout-report', true) }}"
