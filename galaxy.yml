---
namespace: rollout
name: cinder
version: 0.1.0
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
  - addon/tests*
  - ansible.cfg
  - collections
  - Makefile
  - molecule
  - pyproject.toml
  - requirements-dev.txt
  - rollout-report
  - tests
  - tools
  - upgrade.yml
