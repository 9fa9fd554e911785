---
minor_changes:
  - >-
    ``clouds.yaml`` is read by openstacksdk, as the ``openstack`` command reads it. A file in UTF-16 is therefore
    refused, with the advice to save it as UTF-8.
  - A read that gets no answer within ``api_timeout`` is retried, like one that gets no connection.
