"""Where this run is taking the cloud, and where the cloud set out from.

A rollout may take many runs. Its record in the database is `open` from the pin step,
`committed` from its point of no return if it has one, and `finished` after the verify step.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import cast

from ...module_utils._records import Code, Install
from .._input.releases import Release, is_slurp_jump, numbers
from .._records import Before, Circumstances, Origin, Proof, Rollout, RolloutState, Settings, Start
from .cloud import Cloud, Service, same_code


def is_reversible(rollout: Rollout | None) -> bool:
    return rollout is not None and (rollout["state"] == "open" or rollout.get("no_return") == "")


@dataclass(frozen=True)
class Goal:
    cloud: Cloud
    known: Circumstances

    @property
    def start(self) -> Start:
        return self.known["start"]

    @cached_property
    def settings(self) -> Settings:
        return next(iter(self.cloud.settings.values()))

    @property
    def rolling_back(self) -> bool:
        return self.start["run"]["action"] == "rollback"

    @cached_property
    def release(self) -> Release | None:
        name = self.settings["release"]
        return Release(numbers(name)) if name and not self.rolling_back else None

    @cached_property
    def rollout(self) -> Rollout | None:
        """The rollout that this run continues. One past its point of no return only continues to the same goal."""
        rollout = self.cloud.last_rollout
        if not rollout or rollout["state"] == "finished":
            return rollout if self.rolling_back and is_reversible(rollout) else None
        return rollout if rollout["state"] == "open" or self.rolling_back or rollout["key"] == self.key else None

    @property
    def committed(self) -> bool:
        return self.rollout is not None and self.rollout["state"] == "committed"

    @cached_property
    def origin(self) -> dict[str, Origin]:
        """Each host's code before the rollout."""
        return {**{host: self._oldest_code(host) for host in self.cloud.hosts}, **self._before["hosts"]}

    @cached_property
    def code(self) -> dict[str, Code]:
        """Each host's code afterwards."""
        if self.rolling_back:
            return {host: {"location": old["location"], "addon": old["addon"]} for host, old in self.origin.items()}
        build = self.start["build"] if self.settings["addon_state"] == "present" else None
        return {host: {"location": self._location(host), "addon": build} for host in self.cloud.hosts}

    @cached_property
    def key(self) -> str:
        return " ".join(
            sorted({f"{self.code[host]['location']}+{self.code[host]['addon']}" for host in self.cloud.hosts})
        )

    @cached_property
    def has_addon(self) -> bool:
        return all(self.code[host]["addon"] for host in self.cloud.hosts)

    @property
    def wants_schema(self) -> bool:
        return bool(self._before["schema"] != "absent") if self.rolling_back else self.has_addon

    @property
    def wants_gate_open(self) -> bool:
        return bool(self._before["gate"] == "open") if self.rolling_back else self.has_addon

    @cached_property
    def changes_release(self) -> bool:
        return any(self.code[host]["location"] != self.origin[host]["location"] for host in self.cloud.hosts)

    @cached_property
    def old_version(self) -> str:
        return str(min((code["version"] for code in self.origin.values()), key=numbers))

    @cached_property
    def needs_downtime(self) -> bool:
        return self.release is not None and is_slurp_jump(numbers(self.old_version)[0], self.release.major)

    @cached_property
    def moving(self) -> list[Service]:
        """The services to restart: those on other code, stopped, left out of service by a run, or unproven."""
        if self.rolling_back and not self.rollout:
            return []
        return [
            service
            for service in self.cloud.services
            if service.cordoned or not service.runs(self.code[service.host]) or service in self._unproven
        ]

    @cached_property
    def _unproven(self) -> set[Service]:
        """A run was cut short before their trial, or they have started again since."""
        rollout = self.rollout
        if self.rolling_back or not rollout or rollout["state"] != "open" or rollout["key"] != self.key:
            return set()
        unmoved = set(rollout.get("unmoved", ()))
        return {service for service in self.cloud.services if service.name not in unmoved} - self.proven

    @cached_property
    def to_activate(self) -> list[str]:
        if self.rolling_back and not self.rollout:
            return []
        active = {host: survey["active"] for host, survey in self.cloud.hosts.items()}
        return [host for host, code in active.items() if code["half"] or not same_code(code, self.code[host])]

    @cached_property
    def replaced_in_place(self) -> set[str]:
        """The hosts on which activation changes the files under all of their running services."""
        return {
            service.host
            for service in self.moving
            if self.cloud.settings[service.host]["layout_data"].get("shares_code")
            and service.seen["running"]
            and service.seen["location"] != self.code[service.host]["location"]
        }

    @cached_property
    def proofs(self) -> dict[Service, Proof]:
        """What the waves have recorded on the way to this goal, whatever has become of the processes since."""
        marks = {one: cast("Proof | None", self.cloud.marks.get(one.proof_mark)) for one in self.cloud.services}
        return {service: proof for service, proof in marks.items() if proof and proof["key"] == self.key}

    @cached_property
    def proven(self) -> set[Service]:
        """The services whose processes are still the ones that were proven."""
        return {one for one, proof in self.proofs.items() if set(proof["processes"]) <= set(one.seen["processes"])}

    @cached_property
    def exited(self) -> list[Service]:
        """The services whose proven processes are gone, while the way back is open."""
        lost = [service for service in self.proofs if service not in self.proven]
        return lost if self.rollout and not self.committed else []

    def was_proven_by_this_run(self, service: Service) -> bool:
        return self.proofs[service]["run"] == self.start["run"]["id"]

    @cached_property
    def tried(self) -> set[Service]:
        """Those of them that did a trial's work."""
        return {service for service in self.proven if self.proofs[service]["tried"]}

    @cached_property
    def target(self) -> Install | None:
        """The target release, as the first host has it."""
        return self.install(next(iter(self.cloud.hosts)))

    def install(self, host: str) -> Install | None:
        """The target release on a host, once it is there."""
        survey = self.cloud.hosts[host]
        found: list[Install | None] = [survey["active"], survey["target"]]
        return next((one for one in found if one and one["location"] == self.code[host]["location"]), None)

    def wants_other_code(self, host: str) -> bool:
        named = self.cloud.settings[host]["layout_data"]["target_is_named"]
        return self.release is not None and (
            named or not self.release.admits(self.cloud.hosts[host]["active"]["version"])
        )

    def is_done(self, work: str) -> bool:
        return bool(self.cloud.marks.get(f"done:{work}") == self.key)

    @property
    def mends(self) -> Rollout | None:
        """The finished rollout to this same goal, from which the cloud has drifted."""
        if self.rollout:
            return self.rollout.get("mends") if self.rolling_back or self.rollout["key"] == self.key else None
        last = self.cloud.last_rollout
        return last if last and last["state"] == "finished" and last["key"] == self.key else None

    def rollout_record(self, state: RolloutState, no_return: str) -> Rollout:
        run, earlier = self.start["run"], self.rollout
        arrived = [service.name for service in self.cloud.services if service.runs(self.code[service.host])]
        return {
            "by": earlier["by"] if earlier else run["who"],
            "since": earlier["since"] if earlier else run["since"],
            "dump": earlier["dump"] if earlier else None,
            "state": state,
            "key": self.key,
            "before": {**self._before, "hosts": self.origin},
            "no_return": no_return,
            "unmoved": earlier.get("unmoved", []) if earlier and earlier["key"] == self.key else arrived,
            "mends": self.mends,
        }

    @property
    def _before(self) -> Before:
        if self.rollout:
            return self.rollout["before"]
        addon = self.cloud.database["addon"]
        return {"hosts": {}, "gate": addon["gate"], "schema": addon["schema"]}

    def _location(self, host: str) -> str:
        survey = self.cloud.hosts[host]
        return str((self.wants_other_code(host) and survey["target_location"]) or survey["active"]["location"])

    def _oldest_code(self, host: str) -> Origin:
        survey = self.cloud.hosts[host]
        copies = [(survey["active"]["location"], survey["active"]["version"])]
        copies += [(seen["location"] or "", seen["version"]) for seen in survey["services"].values() if seen["version"]]
        location, version = min(copies, key=lambda copy: numbers(copy[1]))
        return {"location": location, "version": version, "addon": survey["active"]["addon"]}
