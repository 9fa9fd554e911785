import pytest

import marks
import tree

SUPPORTED = tree.supported(tree.ROOT)
OLD, NEW = min(SUPPORTED), max(SUPPORTED)
MARK = f"# Backwards compatibility: Cinder {OLD} lacks this, and {NEW} has it;\n# goes with support for {OLD}."
PYTHON, ADDON, YAML = "plugins/plugin_utils/_new.py", "addon/cinder_backup_status/new.py", "roles/pin/tasks/new.yml"


def problems(copy, path, text):
    copy.write(path, text)
    return [problem for problem in marks.scan(copy.root)[1] if problem.startswith(path)]


@pytest.mark.parametrize(
    ("path", "code"),
    [
        (PYTHON, f"if release.major < {NEW}:"),
        (PYTHON, f"if {OLD} == old:"),
        (PYTHON, f"if numbers(found) >= ({NEW}, 1):"),
        (PYTHON, f"if major in range({NEW + 2}, 99):"),
        (PYTHON, f'if found.startswith("{OLD}."):'),
        (PYTHON, f'if name == "{SUPPORTED[OLD][1].lower()}":'),
        (ADDON, f'if found >= Version("{NEW}.0.0"):'),
        (ADDON, 'if importlib.util.find_spec("cinder.db.old"):'),
        (YAML, f"when: found is version('{NEW}', '<')"),
        (YAML, f"when: series in ['{SUPPORTED[OLD][0]}']"),
        (YAML, f"when: rollout_release | int>={NEW}"),
    ],
)
def test_a_comparison_with_a_release_needs_a_mark_of_its_own(copy, path, code):
    [problem] = problems(copy, path, f"{MARK}\n{code}\n\n{code}\n")
    assert problem.startswith(f"{path}:5: This depends on Cinder's release")


@pytest.mark.parametrize("code", ["if seconds > 30:", "if target.major > old + 1:", f"x = 1  # as in {OLD}"])
def test_other_comparisons_need_none(copy, code):
    assert problems(copy, PYTHON, code) == []


@pytest.mark.parametrize("path", [ADDON, YAML])
@pytest.mark.parametrize(
    ("mark", "complaint"),
    [
        (MARK.replace("Backwards", "backward"), "A mark begins with"),
        ("# Backwards compatibility: old clouds; goes with them.", "does not name the releases"),
        (MARK.splitlines()[0], "does not say when it can go"),
        (MARK.replace(f"and {NEW}", f"and {OLD - 1}"), f"Cinder {OLD - 1} is not supported"),
    ],
)
def test_a_malformed_mark(copy, path, mark, complaint):
    [problem] = problems(copy, path, mark)
    assert complaint in problem


def test_dropping_a_release_brings_up_its_marks(copy):
    assert problems(copy, YAML, MARK) == []
    assert (
        f"{YAML}:1: Cinder {OLD} lacks this, and {NEW} has it; goes with support for {OLD}." in marks.scan(copy.root)[0]
    )
    copy.replace("plugins/plugin_utils/_input/releases.py", f"    {OLD}: (", "    # (")
    [problem] = problems(copy, YAML, MARK)
    assert f"Cinder {OLD} is not supported" in problem
