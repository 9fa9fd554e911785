import re
from pathlib import Path

from support import Load, observe, on_host, sql
from support.rollout import Playbook, upgrade

ALTERS = Path(__file__).parents[1] / "site/alter.yml"
ROUNDS = 4
READERS = {"readers": 4, "pause": 0.02}


def test_cinder_is_connected_to_every_node():
    with Load(volume_users=0, backup_users=0):
        for node in ("db1", "db2", "db3"):
            assert "cinder" in on_host(node, "mariadb -e 'SELECT user FROM information_schema.processlist'")


def test_the_schema_comes_and_goes_under_load():
    with Load(**READERS, volume_users=1, backup_users=1, backup_megabytes=2) as load:
        result = Playbook(ALTERS, "-e", f"rounds={ROUNDS}").finish()
    print(f"{load.summary()}; {result.output.count('no quiet moment')} tries were put off")
    assert result.code == 0, result.output[-6000:]
    assert len(re.findall(r"once no job writes\] \*+\nchanged", result.output)) == 2 * ROUNDS
    assert "without a quiet moment" not in result.output
    assert not load.failures
    assert set(observe.balancer().values()) == {"UP"}


def test_a_bare_alter_fails_requests():
    """Or the test above would show nothing."""
    with Load(**READERS, volume_users=0, backup_users=0) as load:
        for alters in range(2, 202, 2):
            sql("ALTER TABLE volumes ADD COLUMN scratch INT; DO SLEEP(0.3); ALTER TABLE volumes DROP COLUMN scratch")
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
