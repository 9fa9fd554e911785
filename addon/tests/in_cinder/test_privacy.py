"""Policy comes first, and nobody learns the id of a backup that they cannot see."""

import uuid
from unittest import mock

import pytest
from harness.cloud import MEMBER, OLD

COPYING = "continue_backup"


def as_stranger(cloud):
    return mock.patch.object(cloud, "project", uuid.uuid4().hex)


@pytest.mark.parametrize(
    ("method", "tail", "body"),
    [
        ("DELETE", "", None),
        ("PUT", "", {"attachment": {"connector": {"host": "compute"}}}),
        ("POST", "/action", {"os-complete": None}),
    ],
)
def test_a_stranger_gets_the_same_answer_with_a_backup_as_without(cloud, method, tail, body):
    volume = cloud.volume()
    path = f"/attachments/{cloud.reserve(volume)}{tail}"
    cloud.action(volume, "os-reset_status", {"status": "available"}, version=OLD)

    def answer():
        with as_stranger(cloud):
            response = cloud.request(method, path, body, roles=MEMBER)
        return response.status_int, response.text

    idle = answer()
    cloud.start_backup(volume, until=COPYING)
    assert (answer(), idle[0] in (403, 404)) == (idle, True)


def test_a_reader_is_refused_by_policy_and_not_by_the_lock(cloud):
    from cinder import policy
    from oslo_policy.policy import Rules

    volume = cloud.volume()
    cloud.start_backup(volume, until=COPYING)
    members_only = Rules.from_dict({"volume_extension:volume_actions:initialize_connection": "role:member"})
    with mock.patch.dict(policy._ENFORCER.rules, members_only):
        response = cloud.action(volume, "os-initialize_connection", {"connector": {"host": "a"}}, roles="reader")
    assert response.status_int == 403


def test_the_new_owner_of_a_volume_is_not_shown_the_donors_backup(cloud):
    volume = cloud.volume()
    with mock.patch.object(cloud.backup_manager.service, "backup", side_effect=OSError):
        backup = cloud.start_backup(volume)
    assert cloud.show(volume, roles=MEMBER)["backup_status_owner"] == backup
    transfer = cloud.call("POST", "/volume-transfers", {"transfer": {"volume_id": volume}})["transfer"]
    with as_stranger(cloud):
        accept = {"accept": {"auth_key": transfer["auth_key"]}}
        cloud.call("POST", f"/volume-transfers/{transfer['id']}/accept", accept, roles=MEMBER)
        for path in (f"/volumes/{volume}", "/volumes/detail"):
            text = cloud.request("GET", path, roles=MEMBER).text
            assert (volume in text, backup in text) == (True, False)
        assert cloud.show(volume)["backup_status_owner"] == backup


def test_an_administrators_backup_is_not_named_to_the_volumes_owner(either_cloud):
    cloud = either_cloud
    volume = cloud.volume()
    with as_stranger(cloud):
        backup = cloud.start_backup(volume, until=COPYING)
    answers = [
        cloud.request("GET", f"/volumes/{volume}", roles=MEMBER),
        cloud.request("DELETE", f"/volumes/{volume}", roles=MEMBER),
        cloud.action(volume, "os-initialize_connection", {"connector": {"host": "a"}}, roles=MEMBER),
    ]
    assert [backup in each.text for each in answers] == [False] * 3
    assert [each.status_int for each in answers[:2]] == [200, 400]


def test_set_and_unset_follow_the_sites_rule_for_a_reset(cloud):
    from cinder import policy
    from oslo_policy.policy import Rules

    volume = cloud.volume()

    def codes(roles):
        calls = {"os-set_backup_status": {"backup_status": "error_backing-up"}, "os-unset_backup_status": {}}
        return [cloud.action(volume, name, body, roles=roles).status_int for name, body in calls.items()]

    assert (codes("admin"), codes(MEMBER)) == ([202, 202], [403, 403])
    narrower = Rules.from_dict({"volume_extension:volume_admin_actions:reset_status": "role:storage"})
    with mock.patch.dict(policy._ENFORCER.rules, narrower):
        assert (codes("admin"), codes("admin,storage")) == ([403, 403], [202, 202])
