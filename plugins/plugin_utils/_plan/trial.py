"""Which APIs a trial tries, which errands it runs and who is to do them, and what it proves."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ...module_utils._names import CORDON_REASON
from ...module_utils._records import Doer, Errand, Event, Kind, ServiceRow
from .._records import Member, Post, Proof, Roster, Trial
from .cloud import Service, proof_mark
from .goal import Goal

Events = Mapping[str, Mapping[Kind, Event]]


class Candidate(NamedTuple):
    """A member in one of its duties."""

    member: Member
    post: Post


def nothing() -> Trial:
    return {"apis": [], "runner": None, "calls_scheduler": False, "errands": [], "credited": [], "is_old_code": False}


def roster(goal: Goal) -> Roster:
    """What a wave needs to know to choose its trial, once it has seen which of its services came up."""
    members = [_member(goal, service) for service in goal.cloud.services]
    return {"key": goal.key, "run": goal.start["run"]["id"], "rolling_back": goal.rolling_back, "members": members}


def with_proofs(planned: Roster, since: Mapping[str, Proof]) -> Roster:
    """Several waves may run between two surveys."""
    members: list[Member] = [
        {**one, "is_up": True, "is_on_goal": True, "proof": since[_mark(one)]} if _mark(one) in since else one
        for one in planned["members"]
    ]
    return {**planned, "members": members}


def on_old_code(goal: Goal) -> Trial:
    """Before anything changes, so that an old fault is not blamed on the new release."""
    trial = once_more(goal)
    return {**trial, "errands": [{**errand, "copies": 1} for errand in trial["errands"]], "is_old_code": True}


def once_more(goal: Goal) -> Trial:
    """Every API, and every duty by the member that was tried, or else by the best there is."""
    members = roster(goal)["members"]
    apis = [member["host"] for member in members if member["kind"] == "api" and member["is_up"]]
    staff = _Staff(members)
    errands = staff.errands(staff.best_of_each_duty(members)) if apis else []
    runner = apis[0] if errands else None
    return {**nothing(), "apis": apis, "runner": runner, "calls_scheduler": bool(staff.scheduler), "errands": errands}


def of_wave(before: Roster, events: Events, restarted: Mapping[str, list[Kind]], given_up: Iterable[str]) -> Trial:
    """The hosts that are `given_up` get no errand, since they are about to be put back."""
    leaving = set(given_up)
    now = [_after(member, events, restarted) for member in before["members"]]
    apis = [one["host"] for one in now if one["kind"] == "api" and _has_served(one, events)]
    # What a rollback has not reached yet may be the very thing that is broken.
    members = [one for one in now if one["host"] not in leaving and (one["is_on_goal"] or not before["rolling_back"])]
    runners = [one for one in members if one["kind"] == "api" and one["is_up"]]
    runners.sort(key=lambda one: (one["host"] not in apis, not one["is_on_goal"]))
    done = {post["duty"] for one in before["members"] if _is_tried(one) for post in one["posts"]}
    due = [one for one in members if one["is_up"] and (_has_served(one, events) or one["proof"])]
    staff = _Staff(members)
    chosen = [one for one in staff.best_of_each_duty(due) if one.post["duty"] not in done]
    # No trial will ever reach these duties, and the roll must not wait for one.
    possible = {post["duty"] for one in now for post in one["posts"] if not post["is_off"]}
    excused = [one for one in due if one["posts"] and possible.isdisjoint(post["duty"] for post in one["posts"])]
    can_run = bool(runners and staff.scheduler)
    errands = staff.errands(chosen) if can_run else []
    credited = excused + ([one.member for one in chosen] if can_run or before["rolling_back"] else [])
    return {
        **nothing(),
        "apis": apis,
        "runner": runners[0]["host"] if errands else None,
        "calls_scheduler": not before["rolling_back"] and bool(_Staff(now).scheduler),
        "errands": errands,
        "credited": sorted({_mark(member) for member in credited}),
    }


def proofs(before: Roster, events: Events, credited: Iterable[str]) -> dict[str, Proof]:
    """For the services that serve in these events, and for those of earlier waves that have now been tried."""
    marks: dict[str, Proof] = {}
    tried = set(credited)
    for member in before["members"]:
        mark, earlier = _mark(member), member["proof"]
        if _has_served(member, events):
            marks[mark] = Proof(
                key=before["key"],
                run=before["run"],
                processes=events[member["host"]][member["kind"]]["processes"],
                tried=member["kind"] == "api" or mark in tried or _is_tried(member),
            )
        elif earlier and mark in tried:
            marks[mark] = {**earlier, "tried": True}
    return marks


def names_to_skip(row: ServiceRow) -> set[str]:
    """What rollout_trial_skip may call this row's duty: a backend by its name or its section, backups by their zone."""
    if row["binary"] == "cinder-volume":
        return {row["cluster"] or row["host"], row["host"].partition("@")[2]}
    return {row["zone"]} if row["binary"] == "cinder-backup" else set()


def snapshots_to_skip(row: ServiceRow) -> set[str]:
    """Some backends have none, as NFS by default."""
    return {f"snapshots:{name}" for name in names_to_skip(row) if row["binary"] == "cinder-volume"}


