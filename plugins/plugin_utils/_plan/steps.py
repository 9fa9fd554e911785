"""What each step of the rollout has left to do."""

from __future__ import annotations

import math

from ...module_utils._records import Kind, Marks, RefreshOrder
from ...module_utils._text import some
from .._records import (
    OnlineMigrationStep,
    PinStep,
    RollingRestartStep,
    Rollout,
    RolloutState,
    SchemaExpandStep,
    StageStep,
    Step,
    Steps,
    UnpinStep,
    VerifyStep,
)
from . import trial, way_back
from .cloud import ROLLOUT_MARK, Service
from .goal import Goal
from .waves import refresh_waves, restart_waves, stop_waves, wave_name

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
        self._no_return = way_back.no_return(goal)
        pinned = {row["binary"] for row in goal.cloud.pins}
        pins = way_back.pins(goal) if self._upgrading and self._reversible else []
        self._missing_pins = [row for row in pins if row["binary"] not in pinned]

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
        # Once a rollout has begun, some of what runs is no longer the old code.
        tries = (fit or upgrade_check) and not goal.rollout and not goal.mends
        return {
            "todo": _lines(
                (release, f"install Cinder {goal.settings['release']} on {some(release)}"),
                (addon, f"copy add-on build {goal.start['build']} to {some(addon)}"),
                (fit, "check that the add-on fits the target"),
                (tries, "try the running code with real work"),
                (upgrade_check, "run the target's cinder-status upgrade check"),
            ),
            "release_hosts": release,
            "addon_hosts": addon,
            "fit": fit,
            "upgrade_check": upgrade_check,
            "trial": trial.on_old_code(goal) if tries else None,
            "progress": {"done:stage": goal.key},
        }

    def pin(self) -> PinStep:
        goal = self._goal
        active = self._forward and self._reversible
        begins = active and (goal.rollout is None or goal.rollout["key"] != goal.key)
        dump = begins and goal.settings["dump"] and (self._upgrading or self._expands or self._contracts)
        rows = self._missing_pins
        reopens = goal.rollout if goal.rollout and goal.rollout["state"] == "finished" else None
        fold = self._reversible and self._contracts and (self._addon["gate"] == "open" or self._addon["split_rows"] > 0)
        versions = ", ".join(f"{row['binary']} RPC {row['rpc']} and objects {row['objects']}" for row in rows)
        return {
            "todo": _lines(
                (dump, f"dump the database into {goal.settings['dump_dir']} on {next(iter(self._cloud.hosts))}"),
                (begins, "record what each host runs, for a rollback"),
                (reopens, "record that the finished rollout is being undone"),
                (rows, f"pin {versions}"),
                (fold, f"shut the gate and fold {self._addon['split_rows']} volumes back to the single status"),
            ),
            "dump": dump,
            "rows": rows,
            "fold": fold,
            "rollout": {**goal.rollout, "state": "open"}
            if goal.rollout and not self._forward
            else self._record("open"),
        }

    def schema_expand(self) -> SchemaExpandStep:
        goal = self._goal
        active, target = next(iter(self._cloud.hosts.values()))["active"], goal.target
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
        waves = restart_waves(self._goal)
        planned = {(host, order["kind"]) for wave in waves for host, own in wave["hosts"].items() for order in own}
        left = [service.name for service in self._goal.moving if (service.host, service.kind) not in planned]
        return {
            "todo": [f"{wave_name(wave, number, len(waves))}: {wave['title']}" for number, wave in enumerate(waves, 1)]
            + _lines((left, f"restart {some(left)}")),
            "waves": waves,
            "left_behind": left,
        }

    def unpin(self) -> UnpinStep:
        goal, services = self._goal, self._cloud.services
        lifts = bool(self._cloud.pins or self._missing_pins) and (self._forward or self._under_way)
        commits = self._reversible and bool(self._no_return)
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
                (commits, f"let the canaries run for {goal.settings['soak']} s in all, and try them again"),
                (commits, "POINT OF NO RETURN: until here, the rollback playbook undoes everything"),
                (lifts, "lift the pins"),
                (signal, "have schedulers, volume and backup services read the version caps again (SIGHUP)"),
                *((True, f"restart {wave['title']} for the new caps") for wave in restarts),
                (self._opens_gate, "open the gate"),
            ),
            "commits": commits,
            "soak": self._soak_left(),
            "trial": trial.once_more(goal) if commits else None,
            "lift": lifts or commits,
            "progress": {**newly_stale, **({ROLLOUT_MARK: self._record("committed")} if commits else {})},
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
        done = [f"done:{name}" for name in STEPS_WITH_PROGRESS]
        proofs = {service.proof_mark for service in self._cloud.services}
        proofs.update(name for name in self._cloud.marks if name.startswith("proven:"))
        progress: Marks = {ROLLOUT_MARK: self.last_record, **dict.fromkeys([*done, *sorted(proofs)])}
        return {
            "todo": _lines((self._under_way or "verify" in goal.start["named_steps"], CANARY)),
            "addon": goal.has_addon,
            "progress": progress if self._under_way else {},
        }

    @property
    def last_record(self) -> Rollout | None:
        """What a later rollback goes by. A removal leaves nothing behind."""
        goal = self._goal
        if not self._under_way:
            return self._cloud.last_rollout
        lasting = self._forward and (self._upgrading or goal.has_addon)
        return goal.mends or (self._record("finished") if lasting else None)

    def _record(self, state: RolloutState) -> Rollout:
        return self._goal.rollout_record(state, self._no_return)

    def _soak_left(self) -> int:
        """Until, of each kind that was restarted, a service that did a trial's work is old enough."""
        goal = self._goal
        oldest: dict[Kind, float] = {}
        for service in goal.tried:
            oldest[service.kind] = max(oldest.get(service.kind, 0), service.seen["age"])
        return max(0, math.ceil(goal.settings["soak"] - min(oldest.values(), default=goal.settings["soak"])))


def _lines(*candidates: tuple[object, str]) -> list[str]:
    return [line for applies, line in candidates if applies]
