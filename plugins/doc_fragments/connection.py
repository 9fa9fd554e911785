"""The connection options that every module which calls the cloud shares."""


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  cloud:
    description:
      - The name of a cloud in C(clouds.yaml), or a dictionary with all that such an entry would hold.
      - Without it, E(OS_CLOUD) or the other C(OS_*) variables are used.
    type: raw
  clouds_file:
    description: The path of the C(clouds.yaml) to read, in place of the usual locations.
    type: path
  auth:
    description: The arguments of the authentication plugin, such as C(auth_url), C(username) and C(password).
    type: dict
  auth_type:
    description: The authentication plugin, such as V(password) or V(v3applicationcredential).
    type: str
  region_name:
    description: The region whose Cinder to use.
    type: str
  interface:
    description: Which of Cinder's endpoints in the catalog to use. Defaults to the cloud's setting, then V(public).
    type: str
    choices: [admin, internal, public]
    aliases: [endpoint_type]
  validate_certs:
    description: Whether to verify TLS certificates. Defaults to the cloud's setting, then V(true).
    type: bool
    aliases: [verify]
  ca_cert:
    description: The path of a CA bundle that verifies the cloud's certificates.
    type: path
    aliases: [cacert]
  client_cert:
    description: The path of a client certificate.
    type: path
    aliases: [cert]
  client_key:
    description: The path of the client certificate's key.
    type: path
    aliases: [key]
  api_timeout:
    description: Seconds to wait for each answer. Defaults to the cloud's setting, then 60.
    type: int
requirements:
  - openstacksdk >= 4.0
"""
