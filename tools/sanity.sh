#!/usr/bin/env bash
# Runs `ansible-test sanity` on what ships: sanity.sh TARBALL CONTROLLER_ENVIRONMENT .venv/python-VERSION [OPTION...]
set -euo pipefail
controller=$(realpath "$2")
hosts=$(realpath "$3")

# ansible-test needs a real copy, in a collections directory.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
copy=$scratch/ansible_collections/rollout/cinder
mkdir -p "$copy"
tar -xzf "$1" -C "$copy"

# It keeps its environments under HOME, and looks there for the script that gives them pip.
export HOME=$controller/home
pip=$(grep -ohPm1 "^ +pip='\K[0-9.]+" "$controller"/lib/*/site-packages/ansible_test/_internal/python_requirements.py)
install -D tools/get_pip.py "$HOME/.ansible/test/cache/get_pip_${pip//./_}.py"

cd "$copy"
export PATH=$controller/bin:$hosts/bin:/usr/bin:/bin
ansible-test sanity --python "$(python -c 'import sysconfig; print(sysconfig.get_python_version())')" "${@:4}"
ansible-test sanity --python "${hosts##*-}" --test compile --test import
