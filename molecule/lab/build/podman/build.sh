apt-get update
DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends --option dpkg::options::=--force-unsafe-io \
    podman crun dumb-init
apt-get clean
systemctl mask podman-auto-update.timer podman-auto-update.service podman-restart.service
