"""What each step of the rollout has left to do."""

from __future__ import annotations

from functools import cached_property

from ...module_utils._names import binary
from ...module_utils._records import Install, Marks, Pin, RefreshOrder
from ...module_utils._text import some
from .._input.releases import numbers
from .._records import (
    OnlineMigrationStep,
    PinStep,
    RollingRestartStep,
    SchemaExpandStep,
    StageStep,
    Step,
    Steps,
    UnpinStep,
    VerifyStep,
)
from .cloud import ROLLOUT_MARK, WORKERS, Service
from .goal import Goal
from .waves import refresh_waves, restart_waves, stop_waves

ORDER = ("stage", "pin", "schema_expand", "rolling_restart", "unpin", "online_migration", "schema_contract", "verify")
CANARY = "create and delete a canary volume"
STEPS_WITH_PROGRESS = ("stage", "schema_expand", "online_migration")


class StepPlanner:
    def __init__(self, goal: Goal) -> None:
        self._goal, self._cloud = goal, goal.cloud
        self._addon = goal.cloud.database["addon"]
        self._forward = not goal.rolling_back
        self._upgrading = self._forward and goal.changes_release
        self._expands = goal.wants_schema and self._forward and self._addon["schema"] != "current"
        self._contracts = not goal.wants_schema and self._addon["schema"] != "absent"
        self._opens_gate = goal.wants_gate_open and self._addon["gate"] != "open"
        differs = goal.moving or goal.to_activate or self._expands or self._contracts or self._opens_gate
        self._under_way = bool(goal.rollout or (differs and self._forward))
        self._reversible = self._under_way and not goal.committed

    def all(self) -> Steps:
        return {
            "stage": self.stage(),
            "pin": self.pin(),
            "schema_expand": self.schema_expand(),
            "rolling_restart": self.rolling_restart(),
            "unpin": self.unpin(),
            "online_migration": self.online_migration(),
            "schema_contract": self.schema_contract(),
            "verify": self.verify(),
        }

    def stage(self) -> StageStep:
        goal, hosts = self._goal, self._cloud.hosts
        release = [host for host in hosts if self._forward and not goal.install(host)]
        addon = [
            host
            for host in hosts
            if self._forward and goal.has_addon and goal.start["build"] not in hosts[host]["addon_builds"]
        ]
        unchecked = self._forward and self._reversible and not goal.is_done("stage")
        fit, upgrade_check = unchecked and goal.has_addon, unchecked and self._upgrading
        return {
            "todo": _lines(
                (release, f"install Cinder {goal.settings['release']} on {some(release)}"),
                (addon, f"copy add-on build {goal.start['build']} to {some(addon)}"),
                (fit, "check that the add-on fits the target"),
                (upgrade_check, "run the target's cinder-status upgrade check"),
            ),
            "release_hosts": release,
            "addon_hosts": addon,
            "fit": fit,
            "upgrade_check": upgrade_check,
            "progress": {"done:stage": goal.key},
        }

    def pin(self) -> PinStep:
        goal = self._goal
        active = self._forward and self._reversible
        begins = active and (goal.rollout is None or goal.rollout["key"] != goal.key)
        dump = begins and goal.settings["dump"] and (self._upgrading or self._expands or self._contracts)
        rows = self._missing_pins
        fold = active and self._contracts and (self._addon["gate"] == "open" or self._addon["split_rows"] > 0)
        versions = ", ".join(f"{row['binary']} RPC {row['rpc']} and objects {row['objects']}" for row in rows)
        return {
            "todo": _lines(
                (dump, f"dump the database into {goal.settings['dump_dir']} on {next(iter(self._cloud.hosts))}"),
                (begins, "record what each host runs, for a rollback"),
                (rows, f"pin {versions}" + ("" if self._target else ", unless the target speaks the same")),
                (fold, f"shut the gate and fold {self._addon['split_rows']} volumes back to the single status"),
            ),
            "dump": dump,
            "rows": rows,
            "fold": fold,
            "rollout": goal.rollout_record("open"),
        }

    def schema_expand(self) -> SchemaExpandStep:
        goal = self._goal
        active, target = next(iter(self._cloud.hosts.values()))["active"], self._target
        revisions = sorted(set(target["revisions"]) - set(active["revisions"])) if target else None
        # With nothing to apply, db sync only costs the seconds of importing Cinder.
        at_head = target and revisions == [] and target["heads"] == self._cloud.database["server"]["revisions"]
        due = self._upgrading and self._reversible and not goal.is_done("schema_expand")
        sync = due and (goal.needs_downtime or not at_head)
        # Migrations must be finished before a schema changes, or before the code that could finish them is gone.
        kept = (
            target and active["migrations"] is not None and set(active["migrations"]) <= set(target["migrations"] or ())
        )
        cinder = sync or (due and not kept)
        stops = stop_waves(goal) if cinder and goal.needs_downtime else []
        known = (
            "its revisions are listed once it is staged" if revisions is None else some(revisions) or "no new revision"
        )
        return {
            "todo": _lines(
                (cinder, f"finish the online migrations of Cinder {goal.old_version}"),
                (stops, "STOP EVERY SERVICE: Cinder is down from here until the last wave"),
                (sync, f"run the target's db sync ({known})"),
                (self._expands, "add the add-on's columns and tables"),
            ),
            "cinder": cinder,
            "sync": sync,
            "addon": self._expands,
            "waves": stops,
            "revisions": revisions,
            "sql": self._addon["sql"] if self._expands else [],
            "progress": {"done:schema_expand": goal.key},
        }

    def rolling_restart(self) -> RollingRestartStep:
        waves = restart_waves(self._goal, self._goal.moving, self._goal.to_activate)
        # A held run never reaches unpin, and must not call a cloud that serves nobody ready to finish.
        canary = self._forward and self._reversible and self._goal.settings["hold"]
        return {
            "todo": [f"wave {number} of {len(waves)}: {wave['title']}" for number, wave in enumerate(waves, 1)]
            + _lines((canary, CANARY)),
            "canary": canary,
            "waves": waves,
            "only_workers": all(service.kind in WORKERS for service in self._goal.moving),
        }

    def unpin(self) -> UnpinStep:
        goal, services = self._goal, self._cloud.services
        lifts = bool(self._cloud.pins or self._missing_pins) and (self._forward or self._under_way)
        commits = self._forward and self._reversible
        # After a rollback the pins and the real rows agree, so lifting the pins changes no cap.
        # An API with the add-on raises its caps by itself.
        capped = [service for service in services if service.kind != "api" or not goal.has_addon]
        newly_stale = {service.stale_mark: "signal" for service in capped if lifts and self._forward}
        stale = {**self._cloud.marks, **newly_stale}
        signal: dict[str, list[RefreshOrder]] = {}
        restart: list[Service] = []
        for service in (service for service in services if service.stale_mark in stale):
            if service.kind == "api" or stale[service.stale_mark] == "restart":
                restart.append(service)
            else:
                order: RefreshOrder = {
                    "kind": service.kind,
                    "row_hosts": service.seen["row_hosts"],
                    "stale_mark": service.stale_mark,
                }
                signal.setdefault(service.host, []).append(order)
        restarts = refresh_waves(goal, restart)
        return {
            "todo": _lines(
                (commits, CANARY),
                (commits, "POINT OF NO RETURN: until here, the rollback playbook undoes everything"),
                (lifts, "lift the pins"),
                (signal, "have schedulers, volume and backup services read the version caps again (SIGHUP)"),
                *((True, f"restart {wave['title']} for the new caps") for wave in restarts),
                (self._opens_gate, "open the gate"),
            ),
            "canary": commits,
            "lift": lifts or commits,
            "progress": {**newly_stale, **({ROLLOUT_MARK: goal.rollout_record("committed")} if commits else {})},
            "signal": signal,
            "waves": restarts,
            "open_gate": self._opens_gate,
        }

    def online_migration(self) -> OnlineMigrationStep:
        cinder = self._upgrading and not self._goal.is_done("online_migration")
        addon = self._goal.wants_gate_open and (self._opens_gate or self._addon["rows_to_split"] > 0)
        return {
            "todo": _lines(
                (cinder, "run Cinder's online migrations"),
                (addon, f"split the status of the volumes in a backup state ({self._addon['rows_to_split']} now)"),
            ),
            "cinder": cinder,
            "addon": addon,
            "progress": {"done:online_migration": self._goal.key},
        }

    def schema_contract(self) -> Step:
        return {"todo": _lines((self._contracts, "drop the add-on's columns and tables"))}

    def verify(self) -> VerifyStep:
        goal = self._goal
        # The record lets a later rollback say why it is too late. A removal leaves nothing behind.
        kept = goal.rollout_record("finished") if self._forward and (self._upgrading or goal.has_addon) else None
        progress: Marks = {ROLLOUT_MARK: kept, **dict.fromkeys(f"done:{name}" for name in STEPS_WITH_PROGRESS)}
        return {
            "todo": _lines((self._under_way or "verify" in goal.start["named_steps"], CANARY)),
            "addon": goal.has_addon,
            "progress": progress if self._under_way else {},
        }

    @cached_property
    def _target(self) -> Install | None:
        return self._goal.install(next(iter(self._cloud.hosts)))

    @cached_property
    def _missing_pins(self) -> list[Pin]:
        """One row for each kind at the versions that it speaks now, if the target speaks any others."""
        lowest: list[Pin] = []
        for name in map(binary, ("scheduler", "volume", "backup")):
            if rows := [row for row in self._cloud.rows if row["binary"] == name and row["rpc"] and row["objects"]]:
                rpc = min((str(row["rpc"]) for row in rows), key=numbers)
                objects = min((str(row["objects"]) for row in rows), key=numbers)
                lowest.append({"binary": name, "zone": rows[0]["zone"], "rpc": rpc, "objects": objects})
        target = self._target
        same = target and all(
            (row["rpc"], row["objects"]) == (target["rpc"][row["binary"]], target["objects"]) for row in lowest
        )
        pinned = {row["binary"] for row in self._cloud.pins}
        wanted = self._upgrading and self._reversible and not same
        return [row for row in lowest if wanted and row["binary"] not in pinned]


def _lines(*candidates: tuple[object, str]) -> list[str]:
    return [line for applies, line in candidates if applies]
