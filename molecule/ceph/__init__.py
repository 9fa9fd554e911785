"""The Ceph scenario."""
