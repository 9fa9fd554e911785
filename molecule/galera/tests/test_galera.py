from support import Load, observe, on_host, sql
from support.rollout import Playbook, upgrade

ROUNDS = 3


def has_columns():
    return bool(sql("SHOW COLUMNS FROM volumes LIKE 'backup_status'"))


def test_cinder_is_connected_to_every_node():
    with Load(volume_users=0, backup_users=0):
        for node in ("db1", "db2", "db3"):
            assert "cinder" in on_host(node, "mariadb -e 'SELECT user FROM information_schema.processlist'")


def test_the_schema_comes_and_goes_under_load():
    with Load(readers=2, volume_users=1, backup_users=1, pause=0.1) as load:
        for _round in range(ROUNDS):
            for tags, state in (("stage,pin,schema_expand", "present"), ("schema_contract", "absent")):
                result = Playbook("upgrade", "--tags", tags, addon_state=state).finish()
                assert result.code == 0, result.output[-6000:]
                assert "without a quiet moment" not in result.output
                assert has_columns() == (state == "present")
    print(load.summary())
    assert not load.failures
    assert set(observe.balancer().values()) == {"UP"}


def test_a_bare_alter_fails_requests():
    """Or the test above would show nothing."""
    with Load(readers=2, volume_users=0, backup_users=0, pause=0.1) as load:
        for alters in range(2, 202, 2):
            sql("ALTER TABLE volumes ADD COLUMN scratch INT; DO SLEEP(0.2); ALTER TABLE volumes DROP COLUMN scratch")
            if load.failures and alters >= 2 * ROUNDS:
                break
    print(f"{alters} bare ALTERs: {load.summary()}")
    assert load.failures


def test_the_whole_rollout_under_writes():
    with Load(volume_users=2) as load:
        upgrade(soak=0)
    print(load.summary())
    assert not load.failures
    observe.assert_settled(26, addon=True)
    assert sql("SHOW STATUS LIKE 'wsrep_cluster_size'")[0]["Value"] == "3"
