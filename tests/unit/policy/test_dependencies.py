import pytest

import dependencies


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("requirements.txt", "jmespath", "young>=0.9\njmespath"),
        ("requirements.txt", "jmespath", "young\njmespath"),
        ("addon/pyproject.toml", "dependencies = []", 'dependencies = ["young==0.*"]'),
        ("galaxy.yml", "dependencies: {}", "dependencies: {young.one: 0.3.0}"),
        ("requirements.yml", "collections: []", "collections: [young.one]"),
    ],
)
def test_a_range_that_admits_a_version_below_one(copy, path, old, new):
    copy.replace(path, old, new)
    [problem] = dependencies.problems(copy.root)
    assert problem.startswith("young")


def test_one_that_a_requirement_brings_in(copy, monkeypatch):
    for name, version, needs in (("old", "2.0", "Requires-Dist: young"), ("young", "0.9", "")):
        (copy.root / f"{name}-{version}.dist-info").mkdir()
        copy.write(f"{name}-{version}.dist-info/METADATA", f"Name: {name}\nVersion: {version}\n{needs}")
    monkeypatch.syspath_prepend(copy.root)
    copy.write("requirements.txt", "old>=2")
    [problem] = dependencies.problems(copy.root)
    assert "young 0.9" in problem
