BIN := .venv/bin
RECENT := import sys; sys.exit(sys.version_info < (3, 11))
PYTHON ?= $(shell for name in python3 python3.14 python3.13 python3.12 python3.11 python; do \
	if $$name -c '$(RECENT)' 2>/dev/null; then echo $$name; break; fi; done)

.PHONY: up test chaos load test-alone lint browser models schema provider install constraints catalogs reader embedder

up: install
	@exec $(BIN)/countersign up $(ARGS)

# Left to find plugins itself, pytest would recompile every library that offers one.
test: install
	@$(MAKE) --no-print-directory --jobs 3 lint browser models schema provider
	$(BIN)/pytest --disable-plugin-autoload -p asyncio -p hypothesispytest -p xdist \
		--override-ini tmp_path_retention_policy=failed \
		--numprocesses 2 --dist loadgroup --no-loadscope-reorder $(ARGS)

# Installs each service by itself, and starts it with the settings that Compose gives it.
test-alone: install
	$(BIN)/pytest tests/deploy/installed_alone.py $(ARGS)

chaos: install
	$(BIN)/python -m tests.chaos $(ARGS)

load: install
	$(BIN)/python -m tests.load $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

browser: install
	@$(BIN)/python -m tests.support.browser

# Fetches and trains them while mypy runs, so that the test workers do not each do it.
models: install
	@$(BIN)/python -m countersign_cli.stack.model_download
	@$(BIN)/python deploy/warm_cache.py classifier

schema: install
	@$(BIN)/python -m tests.support.shopify.schema

provider: install
	@$(BIN)/python -m tests.support.canaille.server

install: .venv/installed

# Each tunes one of the reranker's models. PyTorch is large, so it stays out of .venv.
reader embedder: install
	$(BIN)/uv run --system-certs --no-project --python $(BIN)/python --with torch --with peft \
		python -m training.tune_$@

# Adds newly marked texts to the catalogs. ARGS=it starts one for another language.
catalogs: install
	@$(BIN)/python scripts/catalogs.py $(ARGS)

# Keeps the pins that still fit. ARGS=--upgrade moves them all.
constraints: | $(BIN)/uv
	$(BIN)/uv pip compile --system-certs --quiet --python $(BIN)/python pyproject.toml --group dev \
		--universal --python-version 3.11 --no-header --no-annotate -o constraints.txt $(ARGS)

# A Python that may not keep its bytecode would compile every library again at each start.
.venv/installed: pyproject.toml constraints.txt | $(BIN)/uv
	@echo "Installing Countersign and its libraries into .venv"
	@$(BIN)/uv pip install --system-certs --python $(BIN)/python -c constraints.txt -e . --group dev \
		$(if $(PYTHONDONTWRITEBYTECODE),--compile-bytecode)
	@$(BIN)/python -m compileall -q benchmarks cli libs services evals
	@touch $@

$(BIN)/uv:
	@$(or $(PYTHON),false) -c '$(RECENT)' 2>/dev/null || { \
		echo "Countersign needs Python 3.11 or later. Install it, or name it: make PYTHON=/path/to/python" >&2; \
		exit 1; }
	@$(PYTHON) scripts/create_venv.py
