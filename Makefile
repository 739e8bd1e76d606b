PYTHON ?= python3
BIN := .venv/bin
PLAYERS ?= 2
RUN := runs/demo-$(PLAYERS)p-$(shell date +%Y%m%d-%H%M%S)

# The extras of pyproject.toml that each target needs. `packages` installs them in one run of pip.
extras.demo := train
extras.serve := table
extras.notebooks := train analysis pictures
extras.lint := train analysis pictures table dev
extras.test := train analysis pictures table dev ray examples openspiel
extras.test-quick := $(extras.test)
extras.test-full := $(extras.test)
extras.test-gpu := train analysis cuda dev
extras.bench := $(extras.test) bench
extras.docs := docs
extras.browser := dev
extras.install := $(extras.test)

# Installing compiles nothing, so each module must keep its bytecode when it is first imported.
unexport PYTHONDONTWRITEBYTECODE

# With glibc, freed memory is overwritten, so a kernel that reads it fails its tests.
PYTEST := MALLOC_PERTURB_=165 $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

.PHONY: demo serve test test-quick test-full test-gpu lint docs bench notebooks browser system-browser proxy firefox install packages

demo: packages
	$(BIN)/guinote train quick-$(PLAYERS)p --out $(RUN)
	$(BIN)/guinote export $(RUN) --out $(RUN)/policy.safetensors
	$(BIN)/guinote eval $(RUN)/policy.safetensors random --players $(PLAYERS) --seed 1
	$(BIN)/guinote eval $(RUN)/policy.safetensors heuristic --players $(PLAYERS) --seed 1

serve: packages
	$(BIN)/guinote serve

test: packages browser proxy
	$(PYTEST)

# The environment and the agents' play, but for the tests that run a compiler each time.
test-quick: packages
	$(PYTEST) tests/env tests/agents/policy tests/agents/test_*.py -k "not gpu and not kernel_cache"

test-full: packages browser proxy firefox js/node_modules .venv/native
	$(PYTEST) --full

test-gpu: packages
	$(BIN)/pytest --gpu tests/env/batch/test_gpu_batch.py tests/train/learning/test_graphs.py
	$(BIN)/python -m benchmarks.gpu gpu-figures.json

# Some types that mypy infers depend on the order of a set, so its hashes are fixed.
lint: packages js/node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PYTHONHASHSEED=0 $(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent --prefix js lint

docs: packages
	$(BIN)/mkdocs build

bench: packages browser
	$(BIN)/python -m benchmarks.speed --write
	$(BIN)/python -m benchmarks.first_use --write
	$(BIN)/python -m benchmarks.strength --write
	$(BIN)/python -m benchmarks.imitation --write
	$(BIN)/python -m benchmarks.shipped search --write
	$(BIN)/python -m benchmarks.marks --write
	$(BIN)/python -m benchmarks.records --write
	$(BIN)/python -m benchmarks.scaling --write
	$(BIN)/python -m benchmarks.tables --seconds=20 --write
	$(BIN)/python -m benchmarks.javascript --write
	$(BIN)/python -m benchmarks.levels --write
	$(BIN)/python -m benchmarks.positions --write

notebooks: packages
	$(BIN)/jupyter-execute --inplace --timeout 3600 notebooks/*.ipynb

# For the tests of the page: the system's Chromium, else Debian's, else Playwright's own.
browser: packages system-browser
	@command -v chromium >/dev/null || $(BIN)/playwright install chromium

system-browser:
	@command -v chromium >/dev/null || test "$$(id -u)" != 0 \
		|| { apt-get update -qq && apt-get install -y -qq chromium >/dev/null; } || true

# For the tests of hosting. Debian's Caddy is only unpacked: installed, it would serve port 80.
proxy: packages system-browser
	@command -v caddy >/dev/null || test -x $(BIN)/caddy || { cd .venv \
		&& { apt-get download -qq caddy || { apt-get update -qq && apt-get download -qq caddy; }; } 2>/dev/null \
		&& dpkg-deb --fsys-tarfile caddy_*.deb | tar -x --strip-components=2 ./usr/bin/caddy \
		&& rm caddy_*.deb; } || echo "Without Caddy, the tests behind TLS are skipped."

firefox: proxy
	@command -v firefox >/dev/null || command -v firefox-esr >/dev/null || test "$$(id -u)" != 0 \
		|| { apt-get update -qq && apt-get install -y -qq firefox-esr >/dev/null; } || true

# For the example in C++: ONNX Runtime's headers and library, and a reader of JSON.
.venv/native: | $(BIN)/pip
	@command -v c++ >/dev/null || test "$$(id -u)" != 0 \
		|| { apt-get update -qq && apt-get install -y -qq g++ >/dev/null; } || true
	@micromamba create -qy -p $(abspath $@) -c conda-forge --override-channels 'onnxruntime-cpp=*=*_cpu' nlohmann_json \
		|| echo "Without micromamba, the test of the example in C++ is skipped."

js/node_modules: js/package-lock.json
	@command -v npm >/dev/null || { echo "The JavaScript module's checks need Node 18 or newer, with npm."; false; }
	npm ci --silent --prefix js && touch $@

install: packages

EXTRAS := $(sort $(foreach goal,$(or $(MAKECMDGOALS),demo),$(extras.$(goal))))
INSTALLED := $(notdir $(shell find .venv/extras -type f -newer pyproject.toml 2>/dev/null))
PIP_INSTALL := $(BIN)/pip install --quiet --no-compile

ifneq ($(filter-out $(INSTALLED),$(EXTRAS)),)
packages: $(BIN)/pip $(if $(filter train,$(EXTRAS)),.venv/torch-chosen)
	$(PIP_INSTALL) --editable ".[$(shell echo $(EXTRAS) | tr ' ' ,)]"
	@mkdir -p .venv/extras && touch $(EXTRAS:%=.venv/extras/%)
endif

# On Linux the usual torch brings several GB of CUDA, which is of no use without a GPU.
.venv/torch-chosen: | $(BIN)/pip
	@test "$$(uname)" != Linux || nvidia-smi -L >/dev/null 2>&1 \
		|| $(BIN)/pip show torch >/dev/null 2>&1 \
		|| { echo "Installing torch for the CPU."; $(PIP_INSTALL) torch==2.13.0+cpu 2>/dev/null; } \
		|| echo "pip found no such build, and may take one of several GB. See docs/installing.md."
	@touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
