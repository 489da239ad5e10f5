PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint requirements-dev.txt

.PHONY: install demo test test-servers lint chaos bench pin

install: .venv/installed

demo: .venv/installed
	@$(BIN)/handbell demo

# Most tests wait on other processes, so more workers than cores still pays.
test: lint test-servers
	$(BIN)/pytest --quiet --numprocesses 4 --dist worksteal $(ARGS)

test-servers:
	@scripts/install-test-servers

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

chaos: .venv/installed-dev
	@scripts/install-test-servers servers
	$(BIN)/python -m tests.chaos $(ARGS)

bench: .venv/installed-dev .venv/installed-bench
	@scripts/install-test-servers servers
	$(BIN)/python -m bench $(ARGS)

# Needs uv.
pin:
	uv pip compile pyproject.toml --all-extras --universal --no-header --no-annotate \
		--python-version 3.11 --quiet --output-file requirements-dev.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements-dev.txt | $(BIN)/python
	@echo "Installing Handbell into .venv"
	@$(INSTALL) --editable .
	@touch $@

.venv/installed-%: pyproject.toml requirements-dev.txt | $(BIN)/python
	@echo "Installing Handbell and its $* tools into .venv"
	@$(INSTALL) --editable '.[$*]'
	@touch $@
