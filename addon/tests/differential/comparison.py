"""Holds the add-on to stock Cinder twice: beside the same job, and with no job at all."""

from differential import intended, stock
from differential.episodes import Play
from differential.operations import LOOK_FIRST


def compare(cloud, pool, episode):
    beside_the_job = pool.submit(stock.with_the_job, episode)
    ours, theirs = Play(cloud, episode).with_the_job(), beside_the_job.result()
    story = f"{episode}\nadd-on: {ours}\nstock:  {theirs}"
    assert ours.end["running"] == ours.end["copies"] == ours.end["reserved"] == [], story

    shown = set()
    for kind, operations in _differences(episode, ours, theirs):
        matches = {
            each
            for each in intended.INTENDED
            if each.kind == kind
            and episode.state in each.states
            and episode.gate in each.gates
            and set(operations) & set(each.operations)
        }
        assert matches, f"The add-on {kind}: {story}"
        shown |= matches

    overtaken = episode.begins_after and episode.operations[0] == "rebuild"
    if ours.backup and ours != theirs and not overtaken:
        # What it began, it must finish as if there were no backup. What it refused must have left no trace.
        begun = [
            (name, calls) for name, calls in zip(episode.operations, ours.calls) if sum(calls) > (name in LOOK_FIRST)
        ]
        idle = pool.submit(stock.without_a_job, episode, [name for name, _ in begun]).result()
        assert (idle.calls, idle.end) == ([calls for _, calls in begun], ours.end), f"{story}\nidle:   {idle}"
    return shown


def _differences(episode, ours, theirs):
    """Stops at the first operation after which the two clouds are in different states."""
    steps = zip(episode.operations, ours.calls, theirs.calls, ours.statuses, theirs.statuses)
    for name, our_calls, their_calls, our_status, their_status in steps:
        if our_calls != their_calls:
            yield intended.GOES_FURTHER if sum(our_calls) > sum(their_calls) else intended.STOPS_SOONER, [name]
            return
        if our_status != their_status:
            assert our_status in ("backing-up", "restoring-backup", "error_restoring"), (episode, ours, theirs)
            yield intended.KEEPS_THE_JOB, [name]
            return
    if ours.backup != theirs.backup:
        assert ours.backup == "error", (episode, ours, theirs)
        yield intended.FAILS_THE_BACKUP, episode.operations
    elif ours.end != theirs.end:
        yield intended.ENDS_OTHERWISE, episode.operations
