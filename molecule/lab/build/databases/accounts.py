"""Fill a new Keystone. Runs under Keystone's interpreter, since no API listens while a layer is built."""

import os
import uuid

from keystone import server
from keystone.cmd.bootstrap import Bootstrapper
from keystone.common import fernet_utils, provider_api

PASSWORD = os.environ["PASSWORD"]
ADDRESS = os.environ["ADDRESS"]
REGION = "RegionOne"
ACCOUNTS = {
    "demo": {"demo": ["member"]},
    "service": {"cinder": ["admin", "service"], "nova": ["admin", "service"]},
}
APIS = provider_api.ProviderAPIs


def create_keys() -> None:
    for group, directory in (("fernet_tokens", "fernet-keys"), ("credential", "credential-keys")):
        fernet_utils.FernetUtils(f"/etc/keystone/{directory}", 3, group).initialize_key_repository()


def bootstrap() -> None:
    steps = Bootstrapper()
    steps.admin_username = steps.project_name = steps.admin_role_name = "admin"
    steps.admin_password = PASSWORD
    steps.region_id = REGION
    steps.service_name = "keystone"
    steps.public_url = steps.internal_url = steps.admin_url = f"http://{ADDRESS}:5000/v3"
    steps.bootstrap()


def create_accounts() -> None:
    roles = {role["name"]: role["id"] for role in APIS.role_api.list_roles()}
    for project_name, users in ACCOUNTS.items():
        project = uuid.uuid4().hex
        APIS.resource_api.create_project(project, {"id": project, "name": project_name, "domain_id": "default"})
        for name, role_names in users.items():
            user = {"name": name, "password": PASSWORD, "domain_id": "default", "enabled": True}
            user_id = APIS.identity_api.create_user(user)["id"]
            for role in role_names:
                APIS.assignment_api.add_role_to_user_and_project(user_id, project, roles[role])


def register_cinder() -> None:
    for service_type in ("block-storage", "volumev3"):
        service = uuid.uuid4().hex
        APIS.catalog_api.create_service(service, {"id": service, "type": service_type, "name": "cinder"})
        for interface in ("public", "internal"):
            endpoint = uuid.uuid4().hex
            location = {"interface": interface, "region_id": REGION, "url": f"http://{ADDRESS}:8776/v3"}
            APIS.catalog_api.create_endpoint(endpoint, {"id": endpoint, "service_id": service, **location})


if __name__ == "__main__":
    server.configure(config_files=["/run/keystone.conf"])
    create_keys()
    bootstrap()
    create_accounts()
    register_cinder()
