PYTHON ?= python3
BIN := .venv/bin

.PHONY: up test lint install

up: install
	@$(BIN)/countersign up $(ARGS)

test: lint
	$(BIN)/pytest $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed

.venv/installed: pyproject.toml
	$(BIN)/uv pip install --python $(BIN)/python -e . --group dev
	@touch $@
