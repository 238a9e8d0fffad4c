PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: install demo run test lint schemas bench soak live

install: $(READY)

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

demo: $(READY)
	$(BIN)/savefold demo

run: $(READY)
	$(BIN)/savefold watch

# On other random cases: make test SEED=7
# The tests start many processes, and each would compile the source anew where Python may not keep bytecode.
test: $(READY)
	$(BIN)/python -m compileall -q core daemon harness
	OPENBLAS_NUM_THREADS=1 SAVEFOLD_TEST_SEED=$(SEED) $(BIN)/pytest -q -n 3 --dist worksteal --maxfail 10

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

schemas: $(READY)
	$(BIN)/python -m savefold_daemon.cli.schemas shared/schemas

# Every benchmark, or some: make bench ONLY="latency validator"
bench: $(READY)
	$(BIN)/python -m benchmarks $(ONLY)

soak: $(READY)
	$(BIN)/python -m tests.soak
	SAVEFOLD_TEST_SEED=$(SEED) SAVEFOLD_TEST_LIVES=100 $(BIN)/pytest -q tests/life/test_machine.py
	SAVEFOLD_TEST_EVERY_WRITE=1 $(BIN)/pytest -q tests/faults/test_every_write.py

# Scores the hosted model on planted projects. It needs a key, and spends real money: at most USD in all.
USD = 1.50
MODEL = {}
live: $(READY)
	$(BIN)/python -m tests.live '$(USD)' '$(MODEL)'
