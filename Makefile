PYTHON ?= python3
BIN := .venv/bin
PLAYERS ?= 2
RUN := runs/demo-$(PLAYERS)p-$(shell date +%Y%m%d-%H%M%S)

# Installing compiles nothing, so each module must keep its bytecode when it is first imported.
unexport PYTHONDONTWRITEBYTECODE

# With glibc, freed memory is overwritten, so a kernel that reads it fails its tests.
PYTEST := MALLOC_PERTURB_=165 $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

.PHONY: demo serve test test-full lint bench notebooks browser system-browser install

demo: install
	$(BIN)/guinote train quick-$(PLAYERS)p --out $(RUN)
	$(BIN)/guinote export $(RUN) --out $(RUN)/policy.safetensors
	$(BIN)/guinote eval $(RUN)/policy.safetensors random --players $(PLAYERS) --seed 1
	$(BIN)/guinote eval $(RUN)/policy.safetensors heuristic --players $(PLAYERS) --seed 1

serve: install
	$(BIN)/guinote serve

test: install browser
	$(PYTEST)

test-full: install browser
	$(PYTEST) --full

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install
	$(BIN)/pip install --quiet --editable '.[bench]'
	$(BIN)/python -m benchmarks.speed --write
	$(BIN)/python -m benchmarks.strength --write
	$(BIN)/python -m benchmarks.networks --write
	$(BIN)/python -m benchmarks.imitation --write
	$(BIN)/python -m benchmarks.search --write
	$(BIN)/python -m benchmarks.records --write
	$(BIN)/python -m benchmarks.scaling --write
	$(BIN)/python -m benchmarks.tables --write

notebooks: install
	$(BIN)/jupyter-execute --inplace --timeout 3600 notebooks/*.ipynb

# For the tests of the page: the system's Chromium, else Debian's, else Playwright's own.
browser: install system-browser
	@command -v chromium >/dev/null || $(BIN)/playwright install chromium

system-browser:
	@command -v chromium >/dev/null || test "$$(id -u)" != 0 \
		|| { apt-get update -qq && apt-get install -y -qq chromium >/dev/null; } || true

install: .venv/installed

.venv/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile torch==2.13.0 --editable '.[train,onnx,analysis,ray,table,examples,dev]'
	touch $@
