---
argument_specs:
  main:
    short_description: Repair stuck backup states, and explain each finding
    options:
      rollout_cloud:
        description: The cloud, by its name in clouds.yaml. By default, the one that the OS_* variables name.
        type: raw
      rollout_clouds_file:
        description: The clouds.yaml to read, in place of the usual locations.
        type: path
      rollout_repair_volumes:
        description: Only these volumes, by id or name, with their snapshots and backups.
        type: list
        elements: str
      rollout_repair_min_age:
        description: Seconds that a state must have lasted before it is reported or fixed. 300 by default.
        type: int
      rollout_repair_stalled_after:
        description: Seconds after which a job on a live service is reported. A day by default.
        type: int
      rollout_repair_abandon:
        description: Ids of backups whose jobs you know to be gone.
        type: list
        elements: str
      rollout_repair_abandon_hosts:
        description: Hosts whose backup service you know to be stopped. All their jobs count as dead.
        type: list
        elements: str
      rollout_repair_abandon_volumes:
        description: Volumes, by id or name, on which you know that no job is at work, though they have a job's status.
        type: list
        elements: str
      rollout_repair_second_look_after:
        description: Seconds between finding something stuck and looking again. 15 by default.
        type: int
