"""The settings that keep a deployment tool's next run from undoing a rollout.

The add-on's options never go through the tools' own configuration. They travel with its code, so that no image,
environment or new host ends up with options that it cannot load.
"""

from __future__ import annotations

import json
from pathlib import PurePosixPath

from ..module_utils._common import KINDS, Json
from ..module_utils._host.containers import addon_mounts
from ..module_utils._host.venv import CARRY_OVER_FILE
from ._goal import Goal
from ._releases import numbers, series

KOLLA = """\
---
# From rollout.cinder, for Kolla-Ansible's /etc/kolla/globals.d/. Replace it after every rollout.

# This file does NOT protect Cinder from `kolla-ansible upgrade`. That command restarts every Cinder container at
# once, with no drain, so running backups are lost. Always give it `--skip-tags cinder`.

# Without this, Kolla-Ansible returns Cinder to openstack_tag.
cinder_tag: {tag}
"""
KOLLA_ADDON = """
# The backup_status add-on. If you set one of the last four variables already, add this list to your value instead.
cinder_backup_status_volumes:
"""
KOLLA_SERVICE = 'cinder_{kind}_extra_volumes: "{{{{ cinder_extra_volumes + cinder_backup_status_volumes }}}}"\n'

OPENSTACK_ANSIBLE = """\
---
# From rollout.cinder, for OpenStack-Ansible's /etc/openstack_deploy/. Replace it after every rollout.

# Cinder {version} runs from {location}.
# OpenStack-Ansible installs its checkout's Cinder, so run it only from a checkout that has this release.
"""
OPENSTACK_ANSIBLE_PINS = """\
# Until you have one, these three keep Cinder where it is. Then delete them.
cinder_venv_tag: {tag}
cinder_git_install_branch: "{version}"
cinder_upper_constraints_url: https://releases.openstack.org/constraints/upper/{series}
"""
OPENSTACK_ANSIBLE_ADDON = """
# Each new environment gets the backup_status add-on before a service starts from it.
# If you set one of the last four variables already, add this ExecStartPre to your value instead.
cinder_backup_status_init_overrides:
  Service:
    ExecStartPre: {command}
"""
OPENSTACK_ANSIBLE_SERVICE = 'cinder_{kind}_init_overrides: "{{{{ cinder_backup_status_init_overrides }}}}"\n'


def files(goal: Goal) -> dict[str, str]:
    """The text of each file, by name. Where hosts need different settings, each host has a file."""
    by_host = {}
    for host, code in goal.code.items():
        settings, install = goal.cloud.settings[host], goal.install(host) or goal.cloud.hosts[host]["active"]
        if settings["preset"] == "kolla" and "packages" in install:
            by_host[host] = "rollout-cinder.yml", kolla(settings, code, install["packages"])
        elif settings["preset"] == "openstack-ansible":
            version = code.get("version") or install["version"]
            by_host[host] = "user_rollout_cinder.yml", openstack_ansible(settings, code, version)
    if len(set(by_host.values())) == 1:
        return dict(by_host.values())
    return {f"{host}-{name}": text for host, (name, text) in by_host.items()}


def kolla(settings: Json, code: Json, packages: str) -> str:
    text = KOLLA.format(tag=json.dumps(code["location"]))
    if not code["addon"]:
        return text
    binds = addon_mounts.binds(settings["addon_root"], code["addon"], packages, settings["drop_in_dir"])
    text += KOLLA_ADDON + "".join(f"  - {json.dumps(bind)}\n" for bind in binds)
    return text + "".join(KOLLA_SERVICE.format(kind=kind) for kind in KINDS)


def openstack_ansible(settings: Json, code: Json, version: str) -> str:
    text = OPENSTACK_ANSIBLE.format(version=version, location=code["location"])
    tag = PurePosixPath(code["location"]).name.removeprefix("cinder-")
    # A version between releases is no git reference, and only OpenStack-Ansible itself builds one.
    if (settings["release"] or tag.startswith("rollout-")) and "dev" not in version:
        text += OPENSTACK_ANSIBLE_PINS.format(tag=json.dumps(tag), version=version, series=series(numbers(version)[0]))
    if not code["addon"]:
        return text
    # As root, and whether it works or not: once the add-on is removed, so is the script.
    command = f"-+/bin/sh {PurePosixPath(settings['addon_root'], CARRY_OVER_FILE)} {{{{ cinder_bin | dirname }}}}"
    text += OPENSTACK_ANSIBLE_ADDON.format(command=json.dumps(command))
    return text + "".join(OPENSTACK_ANSIBLE_SERVICE.format(kind=kind) for kind in KINDS)
