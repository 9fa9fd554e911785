import subprocess
import sys

import tree

# Pythons differ most in how they parse f-strings, of which the collection has hundreds.
SCRIPT = r"""
import ast, pathlib
from cinder_backup_status import fit
odd = '''def f(a, /, *b, c=u"\u00e9\U0001fae8"): return f"{a:{b}}{a:>{c}x}" "t" f"{a=}{{", f"", a[1:, ...]'''
for source in [odd, *map(pathlib.Path.read_bytes, sorted(pathlib.Path("../plugins").rglob("*.py")))]:
    print(*(fit.fingerprint([node]) for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef)))
"""


def test_fingerprints_are_the_same_on_the_oldest_and_the_newest_python():
    pythons = (sys.executable, *(tree.ROOT / f".venv/python-{version}/bin/python" for version in ("3.9", "3.14")))
    ours, oldest, newest = (
        subprocess.check_output([python, "-B", "-c", SCRIPT], cwd=tree.ROOT / "addon").split() for python in pythons
    )
    assert len(ours) > 500
    assert ours == oldest == newest
