PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo docs test lint

demo: .venv/base
	$(BIN)/synthgen words out/demo/words -n 2000 --overwrite
	$(BIN)/synthgen scenes out/demo/scenes -n 48 --overwrite
	$(BIN)/synthgen preview out/demo/words -o out/demo/words.png
	$(BIN)/synthgen preview out/demo/scenes -o out/demo/scenes.png

docs: .venv/base
	$(BIN)/python docs/tools/settings.py
	$(BIN)/python docs/tools/pictures.py

test: .venv/dev
	$(BIN)/pytest -n 2 --dist loadfile

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/dev: .venv/base
	$(BIN)/pip install --quiet --editable ".[all,dev]"
	mkdir -p .venv/typing/synthgen && ln -sfn ../../../trainers .venv/typing/synthgen/trainers
	touch $@
