# Run `make` for the list of commands; docs/contributing.md explains them.

# Inside the conda environment of environment.yml, use that. Anywhere else, make a virtual environment.
ifneq ($(wildcard $(CONDA_PREFIX)/bin/truegain),)
ENVIRONMENT ?= $(if $(CONDA_PREFIX),$(CONDA_PREFIX),.venv)
endif
ENVIRONMENT ?= .venv
PYTHON ?= python3
JOBS ?= 2

BIN := $(ENVIRONMENT)/bin
PUBLISH := "$(BIN)/python" -m truegain.publishing --jobs $(JOBS)

# The stamp holds a checksum of what was installed and from where, so file times do not matter.
STAMP := $(ENVIRONMENT)/.truegain-installed
WANTED := $(shell { pwd -P; cat pyproject.toml constraints.txt; } | cksum)

export NAME PARAMS MUTANTS
.PHONY: help install book chapter pdf test mutation lint check-studies data lab browser-test benchmarks clean

help:
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/make \1|\2/p' Makefile | awk -F'|' '{printf "%-20s%s\n", $$1, $$2}'

install: ## Install the pinned environment, unless it is up to date
ifneq ($(WANTED),$(shell cat "$(STAMP)" 2>/dev/null))
	@test -x "$(BIN)/pip" || { \
	  $(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "truegain needs Python 3.11 or later: set PYTHON=")' \
	  && $(PYTHON) -m venv "$(ENVIRONMENT)"; }
	@echo "Installing into $(ENVIRONMENT); the first time takes a few minutes"
	@"$(BIN)/python" -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable ".[dev,lab]"
	@echo "$(WANTED)" > "$(STAMP)"
endif

book: install ## Execute the chapters and write _build/html/index.html
	@$(PUBLISH)

chapter: install ## Rerun one chapter: NAME=certification PARAMS="alpha=0.01"
	@$(PUBLISH) --chapter="$$NAME" --parameters="$$PARAMS"

pdf: install ## Typeset _build/truegain.pdf (needs XeLaTeX)
	@$(PUBLISH) --pdf

test: install ## Run the tests (needs no browser and no TeX)
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 "$(BIN)/python" -m pytest --numprocesses $(JOBS) --dist loadfile

mutation: install ## Mutate the statistical core and list the survivors: MUTANTS="*.gold.*"
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 "$(BIN)/mutmut" run --max-children $(JOBS) $${MUTANTS:+"$$MUTANTS"}
	@"$(BIN)/mutmut" results | sed "/: not checked/d"

lint: install ## Check style, types and import layers
	"$(BIN)/ruff" check
	"$(BIN)/ruff" format --check
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

check-studies: install ## Rebuild the studies' results from their records
	@"$(BIN)/python" -m truegain.experiments.check_records

data: install ## Check the packaged field tables against upstream (downloads)
	@"$(BIN)/python" -m truegain.experiments.field_data

lab: install ## Build the book, and open copies of its chapters in JupyterLab
	@$(PUBLISH) --lab

browser-test: book ## Check every page in Chromium and Firefox
	"$(BIN)/python" -m pytest -m browser tests/browser

benchmarks: install ## Run every script in benchmarks/
	@failed=0; for script in benchmarks/[a-z]*.py; do \
	  echo "== $$script"; "$(BIN)/python" "$$script" || failed=1; done; exit $$failed

clean: ## Remove everything built; keep the environment and the field data
	rm -rf _build book/chapters dist
