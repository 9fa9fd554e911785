"""Goes as soon as nothing imports it."""

from __future__ import annotations

from ._errors import RolloutError  # noqa: F401
from ._jobs import describe_jobs, jobs_of  # noqa: F401
from ._names import CORDON_REASON, KINDS, PIN_HOST, binary  # noqa: F401
from ._records import Json  # noqa: F401
from ._text import duration, lock_refusal, scrub, some  # noqa: F401
