"""What became of the restarts, as rows for the report and as sentences."""

from __future__ import annotations

from ...module_utils._jobs import describe_jobs
from ...module_utils._names import binary
from ...module_utils._records import Event, Outcome
from .._records import Restarts


class TimelineRow(Event):
    wave: int
    host: str
    service: str
    put_back: bool


def timeline(waves: list[Restarts]) -> list[TimelineRow]:
    return [
        {"wave": number, "host": host, "service": binary(kind), "put_back": wave["put_back"], **event}
        for number, wave in enumerate(waves, 1)
        for host, events in wave["hosts"].items()
        for kind, event in events.items()
        if event["outcome"] != "deferred"
    ]


def last_outcomes(waves: list[Restarts]) -> dict[str, Outcome | None]:
    """By each service's name. One that was put back on its old code counts as failed."""
    return {
        f"{binary(kind)} on {host}": "failed" if wave["put_back"] else event["outcome"]
        for wave in waves
        for host, events in wave["hosts"].items()
        for kind, event in events.items()
    }


def about(host: str, message: str) -> str:
    return message if message.startswith(f"{host} ") else f"{host}: {message}"


def trouble(waves: list[Restarts]) -> str:
    """Why the roll cannot be called finished, or nothing."""
    lines = []
    for wave in waves:
        for host, events in wave["hosts"].items():
            for kind, event in events.items():
                name = f"{binary(kind)} on {host}"
                if event["outcome"] == "busy":
                    lines.append(
                        f"{name} was left running for {describe_jobs(event['jobs']) or 'a stream of requests'}."
                    )
                elif event["outcome"] == "failed":
                    verb = "did not come up on its old code either" if wave["put_back"] else "did not come up"
                    lines.append(f"{name} {verb}: {event['problem']}. From its logs:\n{event['log']}")
                elif wave["put_back"]:
                    lines.append(f"{name} is back on its old code, and serving.")
    return "\n".join(lines)
