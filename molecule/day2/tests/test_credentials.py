import uuid

import pytest
import yaml

from day2.tools import module
from lab import paths


@pytest.fixture(scope="module")
def auth():
    return yaml.safe_load(paths.CLOUDS.read_text())["clouds"]["lab"]["auth"]


def test_os_variables(auth, new_volume):
    volume_id = new_volume()
    environment = {f"OS_{key.upper()}": value for key, value in auth.items()}
    assert module("backup_status_info", volumes=[volume_id], environment=environment)["volumes"][0]["id"] == volume_id


def test_an_application_credential(auth, cloud, new_volume):
    volume_id = new_volume()
    url = f"{auth['auth_url']}/users/{cloud.session.get_user_id()}/application_credentials"
    made = cloud.session.post(url, json={"application_credential": {"name": uuid.uuid4().hex}})
    credential = made.json()["application_credential"]
    result = module(
        "backup_status_info",
        volumes=[volume_id],
        auth_type="v3applicationcredential",
        auth={
            "auth_url": auth["auth_url"],
            "application_credential_id": credential["id"],
            "application_credential_secret": credential["secret"],
        },
        environment={"LANG": "C.UTF-8"},
    )
    assert result["volumes"][0]["id"] == volume_id
    assert credential["secret"] not in str(result)


def test_a_whole_cloud_as_a_dictionary(auth, new_volume):
    result = module("backup_status_info", volumes=[new_volume("admin-data")], cloud={"auth": auth})
    assert result["volumes"][0]["name"] == "admin-data"
    assert auth["password"] not in str(result)


def test_a_wrong_password_is_named_but_not_shown():
    result = module("backup_status_info", auth={"password": "not-this-one"}, fails=True)
    assert "Keystone refused the credentials" in result["msg"]
    assert "not-this-one" not in str(result)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("backup_status_info", {"all_projects": True}),
        ("backup_status", {"volumes": ["any"], "state": "absent"}),
        ("backup_status_repair", {}),
    ],
)
def test_a_member_is_told_that_an_administrator_is_needed(name, arguments):
    assert "not an administrator's" in module(name, cloud="lab-member", fails=True, **arguments)["msg"]