class _Staff:
    """The members that can be given work."""

    def __init__(self, members: list[Member]) -> None:
        self._members = members
        self._hosts: dict[tuple[Kind, str], list[str]] = defaultdict(list)
        for member in members:
            for post in member["posts"]:
                self._hosts[member["kind"], post["row"]].append(member["host"])
        self.scheduler = next(iter(self.best_of_each_duty(self._of_kind("scheduler"))), None)

    def best_of_each_duty(self, members: list[Member]) -> list[Candidate]:
        best: dict[str, Candidate] = {}
        for one in _candidates(members):
            best.setdefault(one.post["duty"], one)
        return list(best.values())

    def errands(self, chosen: list[Candidate]) -> list[Errand]:
        """As few as have each of these do its work. A backup service with no volume to back up gets none."""
        by_kind: dict[Kind, list[Candidate]] = defaultdict(list)
        for one in chosen:
            by_kind[one.member["kind"]].append(one)
        if not (scheduler := next(iter(by_kind["scheduler"]), self.scheduler)):
            return []
        # Always the same backend for a zone's backups, so that the trial on the old code has been that way before.
        volumes = by_kind["volume"] + _candidates(self._of_kind("volume"))
        volumes.sort(key=lambda one: one.post["backend"])
        errands = [self._errand(scheduler, volume, takes_snapshot=True) for volume in by_kind["volume"]]
        for backup in by_kind["backup"]:
            if volume := _source(backup, volumes):
                free = (one for one in errands if one["volume"]["row"] == volume.post["row"] and not one["backup"])
                if not (errand := next(free, None)):
                    errands.append(errand := self._errand(scheduler, volume, takes_snapshot=False))
                self._add_backup(errand, backup)
        if by_kind["scheduler"] and volumes and not errands:
            errands.append(self._errand(scheduler, volumes[0], takes_snapshot=False))
        return errands

    def _errand(self, scheduler: Candidate, volume: Candidate, *, takes_snapshot: bool) -> Errand:
        return {
            "backend": volume.post["backend"],
            "zone": volume.post["zone"],
            "scheduler": self._doer(scheduler),
            "volume": self._doer(volume),
            "backup": None,
            "takes_snapshot": takes_snapshot and volume.post["has_snapshots"],
            "copies": max(len(self._doer(one)["hosts"]) for one in (scheduler, volume)),
        }

    def _add_backup(self, errand: Errand, backup: Candidate) -> None:
        doer, own = self._doer(backup), backup.post
        posts = (post for member in self._of_kind("backup") for post in member["posts"])
        peers = sorted({post["row"] for post in posts if post["duty"] == own["duty"]} - {own["row"]})
        errand["backup"] = {**doer, "zone": own["zone"], "peers": peers}
        errand["copies"] = max(errand["copies"], len(doer["hosts"]))

    def _doer(self, one: Candidate) -> Doer:
        return {"row": one.post["row"], "hosts": self._hosts[one.member["kind"], one.post["row"]]}

    def _of_kind(self, kind: Kind) -> list[Member]:
        return [member for member in self._members if member["kind"] == kind]


def _candidates(members: list[Member]) -> list[Candidate]:
    """The best first."""
    ranked = sorted(members, key=lambda member: (not _is_tried(member), not member["is_on_goal"]))
    return [Candidate(one, post) for one in ranked if one["is_up"] for post in one["posts"] if not post["is_off"]]


def _source(backup: Candidate, volumes: list[Candidate]) -> Candidate | None:
    """Where to create the volume for a backup."""
    if backup.member["same_host_backups"]:
        return next((one for one in volumes if one.post["row"].partition("@")[0] == backup.post["row"]), None)
    return min(volumes, key=lambda one: one.post["zone"] != backup.post["zone"], default=None)


def _member(goal: Goal, service: Service) -> Member:
    skipped = set(goal.settings["trial_skip"])
    posts: list[Post] = [
        {
            "duty": duty,
            "row": row["host"],
            "backend": row["cluster"] or row["host"],
            "zone": row["zone"],
            "is_off": _is_disabled(row) or not skipped.isdisjoint(names_to_skip(row)),
            "has_snapshots": skipped.isdisjoint(snapshots_to_skip(row)),
        }
        for duty, row in zip(service.duties, service.rows)
    ]
    return {
        "host": service.host,
        "kind": service.kind,
        "posts": posts,
        "same_host_backups": service.seen["same_host_backups"],
        "is_up": service.alive and not service.cordoned,
        "is_on_goal": service.runs(goal.code[service.host]),
        "proof": goal.proofs[service] if service in goal.proven else None,
    }


def _is_disabled(row: ServiceRow) -> bool:
    return bool(row["disabled"]) and row["disabled_reason"] != CORDON_REASON


def _after(member: Member, events: Events, restarted: Mapping[str, list[Kind]]) -> Member:
    if _has_served(member, events):
        return {**member, "is_up": True, "is_on_goal": True}
    if member["kind"] not in restarted.get(member["host"], ()):
        return member
    event = events.get(member["host"], {}).get(member["kind"])
    return member if event and event["outcome"] in ("busy", "deferred") else {**member, "is_up": False}


def _has_served(member: Member, events: Events) -> bool:
    event = events.get(member["host"], {}).get(member["kind"])
    return event is not None and event["outcome"] == "serving"


def _is_tried(member: Member) -> bool:
    return member["proof"] is not None and member["proof"]["tried"]


def _mark(member: Member) -> str:
    return proof_mark(member["kind"], member["host"])
