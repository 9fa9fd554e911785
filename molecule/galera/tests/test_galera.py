from support import Load, observe, sql
from support.rollout import upgrade


def test_the_rollout_under_writes():
    assert sql("SHOW STATUS LIKE 'wsrep_cluster_size'")[0]["Value"] == "3"
    with Load(volume_users=2) as load:
        upgrade()
    print(load.summary())
    assert not load.failures
    observe.assert_settled(26, addon=True)
    assert sql("SHOW STATUS LIKE 'wsrep_cluster_size'")[0]["Value"] == "3"
