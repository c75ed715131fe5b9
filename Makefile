PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# Each process has a server of its own.
PARALLEL ?= --numprocesses=auto --maxprocesses=4 --dist=loadfile
SETUP := pyproject.toml setup.py constraints.txt loader/incgraph/preprocess/interpreter/native_machine.cpp
EXAMPLE := examples/weather

.PHONY: demo test test-tools lint bench lock

demo: $(VENV)/.installed
	$(BIN)/incgraph load $(EXAMPLE) --root $(EXAMPLE) --costs --graph demo
	$(BIN)/incgraph hotspots --graph demo --limit 5
	$(BIN)/incgraph impact net/socket.h --graph demo
	$(BIN)/incgraph db status

test: $(VENV)/.installed-dev
	$(BIN)/pytest $(PARALLEL) -m "not tools"

# The tests that need dot, doxygen, git, compilers, cmake, ninja, mvn, Chromium or Docker Compose.
test-tools: $(VENV)/.installed-dev
	$(BIN)/pytest $(PARALLEL) -m tools

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.installed-dev
	$(BIN)/python -m bench $(BENCH)

# Pins the newest versions that pyproject.toml allows.
lock:
	rm -rf build/lock && $(PYTHON) -m venv build/lock && build/lock/bin/pip install --quiet -e ".[dev]"
	build/lock/bin/pip freeze --exclude-editable > constraints.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "incgraph needs Python 3.11 or later. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: $(SETUP) | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e .
	@touch $@

$(VENV)/.installed-dev: $(SETUP) | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e ".[dev]"
	@touch $(VENV)/.installed $@
