# PYTHON only installs uv. uv supplies the interpreter that .python-version names.
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
UV = .venv-uv/bin/uv
SQL = models macros examples tests/dbt

export DBT_SEND_ANONYMOUS_USAGE_STATS = false
export DO_NOT_TRACK = 1
export PIP_DISABLE_PIP_VERSION_CHECK = 1

# uv reads neither pip's index setting nor, by default, the system's certificates. A package mirror needs both.
PIP_INDEX_URL ?= $(shell .venv-uv/bin/pip config get global.index-url 2> /dev/null)
UV_DEFAULT_INDEX ?= $(or $(UV_INDEX_URL),$(PIP_INDEX_URL))
UV_INDEX_SETTING = $(if $(UV_DEFAULT_INDEX),UV_DEFAULT_INDEX='$(UV_DEFAULT_INDEX)')
RUN_UV = $(UV_INDEX_SETTING) $(UV) --quiet --system-certs
INSTALL = $(RUN_UV) pip install --compile-bytecode --python $(VENV) --constraint requirements.lock --editable

# The two workers occupy two cores, so the libraries' own thread and process pools would only contend.
SINGLE_THREADED = OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 LOKY_MAX_CPU_COUNT=1
PYTEST = $(SINGLE_THREADED) $(BIN)/pytest -n 2 --dist loadgroup --no-loadscope-reorder -ra --durations=30
LOCAL_TESTS = tests/unit tests/models tests/dbt
ALL_TESTS = $(LOCAL_TESTS) tests/browser tests/install tests/engines

.PHONY: demo test test-ci test-all test-slow test-engines benchmark lint format lock

demo: $(VENV)/installed
	$(BIN)/driftline demo demo

test: $(VENV)/installed
	$(PYTEST) -m "not ci and not slow" $(LOCAL_TESTS)

# What .ci/run adds to `make test`. It needs Chromium, PostgreSQL's server and Java.
test-ci: $(VENV)/installed-engines
	@$(UV_INDEX_SETTING) $(PYTEST) -m "ci and not slow" $(ALL_TESTS)

# Everything. `.ci/install --all` installs what it needs.
test-all:
	$(MAKE) --keep-going lint test test-ci test-slow test-dashboard

# One pytest session, so that a worker runs the other tests while Spark occupies the first.
test-slow: $(VENV)/installed-engines
	@$(UV_INDEX_SETTING) $(PYTEST) -m slow $(ALL_TESTS)

# Starts PostgreSQL and Spark on loopback. It needs PostgreSQL's server, PgBouncer and Java 17 or later.
test-engines: $(VENV)/installed-engines
	$(PYTEST) tests/engines

# Prints the tables of docs/performance.md. It needs what test-engines needs.
benchmark: $(VENV)/installed-engines
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/growth.py
	$(BIN)/python benchmarks/interfaces.py --runs 1

lint: $(VENV)/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/sqlfmt --check $(SQL)

format: $(VENV)/installed-lint
	$(BIN)/ruff format .
	$(BIN)/sqlfmt $(SQL)

lock: $(UV)
	@$(RUN_UV) pip compile pyproject.toml --all-extras --upgrade --universal --python-version 3.14 \
		--no-header --no-annotate --output-file requirements.lock

$(UV):
	$(PYTHON) -m venv .venv-uv
	.venv-uv/bin/pip install --quiet uv

# A package mirror does not serve uv's interpreter downloads. dbt also runs on Python 3.15 if uv installs it.
$(VENV)/created: .python-version | $(UV)
	@$(RUN_UV) venv --clear $(VENV) 2> /dev/null || $(RUN_UV) venv --clear --python $(PYTHON) $(VENV)
	@touch $@

$(VENV)/installed: $(VENV)/created pyproject.toml requirements.lock
	@echo "Installing into $(VENV). The first time takes a minute or two."
	@$(INSTALL) ".[dbt,test]"
	@touch $@

$(VENV)/installed-lint: $(VENV)/installed
	@$(INSTALL) ".[lint]"
	@touch $@

$(VENV)/installed-engines: $(VENV)/installed
	@$(INSTALL) ".[postgres,spark]"
	@touch $@

include dashboards/dashboard.mk
