# Every target makes .venv first if it has to. Choose its Python with SYSTEM_PYTHON=...
SYSTEM_PYTHON ?= python3
REQUIREMENTS ?= -r requirements.txt
PORT ?= 8000

PYTHON := .venv/bin/python
VENV_READY := .venv/.ready
# On the book's small matrices, threads cost more than they save.
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
BUILD := $(ONE_THREAD) .venv/bin/jupyter-book build . --warningiserror --keep-going

.PHONY: help book serve test lint notebooks test-site test-install test-kernels mutants pdf bench pins clean

help: ## List these targets
	@grep -hE '^[a-z-]+:.*## ' $(MAKEFILE_LIST) | awk -F ':.*## ' '{printf "%-14s %s\n", $$1, $$2}'

$(VENV_READY): requirements.txt
	@$(SYSTEM_PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed. Name one: make SYSTEM_PYTHON=python3.12 ...")'
	test -x $(PYTHON) || $(SYSTEM_PYTHON) -m venv .venv
	$(PYTHON) -m pip install --quiet $(REQUIREMENTS)
	touch $@

book: $(VENV_READY) ## Execute every notebook and build the site in _build/html
	rm -rf _build/html _build/.doctrees
	$(BUILD)

_build/html/index.html:
	$(MAKE) book

serve: $(VENV_READY) _build/html/index.html ## Show the site at http://localhost:8000
	$(PYTHON) -m http.server $(PORT) --bind 127.0.0.1 --directory _build/html

test: $(VENV_READY) ## Test the package and homework, and compare every notebook's output
	$(ONE_THREAD) $(PYTHON) -m pytest --quiet --numprocesses auto --maxprocesses 4 --dist loadscope $(TESTS)

lint: $(VENV_READY) ## Run ruff and mypy
	$(PYTHON) -m ruff check
	$(PYTHON) -m ruff format --check
	$(PYTHON) -m mypy

notebooks: $(VENV_READY) ## Execute the notebooks (or NOTEBOOKS=...) and store their text outputs
	$(ONE_THREAD) $(PYTHON) -m tools.notebooks $(NOTEBOOKS)

test-site: book ## Build the site and test it, and JupyterLab, in Chromium
	$(MAKE) test TESTS=tests/site

test-install: ## Install the package outside the checkout, and check Binder's files
	$(MAKE) test TESTS=tests/install

test-kernels: ## Compare the notebooks' output under older processors' BLAS kernels (x86-64)
	OPENBLAS_CORETYPE=Nehalem $(MAKE) test TESTS=book
	OPENBLAS_CORETYPE=Haswell $(MAKE) test TESTS=book

mutants: $(VENV_READY) ## Plant errors in the book and the package, and require a check to fail
	$(PYTHON) -m tools.mutants
	$(PYTHON) -m tools.package_mutants

pdf: book ## Typeset the book as _build/latex/book.pdf (needs XeLaTeX and latexmk)
	@command -v latexmk >/dev/null || { echo "make pdf needs the TeX packages that .ci/run lists."; exit 1; }
	rm -rf _build/latex
	$(BUILD) --builder latex
	$(PYTHON) -m tools.pdf _build/latex/book.tex

bench: $(VENV_READY) ## Time the package beside scikit-learn (and AGAINST=<commit>), and rewrite the tables
	$(PYTHON) -m benchmarks.run $(if $(AGAINST),--against $(AGAINST))

pins: ## Pin the newest versions that pyproject.toml allows (needs uv)
	pins=$$(head -n 2 requirements.txt && uv pip compile pyproject.toml --extra dev \
		--universal --python-version 3.11 --no-annotate --no-header) && echo "$$pins" > requirements.txt

clean: ## Remove what was built, but keep .venv
	rm -rf _build build dist .hypothesis .mypy_cache .pytest_cache .ruff_cache

include homework/homework.mk
