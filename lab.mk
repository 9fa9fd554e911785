# The lab: see docs/lab.md. An unset variable leaves the lab's default.
LAB = PYTHONPATH=molecule .venv/bin/python -m lab
lab_option = $(if $($(1)),--$(2) '$($(1))')

.PHONY: lab-up lab-reset lab-down lab-needs-root

lab-up: lab-needs-root setup
	@$(LAB) up $(call lab_option,FROM,from) $(call lab_option,TO,to) \
		$(call lab_option,STORAGE,storage) $(call lab_option,DATABASE,database) \
		$(call lab_option,CLUSTERED,clustered) $(call lab_option,KILL_MODE,kill-mode) \
		$(call lab_option,STOP_TIMEOUT,stop-timeout) $(call lab_option,BACKUP_RATE,backup-rate) \
		$(call lab_option,LAYOUT,layout) $(call lab_option,HOSTS,hosts) $(call lab_option,PRESTAGED,prestaged) \
		$(call lab_option,SHAPE,shape) $(call lab_option,TLS,tls)

lab-reset lab-down: lab-%: lab-needs-root setup
	@$(LAB) $*

# Said before `setup` spends a minute.
lab-needs-root:
	@test "$$(uname -s) $$(id -u)" = "Linux 0" || \
		{ echo "The lab needs root on Linux, for namespaces and mounts. Run it with sudo, or in a VM." >&2; exit 1; }
