"""The tests run in order, on one cloud."""

from support import Cloud, Load, observe, sql
from support.rollout import upgrade


def test_new_code_speaks_the_old_versions_while_pinned():
    cloud = Cloud()
    for name in ("migration-error", "migration-again", "plain"):
        cloud.create_volume(name=name)
    upgrade("--tags", "stage", expect="partial")
    assert "30a1ab000001" in upgrade("--check", expect="checked").output
    with Load() as load:
        output = upgrade(hold=True, expect="held").output
    print(load.summary())
    assert not load.failures
    assert output.index("the old release's online migrations") < output.index("expanding Cinder's schema")
    assert sql("SELECT version_num FROM alembic_version") == [{"version_num": "30a1ab000001"}]
    assert observe.pins()["cinder-volume"] == ("3.20", "1.39")
    assert (observe.caps(), observe.caps("objects")) == ({"3.20"}, {"1.39"})


def test_an_online_migration_that_raises_stops_the_run_after_the_caps_rose():
    report = upgrade(soak=0, expect="failed").report
    assert "online_data_migrations` exited 2" in report["error"]
    assert not report["can_roll_back"]
    assert (observe.caps(), observe.caps("objects")) == ({"3.21"}, {"1.40"})


def test_a_migration_that_asks_again_is_run_until_it_is_done():
    sql("UPDATE volumes SET display_name = 'mended' WHERE display_name = 'migration-error'")
    result = upgrade()
    assert "and have more" in result.output
    assert result.report["timeline"] == []
    assert {row["tier"] for row in sql("SELECT tier FROM volumes WHERE NOT deleted")} == {"standard"}
    observe.assert_settled(30, addon=True)
