from support import Load, observe, sql
from support.rollout import upgrade


def test_the_schema_changes_under_writes():
    with Load(volume_users=2) as load:
        upgrade("--tags", "stage,pin,schema_expand", expect="partial")
    print(load.summary())
    # Galera aborts a transaction that is open on a table at the instant of its ALTER.
    assert len(load.requests.failures) <= 1
    assert len(load.jobs.failures) <= 1


def test_the_rest_of_the_rollout_under_writes():
    with Load(volume_users=2) as load:
        upgrade()
    print(load.summary())
    assert not load.failures
    observe.assert_settled(26, addon=True)
    assert sql("SHOW STATUS LIKE 'wsrep_cluster_size'")[0]["Value"] == "3"
