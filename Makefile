# `make demo` and `make test` do all their own set-up, in .venv. Models download when they are first used.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: demo test test-fast lint setup browser

demo: $(READY)
	rm -rf runs/demo
	$(BIN)/textattack-probe check -n 10 --out runs/demo/classifier
	$(BIN)/textattack-probe check distilbert/distilbert-base-cased-distilled-squad -n 10 --out runs/demo/reader
	@echo "Open $(CURDIR)/runs/demo/classifier/report.html"
	@echo "Open $(CURDIR)/runs/demo/reader/report.html"

test: lint browser
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal

# It needs no network and no downloaded model, and the empty cache holds it to that.
test-fast: $(READY)
	HF_HUB_OFFLINE=1 HF_HOME=.venv/no-models OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal -m "not slow"

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

setup: $(READY)

$(READY): setup.cfg constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --upgrade pip
	$(BIN)/pip install --quiet --constraint constraints.txt torch
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev,ray,peft,skops]"
	touch $@

# The report's tests need a Chromium: the one on PATH, or else Debian's, or else Playwright's own.
browser: $(READY)
	@command -v chromium >/dev/null || command -v chromium-browser >/dev/null \
		|| command -v google-chrome >/dev/null \
		|| { [ "$$(id -u)" = 0 ] && apt-get update -qq && apt-get install -y -qq chromium; } \
		|| $(BIN)/playwright install chromium
