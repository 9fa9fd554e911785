"""Where a function reads or writes what may be a volume's `status` or `previous_status`."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from driver_audit.source import Function

FIELDS = ("status", "previous_status")
# Drivers have no types, so a volume, or an update to one, is known by its name or by the status that it is given.
VOLUME_LIKE = re.compile(r"(?i)vol|vref|src|source|lun|update|(^|_)(v|ref|obj|resource|member|entity)$")
VOLUME_STATUSES = re.compile(
    r"in-use|backing-up|error_backing-up|restoring-backup|error_restoring|attaching|detaching|reserved|retyping"
    r"|extending|error_extending|uploading|downloading|awaiting-transfer"
)


def uses(function: Function) -> list[str]:
    """The expressions, as text."""
    found = (inner for node in function.nodes for inner in _outside_messages(node) if _is_use(inner))
    return list(dict.fromkeys(map(ast.unparse, found)))


def _outside_messages(node: ast.AST) -> Iterator[ast.AST]:
    subject = node.func.value if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) else None
    is_log = isinstance(subject, ast.Name) and subject.id == "LOG"
    is_format = isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mod)
    if not (is_log or is_format):
        yield node
        for child in ast.iter_child_nodes(node):
            yield from _outside_messages(child)


def _is_use(node: ast.AST) -> bool:
    subject, field = _access(node)
    if field == "previous_status" or (field == "status" and subject and VOLUME_LIKE.search(ast.unparse(subject))):
        return True
    if isinstance(node, ast.Attribute):
        return "VolumeStatus" in (getattr(node.value, "attr", None), getattr(node.value, "id", None))
    if isinstance(node, ast.Compare):
        return any(VOLUME_STATUSES.fullmatch(_text(each)) for each in ast.walk(node))
    if isinstance(node, ast.Dict):
        return _may_update_a_volume(node)
    return isinstance(node, ast.Call) and any(each.arg in FIELDS for each in node.keywords)


def _access(node: ast.AST) -> tuple[ast.AST | None, str]:
    """`x.field`, `x["field"]`, `x.get("field")` or `getattr(x, "field")`."""
    if isinstance(node, ast.Attribute):
        return node.value, node.attr
    if isinstance(node, ast.Subscript):
        return node.value, _text(node.slice)
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.args:
        return node.func.value, _text(node.args[0])
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and len(node.args) > 1:
        return node.args[0], _text(node.args[1])
    return None, ""


def _may_update_a_volume(node: ast.Dict) -> bool:
    """Some drivers give a volume a group's constant, but then they say which volume."""
    values = {_text(key): ast.unparse(value) for key, value in zip(node.keys, node.values)}
    is_of_another_kind = re.search(r"(Group|Snapshot)Status\.", values.get("status", ""))
    return any(field in values for field in FIELDS) and not (is_of_another_kind and "vol" not in values.get("id", ""))


def _text(node: ast.AST | None) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""
