"""Seeded sequences of operations, on stock and with the add-on. differential/intended.py lists what may differ."""

from differential import episodes


def pytest_generate_tests(metafunc):
    metafunc.parametrize("seed", range(metafunc.config.getoption("episodes")))


def test_the_add_on_is_no_worse_than_stock(compare, driver_holds, seed):
    episode = episodes.seeded(seed)
    driver_holds(before_copy=episode.hold_before_copy)
    compare(episode)
