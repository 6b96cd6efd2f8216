PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: lab test lint notebooks site bench lock

lab: $(READY)
	$(BIN)/loopr lab

test: lint
	$(BIN)/pytest --nbval -n 2 --dist loadscope -rsfE

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

notebooks: $(READY)
	$(BIN)/python -m tools.translations
	$(BIN)/python -m tools.refresh_notebooks

site: $(READY)
	$(BIN)/python -m tools.build_site build/site

bench: $(READY)
	$(BIN)/python -m benchmarks

lock:
	uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 --quiet \
		--no-annotate --custom-compile-command "make lock" --output-file requirements.lock

$(READY): pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --requirement requirements.lock --editable . --quiet
	touch $@
