"""Every seed that CHAOS_SEEDS names, on one lab, and on a new one after a seed that has not ended clean."""

from __future__ import annotations

import math
import os
import time

from chaos import counts, seeds
from chaos.play import Play, roll
from support import lab, observe

CASES = [seeds.case(seed) for seed in seeds.parse(os.environ.get("CHAOS_SEEDS", "0-29"))]
CONTROL = os.environ.get("CHAOS_CONTROL") == "yes"
# No seed begins later than this.
SECONDS = float(os.environ.get("CHAOS_SECONDS", math.inf))
NEED_A_RUN = ("kill_controller", "ctrl_c", "kill_helper", "cut_stand_in")


def played(case: seeds.Case, *, control: bool) -> Play:
    alone = None
    if case.fault == "burst_of_backups" and not control:
        # How slow reads get depends on the machine and the number of hosts, so it is measured here, once.
        controls = counts.latest(counts.RESULTS, control=True)
        earlier = [one for one in controls if (one.fault, one.hosts) == (case.fault, len(observe.hosts()))]
        alone = earlier[-1] if earlier else played(case, control=True).record
    print(f"\n{case}{', with no rollout' if control else ''}", flush=True)
    play = Play(case, control=control, alone=alone)
    play.play()
    counts.append(play.record, counts.RESULTS)
    if play.record.violations:
        evidence = counts.RESULTS.with_name(f"seed-{case.seed}-{time.strftime('%Y%m%d-%H%M%S')}")
        play.save_evidence(evidence)
        print(*play.record.violations, f"FAILED: see {evidence}", sep="\n", flush=True)
    return play


def test_no_fault_breaks_an_invariant() -> None:
    deadline = time.monotonic() + SECONDS
    waiting = [case for case in CASES if not (CONTROL and case.fault in NEED_A_RUN)]
    is_new = observe.processes()["cinder1", "cinder-api"]["addon"]
    possible: seeds.Action | None = "rollback" if is_new else "upgrade"
    records = []
    while waiting and time.monotonic() < deadline:
        if not possible:
            lab("reset")
            possible = "upgrade"
        case = waiting[0] if CONTROL else seeds.next_case(waiting, possible)
        waiting.remove(case)
        if case.action != possible and not CONTROL:
            roll(possible).finish("done")
        play = played(case, control=CONTROL)
        records.append(play.record)
        if not CONTROL:
            possible = play.settled_by and seeds.opposite(play.settled_by)

    assert records, "No seed was played."
    print(f"\n{counts.table(records)}\nNot begun: {[case.seed for case in waiting]}")
    assert not {record.seed: record.violations for record in records if record.violations}
