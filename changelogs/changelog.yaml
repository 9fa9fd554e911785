---
ancestor: null
releases:
  0.1.0:
    release_date: "2027-01-02"
    changes:
      release_summary: The first release.
  1.0.0:
    release_date: "2027-01-02"
    changes:
      release_summary: >-
        The first stable release. From here on, the public interface changes only as ``docs/compatibility.md`` allows.
        Playbooks written for 0.1.0 keep working.
      major_changes:
        - Cinder may be installed from distribution packages, in containers, or by your own tool, as well as in virtual
          environments. The layout is detected, and there are presets for Debian, Ubuntu, RDO, Kolla-Ansible and
          OpenStack-Ansible.
      minor_changes:
        - The collection has metadata for execution environments.
        - The manual has a runbook.
