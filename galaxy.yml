---
namespace: rollout
name: cinder
version: 1.0.0
readme: README.md
description: Upgrade OpenStack Cinder and roll out a dedicated backup_status field, with no failed request and no lost backup
authors:
  - The rollout.cinder maintainers
license:
  - GPL-3.0-or-later
  - Apache-2.0
tags:
  - cloud
  - openstack
  - storage
dependencies: {}
repository: https://example.org/rollout.cinder
build_ignore:
  - .*
  - "*.mk"
  - "*.tar.gz"
  - "*.egg-info"
  - addon/.*
  - addon/build
  - addon/pytest.ini
  - addon/tests*
  - ansible.cfg
  - changelogs/.*
  - collections
  - dist
  - Makefile
  - molecule
  - pyproject.toml
  - requirements-dev.txt
  - rollout-report
  - tests/unit
  - tests/packaging
  - tools
  - upgrade.yml
