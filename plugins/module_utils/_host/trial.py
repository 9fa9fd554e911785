"""The trial, run on an API's host against that API's own address. It outlives a controller that is killed."""

from __future__ import annotations

import http.client
import json
import signal
import ssl
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from urllib.parse import urlsplit

from .._api.errors import CloudError, NotFound, Unreachable
from .._errors import RolloutError
from .._names import SIDE_BY_SIDE, TRIAL_NAME
from .._records import Errand, Failure, Json, LogsArguments, LogsResult, TrialArguments, TrialResult
from .._text import scrub
from .._trial.cinder import METADATA, Cinder
from .._trial.errand import Runner
from .._trial.sweep import sweep
from .config import HostConfig
from .helper.client import Helper
from .layouts.base import Layout
from .system import logs

READS = ("volumes/detail?limit=1", "snapshots/detail?limit=1", "backups/detail?limit=1", "types?limit=1", "limits")
# Longer than the minute after which the API gives up on a call, and says so.
REQUEST_SECONDS = 75
# What a broken service will not delete is deleted after the put-back, which must not wait for it.
SWEEP_SECONDS = 5
ROUNDS = 3


def run(layout: Layout, helper: Helper, arguments: TrialArguments) -> TrialResult:
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    result: TrialResult = {"began": time.time(), "changed": True}
    trial = _Trial(layout.config, helper, arguments)
    failure = trial.try_api() if arguments["tries_api"] else None
    if not failure and arguments["errands"]:
        failure = trial.run_errands()
    return {**result, "failure": failure} if failure else result


def read_logs(layout: Layout, helper: Helper, arguments: LogsArguments) -> LogsResult:
    kind = arguments["kind"]
    files = layout.log_files(kind, helper.log_file(kind, layout.config_args(kind)))
    return {"cause": logs.Log(layout.config.units[kind], arguments["since"], sorted(files), in_the_past=True).cause()}


class _Trial:
    def __init__(self, config: HostConfig, helper: Helper, arguments: TrialArguments) -> None:
        self._config, self._helper, self._arguments = config, helper, arguments
        self._helper_is_free = threading.Lock()
        self._failures: list[Failure] = []
        self._strays = 0

    def try_api(self) -> Failure | None:
        cinder = self._cinder(_new_tag(), self._arguments["timeout"])
        try:
            for path in READS:
                cinder.get(path)
            # Of all writes, this one touches no backend, no quota and nothing that a user can see.
            specs = cinder.post("qos-specs", {"qos_specs": {"name": f"{TRIAL_NAME}-{cinder.tag}", **METADATA}})
            cinder.delete(f"qos-specs/{specs['qos_specs']['id']}")
            if self._arguments["calls_scheduler"]:
                cinder.get("scheduler-stats/get_pools")
        except Exception as error:
            return {"errand": None, "problem": _in_words(error), "suspects": ["api"]}
        return None

    def run_errands(self) -> Failure | None:
        """Answers with the first failure. In a rollback a peer may be broken, so its failures are no verdict."""
        for _round in range(ROUNDS):
            self._failures, self._strays = [], 0
            self._run_round()
            if not self._failures or self._strays < len(self._failures):
                break
        return next(iter(self._failures), None)

    def _run_round(self) -> None:
        errands = {_new_tag(): errand for errand in self._arguments["errands"]}
        sweeper = self._cinder(_new_tag(), SWEEP_SECONDS)
        sweep(sweeper)
        self._helper.steer(errands)
        try:
            with ThreadPoolExecutor(SIDE_BY_SIDE) as threads:
                list(threads.map(self._run_errand, errands, errands.values()))
        finally:
            self._helper.end_steering()
        if self._failures:
            sweep(sweeper)

    def _run_errand(self, tag: str, errand: Errand) -> None:
        cinder = self._cinder(tag, self._arguments["timeout"])
        runner = Runner(cinder, errand, self._arguments["types"], partial(self._steered, tag))
        try:
            if not self._failures:
                runner.run()
        except Exception as error:
            suspects = dict.fromkeys(("api", *runner.suspects) if _is_the_apis(error) else runner.suspects)
            problem = f"It could not {runner.doing}. {_in_words(error)}"
            self._failures.append({"errand": errand, "problem": problem, "suspects": list(suspects)})
            self._strays += runner.went_astray

    def _steered(self, tag: str) -> list[str]:
        with self._helper_is_free:
            return self._helper.steered(tag)

    def _cinder(self, tag: str, timeout: float) -> Cinder:
        return Cinder(partial(self._request, tag), timeout, tag)

    def _request(self, tag: str, method: str, path: str, body: Json | None) -> Json:
        """With no proxy and no redirect, so the token goes nowhere else."""
        url, project = urlsplit(self._config.api_url), self._arguments["project"]
        target = "/".join(filter(None, (url.path.strip("/"), "v3", project, path)))
        headers = {
            "X-Auth-Token": self._arguments["token"],
            "X-OpenStack-Request-ID": tag,
            "OpenStack-API-Version": "volume 3.71",
            "Accept": "application/json",
            "Content-Type": "application/json",
        }
        connection = http.client.HTTPConnection(url.netloc, timeout=REQUEST_SECONDS)
        if url.scheme == "https":
            connection = http.client.HTTPSConnection(url.netloc, timeout=REQUEST_SECONDS, context=self._trust)
        asked = f"{method} {path.partition('?')[0]}"
        try:
            connection.request(method, f"/{target}", json.dumps(body) if body else None, headers)
            response = connection.getresponse()
            content = response.read()
        except (OSError, http.client.HTTPException) as error:
            raise Unreachable(f"The API at {self._config.api_url} did not answer {asked}: {error}.") from None
        finally:
            connection.close()
        if response.status < http.HTTPStatus.MULTIPLE_CHOICES:
            return json.loads(content or "{}")
        kind = NotFound if response.status == http.HTTPStatus.NOT_FOUND else CloudError
        reason = _fault(content) or response.reason
        raise kind(f"The API answered {response.status} to {asked}: {reason.rstrip('.')}.", response.status)

    @cached_property
    def _trust(self) -> ssl.SSLContext:
        return ssl.create_default_context(cadata=self._config.api_ca)


def _new_tag() -> str:
    """In the form of a global request id, so that it travels with every message, and is in every log."""
    return f"req-{uuid.uuid4()}"


def _fault(content: bytes) -> str:
    try:
        return str(next(iter(json.loads(content).values()))["message"])
    except (ValueError, LookupError, TypeError, AttributeError, StopIteration):
        return ""


def _is_the_apis(error: Exception) -> bool:
    """A refusal, as for want of quota, does not count against it."""
    if isinstance(error, CloudError):
        return not error.status or error.status >= http.HTTPStatus.INTERNAL_SERVER_ERROR
    return not isinstance(error, RolloutError)


def _in_words(error: Exception) -> str:
    """A broken release may answer anything at all."""
    is_worded = isinstance(error, (CloudError, RolloutError))
    return scrub(str(error) if is_worded else f"The API's answer makes no sense ({type(error).__name__}: {error}).")
