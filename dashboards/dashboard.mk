# Superset 6.1 needs Python 3.12 or earlier and older libraries than dbt, so it has its own environment.
SUPERSET_VENV ?= .venv-superset
DASHBOARD_DIR ?= build/dashboard
# Not ?=, because shells often export these two names for other programs.
DATABASE = demo/flights.duckdb
PORT = 8088

.PHONY: dashboard test-dashboard lock-dashboard

dashboard: $(VENV)/installed $(SUPERSET_VENV)/installed $(DATABASE)
	$(VENV)/bin/driftline export --database $(DATABASE) --output $(DASHBOARD_DIR)/drift_export.duckdb
	$(SUPERSET_VENV)/bin/python dashboards/serve.py $(DASHBOARD_DIR) --port $(PORT)

test-dashboard: $(SUPERSET_VENV)/installed demo
	$(VENV)/bin/pytest dashboards

lock-dashboard: $(UV)
	@$(RUN_UV) pip compile dashboards/requirements.in --upgrade --universal --python-version 3.11 \
		--no-header --no-annotate --output-file dashboards/requirements.lock

demo/flights.duckdb:
	$(MAKE) demo

$(SUPERSET_VENV)/installed: dashboards/requirements.lock | $(UV)
	@$(RUN_UV) venv --clear --no-project --python '>=3.11,<3.13' $(SUPERSET_VENV)
	@echo "Installing Superset into $(SUPERSET_VENV). The first time takes a few minutes."
	@$(RUN_UV) pip install --compile-bytecode --python $(SUPERSET_VENV) --requirement dashboards/requirements.lock
	@touch $@
