"""The trial's choice of a type, its repeats and its sweep, against an API that answers from lists."""

from urllib.parse import urlsplit

import pytest
from ansible_collections.rollout.cinder.plugins.module_utils._api.errors import NotFound
from ansible_collections.rollout.cinder.plugins.module_utils._errors import RolloutError
from ansible_collections.rollout.cinder.plugins.module_utils._names import TRIAL_NAME
from ansible_collections.rollout.cinder.plugins.module_utils._trial import errand, volumes
from ansible_collections.rollout.cinder.plugins.module_utils._trial.cinder import METADATA, Cinder, WorkFailed
from ansible_collections.rollout.cinder.plugins.module_utils._trial.sweep import sweep

SPECS = {
    "elsewhere": {"volume_backend_name": "other"},
    "bare": {},
    "default": {"multiattach": "<is> True"},
    "secret": {"volume_backend_name": "ours"},
    "made": {"volume_backend_name": "ours", "thin": "yes"},
}


class Api:
    def __init__(self):
        self.things, self.created, self.writes = {}, [], []
        # By type: the status and the host that its volumes end with.
        self.fates = {}
        self.cinder = Cinder(self.request, timeout=0.01)

    def add(self, key, **fields):
        self.things[key] = {"id": key, "name": TRIAL_NAME, "metadata": METADATA, "attachments": [], **fields}

    def request(self, method, path, body):
        collection, key, rest = [*urlsplit(path).path.split("/"), "", ""][:3]
        if method != "GET":
            self.writes.append((method, key))
        if collection == "types":
            types = [{"id": name, "name": name.title(), "extra_specs": specs} for name, specs in SPECS.items()]
            if rest:
                return {"cipher": "aes"} if key == "secret" else {}
            return {"volume_types": types, "volume_type": {"id": "default"}}
        if collection == "attachments" and method != "GET":
            key = body["attachment"]["volume_uuid"] if body else key
            self.things[key]["status"] = "reserved" if body else "available"
            return {"attachment": {"id": key}}
        if rest == "action":
            if "os-force_delete" in body:
                del self.things[key]
            elif self.things[key].get("has_begun", True):
                self.things[key]["status"] = "error"
            return {}
        if (method, key) == ("POST", ""):
            self.created.append(body["volume"]["volume_type"])
            status, host = self.fates.get(self.created[-1], ("available", "h"))
            self.add(key := f"volume{len(self.created)}", status=status, **{"os-vol-host-attr:host": host})
        elif key in ("", "detail", "get_pools"):
            found = [thing for name, thing in self.things.items() if name.startswith(collection[:-1])]
            pools = [{"name": "k@b#pool", "capabilities": {"volume_backend_name": "ours"}}]
            return {collection: found, "pools": pools, "messages": [{"user_message": "No backend."}]}
        if key not in self.things:
            raise NotFound("No such thing.", 404)
        return {collection[:-1]: self.things.pop(key) if method == "DELETE" else self.things[key]}


@pytest.fixture
def api():
    return Api()


def test_a_type_made_for_the_backend_comes_first_and_none_is_encrypted_unless_named(api):
    assert list(volumes.likely_types(api.cinder, [], {"ours"})) == ["made", "default", "bare", "elsewhere"]
    assert next(volumes.likely_types(api.cinder, [], None)) == "default"
    assert list(volumes.likely_types(api.cinder, ["bare", "Secret"], {"ours"})) == ["secret", "bare"]


def test_a_type_that_the_scheduler_cannot_place_gives_way_to_the_next(api):
    api.fates["a"] = ("error", None)
    assert volumes.create(api.cinder, iter("abc")) == list(api.things) == ["volume2"]
    with pytest.raises(WorkFailed, match=r"is error\. Cinder says: No backend\."):
        volumes.create(api.cinder, iter("a"))


@pytest.mark.parametrize(("fate", "words"), [(("error", "h"), "is error"), (("creating", None), "is still creating")])
def test_any_other_failure_ends_the_trial(api, fate, words):
    api.fates["a"] = fate
    with pytest.raises(WorkFailed, match=words):
        volumes.create(api.cinder, iter("abc"))
    assert api.created == ["a"]


@pytest.mark.parametrize("slips", [0, 2, errand.ATTEMPTS])
def test_a_step_that_a_peer_did_is_repeated(api, slips):
    def steered():
        creates = ["scheduler.create_volume", "volume.create_volume"] * max(0, len(api.created) - slips)
        return creates + ["volume.delete_volume"] * (bool(creates) and not api.things)

    order = {"backend": "k@b", "zone": "z", "volume": {"row": "c@b"}, "backup": None, "takes_snapshot": False}
    runner = errand.Runner(api.cinder, {**order, "copies": 1}, [], steered)
    if slips == errand.ATTEMPTS:
        with pytest.raises(RolloutError, match="the new process is unproven"):
            runner.run()
    else:
        runner.run()
        assert (len(api.created), api.things) == (slips + 1, {})


@pytest.mark.parametrize(
    ("status", "seen", "went_astray"), [("error", 1, True), ("error", 2, False), ("creating", 1, False)]
)
def test_a_failure_counts_unless_a_peer_may_have_done_the_work(api, status, seen, went_astray):
    def steered():
        return ["scheduler.create_volume", "volume.create_volume"][:seen] * len(api.created)

    api.fates["made"] = (status, "h")
    order = {"backend": "k@b", "zone": "z", "volume": {"row": "c@b"}, "backup": None, "copies": 1}
    runner = errand.Runner(api.cinder, order, [], steered)
    with pytest.raises(WorkFailed):
        runner.run()
    assert runner.went_astray == went_astray


def test_the_sweep_frees_what_is_stuck_and_touches_only_what_is_the_trials(api, monkeypatch):
    monkeypatch.setattr(f"{sweep.__module__}.RESET_SECONDS", 0)
    api.add("backup1", status="restoring")
    api.add("backup2", status="creating", has_begun=False)
    api.add("volume1", status="backing-up", metadata={**METADATA, "readonly": "False"})
    api.add("volume-of-that-name", status="available", metadata={})
    api.add("volume-renamed", status="available", name="mine now")
    api.add("volume-in-use", status="in-use", attachments=[{"server_id": "s"}])
    assert sweep(api.cinder) == []
    assert {key for _method, key in api.writes} == {"backup1", "backup2", "volume1"}
    assert list(api.things) == ["volume-of-that-name", "volume-renamed", "volume-in-use"]
