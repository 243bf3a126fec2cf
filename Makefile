# Every target does its own set-up, into .venv.
PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)
# An editable install has no bytecode until Python writes it, and without it each start takes twice as long.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: test check demo docs bench

# make test ARGS="tests/git -x"
test: .venv/.dev
	$(BIN)/pytest --numprocesses auto $(ARGS)

check: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

demo: .venv/.product
	@bash examples/demo/run

# The pages that are generated from the rules and the catalog.
docs: .venv/.product
	$(BIN)/python -m docs.generate

# make bench ARGS="--help"
bench: .venv/.dev
	@$(BIN)/python -m benchmarks.run $(ARGS)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch .venv/.product $@
