"""One seed: a roll under load, its fault, and the four invariants."""

from __future__ import annotations

import shutil
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from chaos import allowance, faults, moments, obstacles, seeds, truth
from chaos.counts import Record
from chaos.seeds import Action, Case
from chaos.users import Users
from lab.shell import LabError
from support import Cloud, observe, on_host, sql
from support.hosts import until
from support.rollout import Playbook, Result


def roll(action: Action, patience: int = 60) -> Playbook:
    # The trial's backup reads a gigabyte, which would double the time of each seed.
    return Playbook(action, soak=0, trial_skip="nova", start_timeout=patience, drain_timeout=patience)


class Play:
    """With `control` the fault strikes a cloud on which no run is at work. `alone` is the result of that."""

    def __init__(self, case: Case, *, control: bool, alone: Record | None = None) -> None:
        self._case, self._control, self._alone = case, control, alone
        # The burst's backups take their turn with every other job.
        self._patience = 400 if case.fault == "burst_of_backups" else 60
        self._runs: list[Playbook] = []
        self._notes: list[str] = []
        self._began = time.time()
        self.settled_by: Action | None = None
        self.record = Record(seed=case.seed, fault=case.fault, control=control, hosts=len(observe.hosts()))

    def play(self) -> None:
        try:
            self._play()
        except Exception:
            self.record.violations.append(f"it could not go on: {traceback.format_exc()[-2500:]}")
        finally:
            for run in self._runs:
                run.kill()
        self.record.seconds = round(time.time() - self._began)

    def save_evidence(self, directory: Path) -> None:
        directory.mkdir(parents=True)
        (directory / "seed.txt").write_text("\n".join([str(self._case), *self._notes, *self.record.violations]))
        for number, run in enumerate(self._runs, 1):
            shutil.copytree(run.finish().directory.parent, directory / f"run{number}")
        for host in ("infra", *observe.hosts()):
            with suppress(LabError):
                journal = on_host(host, f"journalctl --output=short-precise --since=@{self._began:.0f}")
                (directory / f"{host}.log").write_text(journal)

    def _play(self) -> None:
        case = self._case
        volumes = faults.small_volumes() if case.fault == "burst_of_backups" else []
        with Users(case.fault, self._patience) as users:
            scene = self._reach_the_moment(volumes)
            self._strike(scene, users)
            if scene.run:
                last = self._recover(scene.run)
                self._assert_clean(last)
                self.settled_by = last
            else:
                time.sleep(5)  # for what users begin after the fault
        self._judge_users(users, scene)

    def _reach_the_moment(self, volumes: list[str]) -> faults.Scene:
        case = self._case
        if self._control:
            time.sleep(5 + case.delay)
            return faults.Scene(observe.hosts()[-1], None, volumes)
        with moments.Journals() as journals:
            run = self._start(case.action)
            host = moments.wait(case, run, journals)
        if case.fault == "cut_stand_in":
            host = [other for other in observe.hosts() if other != host][case.stand_in]
        return faults.Scene(host, run, volumes)

    def _strike(self, scene: faults.Scene, users: Users) -> None:
        self._note(f"the fault strikes, for {scene.host}")
        off = scene.host if self._case.fault in allowance.CUTS else ""
        with ThreadPoolExecutor() as threads:
            watch = threads.submit(obstacles.watch, scene.outage.began, scene.run, off)
            with faults.STRIKES[self._case.fault](scene):
                self._judge_watch(watch.result(), "the fault")
        self._note(f"everything is back: {scene.outage}")
        users.go_on_after(scene.outage)

    def _recover(self, run: Playbook) -> Action:
        """Returns the action of the run that ended well."""
        case = self._case
        result = run.finish()
        self._note("the run has ended")
        self._judge_watch(obstacles.watch(time.time(), None), "the run's end")
        self.record.outcome = self._judge_report(result, case.action, case.fault)
        self._note(f"{self.record.outcome}: {result.report['error']}")
        if result.code == 0:
            return case.action
        self.record.recovery = "rerun" if case.recovery == case.action else "opposite"
        result = self._start(case.recovery).finish()
        outcome = self._judge_report(result, case.recovery, None)
        assert outcome in truth.ENDED_WELL, f"The {case.recovery} afterwards is {outcome}: {result.report['error']}"
        return case.recovery

    def _start(self, action: Action) -> Playbook:
        self._note(f"{action} begins")
        self._runs.append(roll(action, self._patience))
        return self._runs[-1]

    def _assert_clean(self, action: Action) -> None:
        self._note("the last run has ended")
        # The users have a project of their own, so anything in the administrator's is the trial's.
        ours = f"NOT deleted AND project_id = '{Cloud().session.get_project_id()}'"
        queries = [f"SELECT id, status FROM {table} WHERE {ours}" for table in ("volumes", "snapshots", "backups")]
        queries.append("SELECT id, name FROM volume_types WHERE NOT deleted AND name LIKE 'rollout-cinder%'")
        assert not (left := sql(" UNION ALL ".join(queries))), f"The trial has left {left}"
        observe.assert_settled(truth.RELEASES[action], addon=action == "upgrade")

    def _judge_watch(self, watch: obstacles.Watch, since: str) -> None:
        self._note(f"since {since}: {watch}")
        self.record.held = sorted({*self.record.held, *watch.seen})
        self.record.in_the_way_seconds = max(self.record.in_the_way_seconds, watch.seconds)
        self.record.violations += [f"in the way {watch.seconds} s after {since}: {one}" for one in watch.left]

    def _judge_report(self, result: Result, action: Action, fault: seeds.Fault | None) -> str:
        def releases() -> dict[tuple[str, str], str]:
            return {service: seen["release"] for service, seen in observe.processes().items()}

        with suppress(AssertionError):  # A process that has just started has loaded nothing yet.
            until(lambda: "-" not in releases().values(), 10)
        found = truth.untruths(action, fault, result.code, result.report, releases())
        self.record.violations += [f"untrue after {action}: {line}" for line in found]
        return str(result.report["outcome"])

    def _judge_users(self, users: Users, scene: faults.Scene) -> None:
        record, fault = self.record, self._case.fault
        requests, jobs = [scene.requests, *(one.requests for one in users.loads)], [one.jobs for one in users.loads]
        record.requests, record.jobs = sum(one.total for one in requests), sum(one.total for one in jobs)
        record.failed_requests = sum(len(one.failures) for one in requests)
        record.failed_jobs = sum(len(one.failures) for one in jobs)
        record.stranded = len(users.stranded)
        record.slowest_read = round(max(one.seconds.get("GET", 0) for one in requests), 1)
        for failure in (failure for tally in (*requests, *jobs) for failure in tally.failures):
            line = f"begun at {failure.began - scene.outage.began:+.1f} s: {failure}"
            self._notes.append(line)
            if not allowance.excuses(fault, scene.outage, failure):
                record.violations.append(f"failed, {line}")
        record.violations += [f"lost: {row}" for row in users.lost_jobs()]
        if scene.volumes:
            ids = ", ".join(f"'{volume}'" for volume in scene.volumes)
            made = len(sql(f"SELECT id FROM backups WHERE status = 'available' AND volume_id IN ({ids})"))
            if made != faults.BURST:
                record.violations.append(f"only {made} of the burst's backups are available")
            if self._alone and record.slowest_read > allowance.SLOWER_READS * self._alone.slowest_read:
                record.violations.append(f"a read took {record.slowest_read} s, not {self._alone.slowest_read} s")

    def _note(self, line: str) -> None:
        self._notes.append(f"{time.strftime('%H:%M:%S')} {time.time() - self._began:5.1f} s  {line}")
        print(self._notes[-1], flush=True)
