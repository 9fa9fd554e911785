from support import on_host, sql
from support.rollout import upgrade

DRIVER = "/opt/cinder/releases/26/lib/python3*/site-packages/cinder/volume/driver.py"
CHANGED = [f"cinder.volume.driver:BaseVD._get_backup_volume_temp_{copy}" for copy in ("snapshot", "volume")]


def test_stage_names_patched_functions_and_the_rollout_goes_on_with_volumes_held():
    on_host("cinder1", f"""sed -i 's/previous_status == "in-use"/volume.attach_status == "attached"/' {DRIVER}""")

    staged = upgrade("--tags", "stage", expect="partial")
    assert [line.partition(" has changed. ")[0] for line in staged.report["untested_code"]] == CHANGED
    during, _headline, last_lines = staged.output.rpartition(staged.report["headline"])
    for text in (during, last_lines, (staged.directory / "report.html").read_text()):
        assert [name for name in CHANGED if name in text] == CHANGED

    upgrade()
    assert sql("SELECT DISTINCT before_copy FROM backup_status_services WHERE before_copy IS NOT NULL") == [
        {"before_copy": "volume"}
    ]
