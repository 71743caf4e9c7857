MANIFEST ?= inputs/manifest.toml
OUT ?= outputs
OPTIONS ?=
PYTHON ?= python3
VENV ?= .venv

BIN := $(VENV)/bin
# A name on make's command line would otherwise reach every make that the tests start.
unexport MANIFEST OUT OPTIONS MAKEFLAGS

.PHONY: reports help test lint bench coverage clean pango
.NOTPARALLEL:

reports: $(VENV)/.has-sql pango ## Build the reports of MANIFEST into OUT (the default)
	$(BIN)/bootreport run "$(MANIFEST)" --out "$(OUT)" $(OPTIONS)

help: ## Show this list
	@awk -F ':.*## ' '/^[a-z]+:.*## / {printf "  make %-9s %s\n", $$1, $$2}' Makefile
	@echo
	@echo '  make MANIFEST=$(MANIFEST) OUT=$(OUT) OPTIONS="--force --jobs 2"'

test: $(VENV)/.has-dev pango ## Run the tests
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 8 $(OPTIONS)

lint: $(VENV)/.has-dev ## Check style and types
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict pipeline

bench: $(VENV)/.has-bench pango ## Time resampling, whole reports, loading and trends beside other tools
	@status=0; for script in "engine.py --memory" reports.py loading.py series.py adjusted.py; do \
	    $(BIN)/python benchmarks/$$script || status=1; \
	done; exit $$status

coverage: $(VENV)/.has-runtime ## Measure the coverage, width, power and score of each interval
	$(BIN)/python benchmarks/true_coverage.py
	$(BIN)/python benchmarks/censored_coverage.py
	$(BIN)/python benchmarks/series_coverage.py
	$(BIN)/python benchmarks/adjusted_coverage.py

clean: ## Delete what bootreport wrote to OUT, and build leftovers; keep the environment
	@if [ -x $(BIN)/bootreport ]; then $(BIN)/bootreport clean --out "$(OUT)"; fi
	rm -rf build dist .mypy_cache .pytest_cache .ruff_cache
	find benchmarks inputs pipeline templates tests -name __pycache__ -prune -exec rm -rf {} +

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { \
	    echo "bootreport needs Python 3.11 or later. Name one with: make PYTHON=python3.12" >&2; \
	    exit 1; }
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || .ci/system-packages venv
	$(PYTHON) -m venv $(VENV)

# The stem is "runtime", or the name of an extra in pyproject.toml.
$(VENV)/.has-%: pyproject.toml | $(BIN)/pip
	@echo "Installing into $(VENV); the first time takes a minute or two."
	$(BIN)/python -m pip install --quiet --editable ".$(filter-out [runtime],[$*])"
	@$(BIN)/python -m compileall -q pipeline
	@touch $@

# Without Pango the build goes on, and writes HTML and JSON. Without HarfBuzz's subsetter, which
# Debian packs apart, PDFs only take longer; so that is asked for once.
pango:
	@[ -e $(VENV)/.pango ] || { \
	    $(BIN)/python -c 'import weasyprint, ctypes.util as u; assert u.find_library("harfbuzz-subset")' \
	        >/dev/null 2>&1 || .ci/system-packages pango; \
	    $(BIN)/python -c 'import weasyprint' >/dev/null 2>&1 && touch $(VENV)/.pango; \
	} || true
