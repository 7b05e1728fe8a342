PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip

# 32-bit Raspberry Pi OS may run a 64-bit kernel, and pip would then ask for libraries that it cannot have.
ifeq ($(shell uname -m) $(shell getconf LONG_BIT),aarch64 32)
PIP := linux32 $(PIP)
endif

.PHONY: demo test lint benchmark

demo: .venv/installed
	$(BIN)/evosweep demo

# Three workers keep two cores busy, since many tests wait on a port.
test: .venv/installed-dev
	$(BIN)/pytest -n 3 --dist loadfile --no-loadscope-reorder

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/installed-dev
	$(PIP) install --quiet --editable '.[bench]'
	$(BIN)/python benchmarks/everything.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

# Python compiles just the modules that are used, which is quicker than pip compiling them all.
unexport PYTHONDONTWRITEBYTECODE

.venv/installed: pyproject.toml | $(BIN)/python
	$(PIP) install --quiet --no-compile --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(PIP) install --quiet --no-compile --editable '.[dev]'
	touch $@ .venv/installed
