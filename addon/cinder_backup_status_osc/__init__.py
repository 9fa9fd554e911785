"""The `openstack volume backup status` commands. They import nothing from Cinder or from the server side."""
