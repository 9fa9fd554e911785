# The add-on's tests: see docs/evidence-addon.md.
ADDON_RELEASES ?= 25 26 27 28 29
# The oldest and the newest differ most.
ADDON_QUICK_RELEASES ?= 25 29
ADDON_SUITE_RELEASE ?= 29
addon_python = $(CURDIR)/.venv/cinder-$(1)/bin/python
addon_venv = .venv/cinder-$(1)/.ready
# Where the tools that only read Cinder find each release. Name another directory to use environments that exist.
CINDERS ?= .venv
cinders = $(ADDON_RELEASES:%=$(CINDERS)/cinder-%)

.PHONY: addon-check addon-test addon-test-all addon-test-mariadb addon-test-cinder addon-test-stock addon-mariadb addon-qemu
.PHONY: audit audit-record audit-show fingerprints check-fingerprints
.PRECIOUS: $(call addon_venv,%)

addon-check: setup
	cd addon && ../.venv/bin/pytest -q tests/quick tests_osc

addon-test: setup addon-qemu
	$(MAKE) --jobs=2 --output-sync $(ADDON_QUICK_RELEASES:%=addon-test-on-%)
	$(MAKE) audit ADDON_RELEASES="$(ADDON_QUICK_RELEASES)"

addon-test-all: addon-check audit check-fingerprints $(ADDON_RELEASES:%=addon-test-on-%)
addon-test-all: addon-test-mariadb addon-test-cinder
addon-test-all: addon-test-stock

addon-test-on-%: $(call addon_venv,%) addon-qemu
	cd addon && $(call addon_python,$*) -m pytest -q tests/in_cinder

addon-test-mariadb: $(call addon_venv,$(ADDON_SUITE_RELEASE)) addon-mariadb addon-qemu
	cd addon && $(call addon_python,$(ADDON_SUITE_RELEASE)) -m pytest -q --mariadb tests/in_cinder
	cd addon && $(call addon_python,$(ADDON_SUITE_RELEASE)) -m pytest -q -rP --show-capture=stdout \
		--mariadb tests/on_mariadb

addon-test-stock: $(call addon_venv,$(ADDON_SUITE_RELEASE))
	cd addon && $(call addon_python,$(ADDON_SUITE_RELEASE)) -m pytest -q tests/differential

addon-test-cinder: $(call addon_venv,$(ADDON_SUITE_RELEASE))
	cd addon && PYTHONPATH=.:tests $(call addon_python,$(ADDON_SUITE_RELEASE)) -m cinder_suite

audit: setup $(cinders:%=%/.ready)
	PYTHONPATH=tools python -m driver_audit check $(cinders)

audit-show: setup $(cinders:%=%/.ready)
	@PYTHONPATH=tools python -m driver_audit show $(DRIVER) $(cinders)

audit-record: setup $(cinders:%=%/.ready)
	PYTHONPATH=tools python -m driver_audit record $(cinders)
	$(MAKE) fingerprints

fingerprints: setup $(cinders:%=%/.ready)
	python tools/fingerprints.py $(cinders)

check-fingerprints: setup $(cinders:%=%/.ready)
	python tools/fingerprints.py --check $(cinders)

# For Cinder's NFS driver.
addon-qemu:
	@command -v qemu-io >/dev/null || { apt-get update -qq && apt-get install -qq --yes --no-install-recommends qemu-utils; }

# The server's programs alone: these packages start no service.
addon-mariadb:
	@PATH="$$PATH:/usr/sbin" command -v mariadbd >/dev/null || { apt-get update -qq && \
		apt-get install -qq --yes --no-install-recommends mariadb-server-core mariadb-client-core; }

$(call addon_venv,%): .venv/.ready addon/tests/requirements.txt $(wildcard molecule/lab/releases.*)
	.venv/bin/uv venv --quiet --clear --python 3.11 $(@D)
	wheels=$$(PYTHONPATH=molecule .venv/bin/python -m lab wheels $*) && \
	.venv/bin/uv pip install --quiet --compile-bytecode --python $(@D)/bin/python --find-links "$$wheels" \
		--constraints "$$wheels/constraints-$*.txt" cinder --requirements addon/tests/requirements.txt
	touch $@
