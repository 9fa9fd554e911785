"""The helper's process. It runs under Cinder's interpreter and user, and answers one request a line."""

from __future__ import annotations

import errno
import json
import os
import sys
from contextlib import suppress

from .._errors import RolloutError
from .._text import scrub
from . import addon
from .helper import Helper


def serve(kind: str, config_args: list[str]) -> None:
    replies, sys.stdout = sys.stdout, sys.stderr
    helper = Helper(kind, config_args)
    with suppress(BrokenPipeError):
        for request in sys.stdin.buffer:
            replies.write(answer(helper, request) + "\n")
            replies.flush()
    helper.close()
    addon.scratch().cleanup()
    os._exit(0)  # The message bus's threads would delay an ordinary exit by seconds.


def answer(helper: Helper, request: bytes) -> str:
    try:
        method, args, keywords = json.loads(request)
        return json.dumps({"result": getattr(helper, method)(*args, **keywords)})
    except Exception as error:
        return json.dumps({"error": _for_the_operator(error)})


def _for_the_operator(error: Exception) -> str:
    if isinstance(error, RolloutError):
        return str(error)
    if driver_error := getattr(error, "orig", None):
        return f"Cinder's database failed: {scrub(str(driver_error))}. Once it is healthy, run again."
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return (
            f"The helper cannot write its temporary files: {error.strerror}. Free some space in /tmp, then run again."
        )
    return scrub(f"{type(error).__name__}: {error}")
