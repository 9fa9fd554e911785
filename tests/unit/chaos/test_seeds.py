"""The 30 seeds must be the same every time, and leave no gap."""

from collections import Counter
from typing import get_args

import pytest

from chaos import seeds

CASES = [seeds.case(seed) for seed in range(30)]


def test_a_seed_is_the_same_alone_and_on_every_python():
    assert seeds.case(7) == CASES[7]
    assert str(CASES[7]) == "seed 7: rollback, burst_of_backups 0.2 s after the stop of volume 1"


def test_each_fault_strikes_three_times_in_both_directions_and_at_several_moments():
    for fault in seeds.FAULTS:
        cases = [case for case in CASES if case.fault == fault]
        assert len(cases) == 3
        assert {case.action for case in cases} == {"upgrade", "rollback"}
        assert len({case.moment for case in cases}) > 1


def test_every_moment_turn_and_recovery_occurs():
    assert {case.moment for case in CASES} == set(get_args(seeds.Moment))
    assert {(case.moment, case.turn) for case in CASES} >= {("stop", 1), ("stop", 2), ("stop", 3)}
    assert len({(case.action, case.recovery) for case in CASES}) == 4
    assert Counter(case.action for case in CASES) == {"upgrade": 15, "rollback": 15}


def test_any_seed_names_a_host_and_a_delay_within_bounds():
    for case in map(seeds.case, range(1000)):
        least, most = seeds.DELAYS[case.moment]
        assert least <= case.delay <= most
        assert 1 <= case.turn <= 3 and case.stand_in in (0, 1)


@pytest.mark.parametrize(("text", "expected"), [("7", [7]), ("0-2", [0, 1, 2]), ("3,1-3, 9", [3, 1, 2, 9])])
def test_a_list_of_seeds(text, expected):
    assert seeds.parse(text) == expected


@pytest.mark.parametrize("text", ["", "a", "5-2", "1-2-3", "-1"])
def test_a_list_that_would_play_nothing_is_refused(text):
    with pytest.raises(ValueError):
        seeds.parse(text)


def test_the_next_seed_begins_from_where_the_cloud_is():
    assert seeds.next_case(CASES, "rollback").seed == 1
    assert seeds.next_case(CASES[:1], "rollback").seed == 0
