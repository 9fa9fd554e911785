venv=/openstack/venvs/cinder-$TAG

uv venv --python /usr/bin/python3 "$venv"
echo "$PINS" | uv pip install --python "$venv" --no-index --find-links /srv/wheels --link-mode copy \
    --compile-bytecode --requirements -
