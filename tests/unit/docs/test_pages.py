import re
import subprocess

import pytest

import reference
import tree
from installed.pages import Example

FILES = subprocess.check_output(["git", "ls-files", "-co", "--exclude-standard", "*.md"], cwd=tree.ROOT, text=True)
PAGES = [path for name in FILES.splitlines() if (path := tree.ROOT / name).exists() and name != "CHANGELOG.md"]
README = tree.ROOT / "README.md"
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(tree.ROOT)))


def prose(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text())


def anchors(page):
    return {
        re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", prose(page))
    }


def links(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in targets]


def dead_links(page):
    return [
        (path, anchor) for path, anchor in links(page) if not path.exists() or (anchor and anchor not in anchors(path))
    ]


@each_page
def test_every_link_leads_somewhere(page):
    assert dead_links(page) == []


def test_a_dead_link_is_noticed(tmp_path):
    (tmp_path / "page.md").write_text("# The top\n[a](#the-top) [b](page.md#bottom) [c](other.md)")
    assert len(dead_links(tmp_path / "page.md")) == 2


def test_the_readme_lists_every_page():
    assert set((tree.ROOT / "docs").resolve().glob("*.md")) <= {path for path, _anchor in links(README)}


@each_page
def test_every_variable_and_make_target_exists(page):
    variables = {name for spec in tree.variables(tree.ROOT).values() for name in spec["options"]}
    assert set(re.findall(r"\brollout_(?!cinder_)[a-z_]+[a-z]\b", page.read_text())) <= variables

    makefiles = "".join(path.read_text() for path in (tree.ROOT / "Makefile", *tree.ROOT.glob("*.mk")))
    targets = {name for names in re.findall(r"(?m)^([a-z][\w -]*):", makefiles) for name in names.split()}
    targets |= {f"scenario-{path.parent.name}" for path in tree.ROOT.glob("molecule/*/molecule.yml")}
    assert set(re.findall(r"(?m)(?:^|`)make ([a-z][a-z_0-9-]*[a-z0-9])(?![\w-])", page.read_text())) <= targets


def test_the_generated_pages_are_current():
    assert [path for path, text in reference.pages(tree.ROOT).items() if path.read_text() != text] == [], "make docs"


def test_the_supported_releases():
    listed = ", ".join(f"{major} ({series}, {name})" for major, (series, name) in tree.supported(tree.ROOT).items())
    assert f"| {listed} |" in (tree.ROOT / "docs/compatibility.md").read_text()


def test_the_changelog_has_this_version():
    version = tree.load(tree.ROOT / "galaxy.yml")["version"]
    assert f"## v{version}\n" in (tree.ROOT / "CHANGELOG.md").read_text().replace("\\", ""), "make release"


def test_promised_output_may_differ_only_in_numbers_and_gaps():
    example = Example("run", ["Done. Cinder 28 to 29 (9 s)", "Report: …/report.html", "Gate: open"])
    assert example.missing_from("Done.  Cinder 25 to 26 (80 s)\nReport: /a/report.html\nGate: shut") == ["Gate: open"]


def test_the_architecture_page_names_real_paths():
    named = re.findall(r"`([\w.]+/[\w./]*)`", prose(tree.ROOT / "docs/architecture.md"))
    assert named
    assert [name for name in named if not any((tree.ROOT / top / name).exists() for top in ("", "plugins"))] == []


def test_the_table_of_what_was_run_has_every_layout_and_preset():
    table = (tree.ROOT / "docs/hosts.md").read_text().partition("## What has been run")[2]
    names = {path.stem for path in tree.ROOT.glob("roles/rollout/files/*/*.yml")}
    assert names and names <= set(re.findall(r"`(.*?)`", table))
