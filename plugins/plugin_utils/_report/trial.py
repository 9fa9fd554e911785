"""Why a trial failed, in words."""

from __future__ import annotations

from collections.abc import Mapping

from ...module_utils._names import binary
from ...module_utils._records import Kind
from ...module_utils._text import some
from .._records import Verdict

OLD_CODE = (
    "This already fails on the code that is running, so the new release is not the cause. Mend it, and run again. "
    "Or name a type that works in rollout_canary_volume_type, or what to leave out in rollout_trial_skip: "
    "a backend, snapshots:<backend>, or a zone for its backups."
)


def suspects(verdicts: Mapping[str, Verdict]) -> dict[str, dict[Kind, float]]:
    """By host, the services whose logs may say why, and from when on."""
    found: dict[str, dict[Kind, float]] = {}
    for host, verdict in verdicts.items():
        for kind, hosts in _doers(host, verdict).items():
            for one in hosts:
                found.setdefault(one, {})[kind] = verdict["began"]
    return found


def witnesses(verdicts: Mapping[str, Verdict]) -> list[str]:
    """The hosts that have something to say."""
    return [*(host for host, verdict in verdicts.items() if "failure" in verdict), *suspects(verdicts)]


def failure(host: str, verdict: Verdict) -> str:
    """Nothing, for a trial that passed."""
    if "failure" not in verdict:
        return ""
    doers = "; ".join(f"{binary(kind)} on {some(hosts)}" for kind, hosts in _doers(host, verdict).items())
    what = f"of {doers} failed" if doers else f"could not be run on {host}"
    return f"The trial {what}. {verdict['failure']['problem']}"


def logs(host: str, kind: Kind, cause: str) -> str:
    return f"From the logs of {binary(kind)} on {host}:\n{cause}"


def _doers(host: str, verdict: Verdict) -> dict[Kind, list[str]]:
    if "failure" not in verdict:
        return {}
    everyone: dict[Kind, list[str]] = {"api": [host]}
    if errand := verdict["failure"]["errand"]:
        everyone.update({"scheduler": errand["scheduler"]["hosts"], "volume": errand["volume"]["hosts"]})
        everyone["backup"] = errand["backup"]["hosts"] if errand["backup"] else []
    return {kind: everyone[kind] for kind in verdict["failure"]["suspects"]}
