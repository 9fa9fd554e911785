"""Call the helper's methods from another process. mypy checks each call against the real class."""

from __future__ import annotations

import json
from functools import partial
from typing import TYPE_CHECKING, Callable, cast

from ..._errors import RolloutError

# Sends one line, and returns the one that answers it.
Exchange = Callable[[bytes], bytes]


class _Remote:
    def __init__(self, exchange: Exchange) -> None:
        self._exchange = exchange

    def __getattr__(self, method: str) -> Callable[..., object]:
        return partial(self._call, method)

    def _call(self, method: str, /, *args: object, **keywords: object) -> object:
        reply = json.loads(self._exchange(json.dumps([method, args, keywords]).encode() + b"\n"))
        if "error" in reply:
            raise RolloutError(reply["error"])
        return reply["result"]


if TYPE_CHECKING:
    # Only Cinder's Python has the libraries to import it.
    from ..._inside.helper import Helper
else:
    Helper = _Remote


def connect(exchange: Exchange) -> Helper:
    return cast(Helper, _Remote(exchange))
