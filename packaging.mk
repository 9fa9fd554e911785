# The collection and the add-on as their users get them: see docs/testing.md.
CONTROLLERS = .venv/ansible-oldest/.ready .venv/ansible-newest/.ready
# New enough for the newest ansible-core, which Debian 12's is not.
NEWEST_PYTHON = 3.14
HOSTS_PYTHON = 3.9
TARBALL = dist/rollout-cinder-$(shell sed -n 's/^version: //p' galaxy.yml).tar.gz

.PHONY: dist package-test galaxy-import sanity
.PRECIOUS: .venv/python-%/.ready

dist: setup
	ansible-galaxy collection build --force --output-path dist
	uv build --quiet --out-dir dist addon

package-test: $(CONTROLLERS) .venv/importer/.ready .venv/python-$(HOSTS_PYTHON)/.ready
	pytest -q tests/packaging

# The importer exits 0 after warnings and even errors. The only ones allowed say that some sanity rules are waived.
galaxy-import: dist .venv/importer/.ready
	cd dist && PATH=$(CURDIR)/.venv/importer/bin:$$PATH python -m galaxy_importer.main $(notdir $(TARBALL)) > import.log \
		|| { cat import.log; exit 1; }
	! grep -E '^(WARNING|ERROR)' dist/import.log | grep -vE 'ignore-[0-9.]+txt'

sanity: sanity-oldest sanity-newest

# Its pylint needs a package from GitHub, where no other test goes. The oldest's pylint runs.
sanity-newest: SANITY_OPTIONS = --skip-test pylint

sanity-%: dist .venv/ansible-%/.ready .venv/python-$(HOSTS_PYTHON)/.ready
	tools/sanity.sh $(TARBALL) .venv/ansible-$* .venv/python-$(HOSTS_PYTHON) $(SANITY_OPTIONS)

scenario-installed: $(CONTROLLERS)

.venv/ansible-oldest/.ready: requirements.txt | .venv/.ready
	uv venv --quiet --clear --python 3.11 $(@D)
	uv pip install --quiet --compile-bytecode --python $(@D)/bin/python --resolution lowest-direct -r requirements.txt
	touch $@

.venv/ansible-newest/.ready: requirements.txt .venv/python-$(NEWEST_PYTHON)/.ready
	uv venv --quiet --clear --python .venv/python-$(NEWEST_PYTHON)/bin/python $(@D)
	uv pip install --quiet --compile-bytecode --python $(@D)/bin/python -r requirements.txt
	touch $@

.venv/python-%/.ready: | .venv/.ready
	python tools/conda_install.py 'python $*.*' $(CURDIR)/$(@D)
	touch $@

# Apart, because it holds ansible-lint back.
.venv/importer/.ready: | .venv/.ready
	uv venv --quiet --clear --python .venv/bin/python $(@D)
	uv pip install --quiet --python $(@D)/bin/python galaxy-importer
	touch $@
