from ansible_collections.rollout.cinder.plugins.module_utils._inside.diversion import work_queues


def test_the_queues_that_carry_work():
    rows = [{"host": "c1@fast", "cluster": "k@fast"}, {"host": "c1@slow", "cluster": None}]
    others = [{"host": "c2@fast", "cluster": "k@fast"}, {"host": "c2@slow", "cluster": None}]
    assert work_queues("volume", rows, [{**row, "binary": "cinder-volume"} for row in rows + others]) == {
        "cinder-volume.c1@fast.c1": [],
        "cinder-volume.c1@slow.c1": [],
        "cinder-volume.k@fast.k": ["c2@fast"],
    }
    assert work_queues("backup", [{"host": "c1", "cluster": None}], []) == {"cinder-backup.c1": []}
    schedulers = [{"host": host, "binary": "cinder-scheduler"} for host in ("c1", "c2", "rollout-cinder-pin")]
    assert work_queues("scheduler", schedulers[:1], schedulers) == {
        "cinder-scheduler.c1": [],
        "cinder-scheduler": ["c2"],
    }
