# Needs only Python 3.11 or later. Everything is installed into .venv.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-slow test-lowest test-releases test-verifiers test-live lint bench

demo: .venv/made-base
	@$(BIN)/darkforest demo

test: .venv/made-test
	$(BIN)/python -m pytest -q -n auto --maxprocesses 4

test-slow: .venv/made-test
	$(BIN)/python -m pytest -q -n auto --maxprocesses 4 -m slow

# The quick tests, with the lowest version of each dependency that pyproject.toml allows.
test-lowest: .lowest/made
	.lowest/bin/python -m pytest -q -n auto --maxprocesses 4

.lowest/made: pyproject.toml .ci/lowest
	PYTHON=$(PYTHON) .ci/lowest
	@touch $@

# Installs each earlier release from the git history into .releases/ on first use.
RELEASES := $(shell cat tests/compatibility/releases.txt)
test-releases: .venv/made-test $(RELEASES:%=.releases/%/made)
	$(BIN)/python -m pytest -q -n auto --maxprocesses 4 -m releases tests/compatibility

.releases/%/made:
	mkdir -p .releases/$*/source
	git archive --output .releases/$*/source.tar $*
	tar -x -f .releases/$*/source.tar -C .releases/$*/source
	$(PYTHON) -m venv .releases/$*/venv
	.releases/$*/venv/bin/python -m pip install -q ./.releases/$*/source
	@touch $@

# verifiers needs an older openai than the other tests do, so it gets an environment of its own.
test-verifiers: .verifiers/made
	.verifiers/bin/python -m pytest -q -m verifiers tests/training/test_verifiers.py

.verifiers/made: pyproject.toml
	$(PYTHON) -m venv .verifiers
	.verifiers/bin/python -m pip install -q -e '.[verifiers]' 'pytest>=8,<10' 'hypothesis>=6.100,<7'
	@touch $@

# Downloads Ollama and a small model into .live/ on first use.
test-live: .venv/made-test .venv/made-live .venv/made-embeddings
	$(BIN)/python tests/live/serve.py --models 135M,360M $(BIN)/python -m pytest -q -m live tests/live

# Deno comes from PyPI with the other linters. It only checks the player's script: nothing is built.
DENO := DENO_NO_UPDATE_CHECK=1 $(BIN)/deno
SCRIPTS := $(wildcard reports/player/assets/*.js)
lint: .venv/made-test .venv/made-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(DENO) lint $(SCRIPTS)
	$(DENO) fmt --check --line-width 110 $(SCRIPTS)
	$(BIN)/python .ci/link_package.py build/lint
	$(BIN)/pyright
	PYTHONPATH=build/lint $(BIN)/lint-imports

# The peers get an environment of their own. Flags go in BENCH: make bench BENCH="--rows calls help"
bench: .bench/made .releases/3365e4e/made
	@.bench/venv/bin/python benchmarks/peers $(BENCH)

.bench/made: pyproject.toml
	$(PYTHON) -m venv .bench/venv
	.bench/venv/bin/python -m pip install -q -e '.[bench]'
	@touch $@

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed. Name one: make PYTHON=python3.12 ...")'
	$(PYTHON) -m venv .venv

.venv/made-base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	@touch $@

.venv/made-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[$*]'
	@touch $@
