# `make demo` and `make test` do all their own set-up, in .venv and .venv-5. Models download when they are first used.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
READY_5 := .venv-5/.ready
# These also run under Transformers 5: loading, white-box attacks, helper models, training, defenses, the stock command.
TESTS_5 := $(patsubst %,tests/victims/test_%.py,classifiers devices families hidden_code objects other_tasks) \
	$(patsubst %,tests/victims/test_%.py,prompted readers trust version_5) \
	$(patsubst %,tests/defenses/test_%.py,abstain commands explicit) \
	tests/components tests/distractors/test_writer.py tests/plugin/test_deferral.py tests/plugin/test_stock_command.py

.PHONY: demo test test-4 test-5 test-fast lint benchmarks setup browser

demo: $(READY)
	rm -rf runs/demo
	$(BIN)/textattack-probe check -n 10 --out runs/demo/classifier
	$(BIN)/textattack-probe check distilbert/distilbert-base-cased-distilled-squad -n 10 --out runs/demo/reader
	@echo "Open $(CURDIR)/runs/demo/classifier/report.html"
	@echo "Open $(CURDIR)/runs/demo/reader/report.html"

test: lint test-4 test-5

test-4: browser
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal

test-5: $(READY_5)
	OMP_NUM_THREADS=1 .venv-5/bin/python -m pytest --numprocesses 2 --dist worksteal $(TESTS_5) \
		--deselect tests/victims/test_families.py::test_the_standard_check_runs

# It needs no network and no downloaded model, and the empty cache holds it to that.
test-fast: $(READY)
	HF_HUB_OFFLINE=1 HF_HOME=.venv/no-models OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal -m "not slow"

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# It takes hours, and the same command resumes it. ONLY="gate standard" runs some.
benchmarks: $(READY)
	$(if $(DATA),,$(error Give the data folder that docs/benchmarks.md describes, as DATA=FOLDER))
	$(BIN)/python benchmarks/run_all.py "$(DATA)" $(ONLY)

setup: $(READY)

$(READY): setup.cfg constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --upgrade pip
	$(BIN)/pip install --quiet --constraint constraints.txt torch
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev,ray,peft,skops]"
	touch $@

# It holds Transformers 5 and what comes with it, and finds every other package in .venv.
$(READY_5): $(READY) constraints-5.txt
	$(BIN)/python -m venv --clear --without-pip .venv-5
	$(BIN)/pip --python .venv-5 install --quiet --no-deps --requirement constraints-5.txt
	$(BIN)/python -c 'import site; print(f"import site; site.addsitedir({site.getsitepackages()[0]!r})")' \
		> "$$(.venv-5/bin/python -c 'import site; print(site.getsitepackages()[0])')/shared.pth"
	touch $@

# The report's tests need a Chromium: the one on PATH, or else Debian's, or else Playwright's own.
browser: $(READY)
	@command -v chromium >/dev/null || command -v chromium-browser >/dev/null \
		|| command -v google-chrome >/dev/null \
		|| { [ "$$(id -u)" = 0 ] && apt-get update -qq && apt-get install -y -qq chromium; } \
		|| $(BIN)/playwright install chromium
