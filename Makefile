PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)
export MOLECULE_GLOB := molecule/*/molecule.yml
QUICK_SCENARIOS := default setbacks
LONG_SCENARIOS := $(filter-out $(QUICK_SCENARIOS),$(patsubst molecule/%/molecule.yml,%,$(wildcard $(MOLECULE_GLOB))))

.PHONY: demo test test-all check check-interface check-policy marks lint mypy unit server-test dump-programs dump-test-all pip-test docs release setup
# There is one lab.
.NOTPARALLEL:

demo: lab-needs-root setup
	@PYTHONPATH=molecule python -m demo

test: lab-needs-root check server-test package-test addon-test $(QUICK_SCENARIOS:%=scenario-%)

test-all: test sanity galaxy-import addon-test-all dump-test-all pip-test $(LONG_SCENARIOS:%=scenario-%)

check: lint mypy check-policy unit addon-check

check-policy: check-interface
	python tools/marks.py > /dev/null
	python tools/dependencies.py
	antsibull-changelog lint
	antsibull-changelog lint-changelog-yaml --strict changelogs/changelog.yaml

check-interface: setup
	python tools/check_interface.py

marks: setup
	@python tools/marks.py

# For the version in galaxy.yml: see docs/contributing.md.
release: check-policy
	antsibull-changelog release
	python tools/check_interface.py --record

lint: setup
	ruff check
	ruff format --check
	ansible-lint

docs: setup
	python tools/reference.py

mypy: setup
	mypy

unit: setup
	pytest -q tests/unit

pip-test: setup
	INSTALLERS=pip pytest -q tests/unit/layouts/test_building.py -k pip

# After an interrupted run molecule would skip `create`, and test whatever lab is up.
scenario-%: lab-needs-root setup
	molecule reset --scenario-name $*
	molecule test --scenario-name $*

setup: .venv/.ready

.venv/.ready: requirements.txt requirements-dev.txt addon/pyproject.toml
	@echo "Installing the tools into .venv"
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed. Name one with PYTHON=.")'
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || { apt-get update -qq && apt-get install -qq --yes python3-venv; }
	@test -x .venv/bin/uv || { $(PYTHON) -m venv .venv && .venv/bin/pip install --quiet uv; }
	@.venv/bin/uv pip install --quiet --compile-bytecode --python .venv/bin/python -r requirements-dev.txt --editable addon
	@touch $@

include lab.mk addon.mk bench.mk packaging.mk

server-test: $(call addon_venv,25) addon-mariadb dump-programs .venv/rabbitmq/.ready .venv/haproxy/.ready
	$(call addon_python,25) -m pytest -q tests/servers

# PyMySQL's rules for TLS differ between these two releases.
dump-test-all: $(call addon_venv,25) $(call addon_venv,29) addon-mariadb dump-programs .venv/mysql/.ready
	DUMP_FLAVOURS="mariadb mysql" $(call addon_python,25) -m pytest -q tests/servers/test_dump.py
	DUMP_FLAVOURS="mariadb mysql" $(call addon_python,29) -m pytest -q tests/servers/test_dump.py

dump-programs:
	@{ command -v mariadb-dump && command -v openssl; } >/dev/null || { apt-get update -qq && \
		apt-get install -qq --yes --no-install-recommends mariadb-client openssl; }

.venv/mysql/.ready: | .venv/.ready
	python tools/conda_install.py 'mysql 8.4.*' $(CURDIR)/$(@D)
	touch $@

# Debian's package would start a broker for the whole machine.
.venv/rabbitmq/.ready: | .venv/.ready
	python tools/conda_install.py 'rabbitmq-server 4.2.*' $(CURDIR)/$(@D)
	touch $@

.venv/haproxy/.ready: | .venv/.ready
	tools/debian_unpack.sh haproxy $(CURDIR)/$(@D)
	touch $@
