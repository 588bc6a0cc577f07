PYTHON ?= python3
BIN = .venv/bin

.PHONY: setup run test lint

setup: .venv/installed

# torch comes through pip, so that a CPU build which pip is set up to find is the one used.
# uv installs the rest, several times faster.
.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --no-deps torch uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --system-certs --compile-bytecode \
		--constraint constraints.txt --editable '.[dev]'
	touch $@

run: setup
	$(BIN)/kedro run --pipeline=lotinsts

test: setup
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy
