PYTHON ?= python3
BIN := .venv/bin
# The peers of the benchmarks, and the real recordings that they and some tests use. Not part of the project.
SHARED ?= ../shared

.PHONY: run test lint reproduce-figures benchmark docs

run: .venv/installed
	$(BIN)/jdc run configs/hard.yaml

test: .venv/installed-dev
	$(BIN)/pytest -n auto --maxprocesses 4

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reproduce-figures: .venv/installed
	$(BIN)/jdc reproduce $(if $(filter-out 0,$(QUICK)),--quick)

benchmark: .venv/installed-dev
	$(BIN)/python -m benchmarks $(SHARED)

docs: .venv/installed-dev
	$(BIN)/python docs/generate.py

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "jdc needs Python 3.11 or later: make PYTHON=...")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@ .venv/installed
