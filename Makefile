PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)
export MOLECULE_GLOB := molecule/*/molecule.yml
LONG_SCENARIOS := $(filter-out default,$(patsubst molecule/%/molecule.yml,%,$(wildcard $(MOLECULE_GLOB))))

.PHONY: demo test test-all check lint mypy unit docs setup
# There is one lab.
.NOTPARALLEL:

demo: lab-needs-root setup
	@PYTHONPATH=molecule python -m demo

test: lab-needs-root check addon-test scenario-default

test-all: test addon-test-all $(LONG_SCENARIOS:%=scenario-%)

check: lint mypy unit addon-check

lint: setup
	ruff check
	ruff format --check
	ansible-lint
	python tools/variables_page.py | diff docs/variables.md -

docs: setup
	python tools/variables_page.py > docs/variables.md

mypy: setup
	mypy

unit: setup
	pytest -q tests/unit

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

include lab.mk addon.mk
