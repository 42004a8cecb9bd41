# make                       set up .venv and build results/leakage_curve.pdf
# make ARGS="--config images=DIR"    the same, with these arguments for Snakemake
# make install | install-pretrained | test | lint | bench DATA=DIR

PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --compile --constraint envs/pins.txt

.PHONY: all install install-pretrained test lint bench

all: install
	@$(BIN)/python -m vistax.cli.make results/leakage_curve.pdf $(ARGS)
	@echo 'The figure is results/leakage_curve.pdf.'

install: .venv/.test

install-pretrained: .venv/.pretrained

test: .venv/.test
	$(BIN)/python -m pytest -n auto --dist loadfile -m 'not slow and not pretrained' $(ARGS)

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile rules
	$(BIN)/snakemake --lint

bench: .venv/.bench
	$(BIN)/python benchmarks/run.py $(if $(DATA),"$(DATA)") $(ARGS)

# Each stamp stands for the extra of its name. Every job starts Python anew, so the sources are
# compiled now: where Python may not write bytecode, each start would take several times as long.
.venv/.test .venv/.lint .venv/.bench .venv/.pretrained: .venv/.%: pyproject.toml envs/pins.txt | $(BIN)/pip
	@echo 'Installing vistax[$*] into .venv'
	@$(INSTALL) --editable '.[$*]'
	@$(BIN)/python -m compileall -q src
	@touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("vistax needs Python 3.11 or newer: run make PYTHON=/path/to/python3.11")'
	$(PYTHON) -m venv .venv
