"""The audit, on a made-up Cinder. `make audit` runs it on the real ones."""

import pytest

import fingerprints
from cinder_backup_status import fit, tested
from driver_audit import outputs, verdicts
from driver_audit.survey import survey
from driver_audit.verdicts import DriverVerdict, FindingVerdict, Record, Verdicts

ACME = "cinder.volume.drivers.acme"
DRIVER = f"{ACME}.fc:FC"
FILES = {
    "driver.py": "class BaseVD:\n def get_backup_device(self, backup): return backup",
    "drivers/acme/base.py": """
from cinder.volume import driver
from . import helper
class Base(driver.BaseVD):
    def extend_volume(self, volume, size): self.helper.resize(volume, size)
    def get_stats(self): return 1
""",
    "drivers/acme/fc.py": "from cinder.volume.drivers.acme.base import Base as Parent\nclass FC(Parent): pass",
    "drivers/acme/helper.py": """
class Helper:
    def resize(self, volume, size): send("grow")
    def migrate(self, volume): return volume.status == "available"
def send(command): return 200
""",
}


@pytest.fixture
def release(tmp_path_factory):
    def make(file="driver.py", old="", new=""):
        environment = tmp_path_factory.mktemp("environment") / "cinder-30"
        for name, text in {**FILES, file: FILES.get(file, "").replace(old, new, 1)}.items():
            path = environment / "lib/python3/site-packages/cinder/volume" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return survey(environment)

    return make


@pytest.fixture
def audit(release):
    read = release()
    found = {"cinder.volume.driver:BaseVD": ["get_backup_device"], f"{ACME}.helper:Helper": ["migrate"]}
    given = Verdicts([DriverVerdict("", list(read.drivers), "size", "size", "size", "")], [FindingVerdict("", found)])

    def problems(*edit):
        changed = release(*edit)
        return [*verdicts.unjudged(changed, given), *verdicts.changed(changed, Record.of([read]))]

    return problems


def test_code_that_no_verdict_rests_on_may_change(audit):
    assert audit() == audit("drivers/acme/base.py", "return 1", "return 2") == []


@pytest.mark.parametrize(
    ("file", "old", "new", "where"),
    [
        ("helper.py", "grow", "shrink", f"{ACME}.helper:Helper.resize"),
        ("helper.py", "200", "500", "a helper or a base"),
        ("base.py", "resize(volume, size)", "resize(volume, 0)", f"{ACME}.base:Base.extend_volume"),
    ],
)
def test_a_change_on_the_extend_path_is_found_through_bases_and_helpers(audit, file, old, new, where):
    assert f"The driver {DRIVER} has changed since its verdict, in {where}." in audit(f"drivers/acme/{file}", old, new)


def test_a_new_driver_has_no_verdict(audit):
    problems = audit("drivers/new.py", "", "from cinder.volume import driver\nclass New(driver.BaseVD): pass")
    assert problems[0] == "The driver cinder.volume.drivers.new:New has no verdict."


def test_a_new_override_of_the_copy_has_no_verdict(audit):
    problems = audit("drivers/acme/fc.py", "pass", "\n def _create_temp_snapshot(self): pass")
    assert problems[0] == f"{DRIVER}._create_temp_snapshot has no verdict: is named as a part of the copy"


def test_a_finding_whose_code_changed_is_named(audit):
    [problem] = audit("drivers/acme/helper.py", "==", "!=")
    assert problem == f"{ACME}.helper:Helper.migrate has changed since its verdict: volume.status"


@pytest.mark.parametrize(
    ("code", "is_found"),
    [
        ("src_vref['status']", True),
        ("snapshot.volume.get('status')", True),
        ("getattr(vol, 'status')", True),
        ("thing.previous_status", True),
        ("volume.status = 'error'", True),
        ("return {'volume_id': 1, 'updates': {'status': 'error'}}", True),
        ("return {'id': volume.id, 'status': fields.GroupStatus.DELETED}", True),
        ("thing.update(status='error')", True),
        ("return thing in ('available', 'in-use')", True),
        ("return fields.VolumeStatus.BACKING_UP", True),
        ("response.status", False),
        ("LOG.debug('%s', volume.status)", False),
        ("return {'status': fields.GroupStatus.ERROR}", False),
    ],
)
def test_the_ways_to_use_a_status(release, code, is_found):
    assert (f"{ACME}.helper:send" in release("drivers/acme/helper.py", "return 200", code).findings) == is_found


def test_the_manual_and_the_add_ons_table_say_what_the_verdicts_do():
    files = outputs.files(Verdicts.load(), Record.load())
    assert [path.name for path, text in files.items() if path.read_text() != text] == [], "make audit-record"


def test_all_that_was_read_has_one_verdict():
    given, record = Verdicts.load(), Record.load()
    assert sorted(name for each in given.drivers for name in (*each.classes, *each.bases)) == list(record.drivers)
    assert sorted(name for each in given.findings for name in each.names) == list(record.findings)


def test_the_add_on_ships_the_fingerprints_of_what_was_read():
    shipped = {
        f"{module}:{path}": set(words.split())
        for module, paths in tested.FINGERPRINTS.items()
        for path, words in paths.items()
    }
    read = fingerprints.audited()
    assert {name: shipped.get(name) for name in read} == read, "make fingerprints"


def test_the_manual_names_every_method_of_the_copy():
    assert [method for method in fit.COPY_METHODS if f"`{method}`" not in outputs.PAGE.read_text()] == []
