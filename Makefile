PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)
export DVC_NO_ANALYTICS := 1

.PHONY: install compiled run test test-slow lint lock

install: .venv/installed

.venv/installed: requirements.lock pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint requirements.lock uv
	$(BIN)/uv pip install --quiet --python .venv --compile-bytecode -r requirements.lock -e .
	touch $@

run: install
	$(BIN)/heldout run

# The tests start many processes, which would each compile the source where Python may not cache it.
compiled: install
	$(BIN)/python -m compileall -q src

test: compiled
	$(BIN)/pytest -n 2 --dist worksteal -m "not slow"

# Studies that run many times over, installing, DVC's queue, random kills and a real SLURM.
test-slow: compiled
	$(BIN)/pytest -n 2 --dist worksteal -m slow

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile workflow

lock:
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--group dev pyproject.toml -o requirements.lock
