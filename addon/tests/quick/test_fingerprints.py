import pytest

from cinder_backup_status import fit

SOURCE = '''
LIMIT = 1

class Driver(Base):
    @trace
    def extend(self, size=1):
        """Grow."""
        if size > 1:
            return f"{size!r:>{LIMIT}} GiB"
'''


@pytest.fixture
def fingerprint(tmp_path_factory):
    def of(source, name="Driver.extend"):
        directory = tmp_path_factory.mktemp("site")
        (directory / "module.py").write_text(source)
        return fit.fingerprint_in(directory, f"module:{name}")

    return of


@pytest.mark.parametrize(
    ("old", "new"),
    [("Grow.", "Extend."), ('"""Grow."""', "# Grow."), ("size > 1", "(size >\n 1)"), (' GiB"', '" " GiB"')],
)
def test_what_does_not_count(fingerprint, old, new):
    assert fingerprint(SOURCE.replace(old, new)) == fingerprint(SOURCE) != fit.ABSENT


@pytest.mark.parametrize(
    ("old", "new"),
    [("> 1", ">= 1"), ("> 1", "> '1'"), ("=1", "=True"), ("=1", "=None"), ("@trace", ""), ("!r", ""), ("GiB", "GB")],
)
def test_what_counts(fingerprint, old, new):
    assert fingerprint(SOURCE.replace(old, new)) not in (fingerprint(SOURCE), fit.ABSENT)


def test_a_class_counts_for_its_bases_and_a_constant_for_its_value(fingerprint):
    assert fingerprint(SOURCE.replace("GiB", "GB"), "Driver") == fingerprint(SOURCE, "Driver")
    assert fingerprint(SOURCE.replace("Base", "Other"), "Driver") != fingerprint(SOURCE, "Driver")
    assert fingerprint(SOURCE.replace("LIMIT = 1", "LIMIT = 2"), "LIMIT") != fingerprint(SOURCE, "LIMIT")


def test_what_cannot_be_read_is_absent(fingerprint, tmp_path):
    assert fingerprint(SOURCE, "Other.extend") == fingerprint("def (") == fit.ABSENT
    assert fit.fingerprint_in(tmp_path, "no.such.module:function") == fit.ABSENT
