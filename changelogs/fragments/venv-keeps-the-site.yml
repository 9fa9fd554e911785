---
minor_changes:
  - "``rollout_venv_python`` chooses the new environment's Python, and preflight refuses one that is too old for the
    target release."
  - "``stage`` names the files that were edited or added by hand in the running environment."
  - "A new environment keeps the site's own packages at their versions, and takes each from where it came: git, a wheel
    or a directory. To upgrade: to let one move as before, or if its source is gone, name it in
    ``rollout_venv_packages``."
  - "An environment that ``stage`` built is built again if the ``rollout_venv_*`` variables have changed, unless it is
    in use or was changed by hand. To upgrade: give every run of an upgrade the same variables. An environment that
    1.0.0 built is used as it is."
bugfixes:
  - A new environment gets the libraries of the host's configured drivers, such as those for Swift, S3 and GCS backups,
    which Cinder 29 made optional.
