import pytest

from lab import cache, next_release, wheelhouse
from lab.shell import LabError, in_parallel


def test_a_digest_follows_content_and_not_location(tmp_path):
    for checkout in ("one", "two"):
        (tmp_path / checkout).mkdir()
        (tmp_path / checkout / "build.sh").write_text("true")
    (tmp_path / "two/__pycache__").mkdir()
    (tmp_path / "two/__pycache__/x.pyc").write_text("noise")
    assert cache.digest(tmp_path / "one") == cache.digest(tmp_path / "two")

    (tmp_path / "two/build.sh").write_text("false")
    assert cache.digest(tmp_path / "one") != cache.digest(tmp_path / "two")


def test_an_interrupted_build_starts_afresh(tmp_path):
    def interrupted(directory):
        (directory / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cache.directory(tmp_path / "layer", interrupted)
    built = cache.directory(tmp_path / "layer", lambda directory: (directory / "whole").touch())

    assert [file.name for file in built.iterdir()] == ["whole"]


def test_rivals_build_once(tmp_path):
    builds = []
    in_parallel(lambda _: cache.directory(tmp_path / "layer", builds.append), range(8))
    assert len(builds) == 1


def test_wheels_match_pins_however_they_are_spelled(tmp_path):
    for wheel in ("oslo.config-9.6.0", "PyYAML-6.0", "cinder_lab_driver-1.0+hold"):
        (tmp_path / f"{wheel}-py3-none-any.whl").touch()
    missing = ["oslo-config==9.7.0", "cinder-lab-driver==1.0+hnew"]

    assert wheelhouse.absent(["oslo-config==9.6.0", "pyyaml==6.0.0", *missing], tmp_path) == missing


def test_an_edit_that_no_longer_fits_is_an_error():
    with pytest.raises(LabError, match=r"base\.py has nothing like"):
        next_release.edited("base.py", b"VERSION = 2", "VERSION = 1", "VERSION = 3")
