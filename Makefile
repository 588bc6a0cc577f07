PYTHON ?= python3
BIN = .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: setup run test lint

setup: .venv/for-developing

# A run does without Spark and the tools of the tests, which are a third of the whole.
.venv/for-running: EXTRAS = baselines,s3,serve
.venv/for-developing: EXTRAS = dev

# torch comes through pip, so that a CPU build which pip is set up to find is the one used.
# uv installs the rest, several times faster.
.venv/for-running .venv/for-developing: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --no-deps torch uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --system-certs --compile-bytecode \
		--constraint constraints.txt --editable '.[$(EXTRAS)]'
	touch .venv/for-running $@

run: .venv/for-running
	$(BIN)/kedro run --pipeline=lotinsts

test: setup
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/deptry src
	$(BIN)/mypy
