"""Each operation in each state, on stock Cinder and with the add-on. It takes minutes, so it is not in in_cinder."""

from differential import episodes
from differential.intended import INTENDED


def test_the_differences_are_the_intended_ones_and_no_others(compare, driver_holds):
    shown, faults = set(), []
    for episode in episodes.every_state_and_operation():
        driver_holds(before_copy=episode.hold_before_copy)
        try:
            shown |= compare(episode)
        except AssertionError as fault:
            faults.append(str(fault))
    assert not faults, "\n\n".join(faults)
    assert shown == set(INTENDED)
