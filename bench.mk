# The benchmarks: see docs/speed.md.
BENCH = PYTHONPATH=molecule .venv/bin/python -m bench

.PHONY: bench bench-against bench-page

bench: lab-needs-root setup
	@$(BENCH) run $(if $(PARTS),--parts $(PARTS)) $(if $(REPEATS),--repeats '$(REPEATS)')

bench-against: lab-needs-root setup
	@$(BENCH) against '$(or $(REVISION),HEAD)' $(if $(REPEATS),--repeats '$(REPEATS)')

bench-page: setup
	@$(BENCH) page
