PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test benchmark

demo: .venv/core.stamp
	$(BIN)/medspan ask "What are the symptoms?" examples/leaflet.md

test: .venv/test.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -q

# make benchmark DATA=mashqa/test.json
benchmark: .venv/test.stamp
	$(BIN)/pip install -q -e ".[benchmark]"
	$(BIN)/python benchmarks/speed.py "$(DATA)"

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/core.stamp: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e .
	touch $@

.venv/test.stamp: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q torch==2.13.0 -e ".[test]"
	touch $@
