# Every target sets up what it needs. Without uv on PATH, it is installed into .tools/.
UV := $(or $(shell command -v uv),.tools/bin/uv)
INSTALL := $(UV) pip install --quiet --python .venv --constraint constraints.txt --editable .
BIN := $(CURDIR)/.venv/bin
DIR ?= .
# The shell does not expand ~ inside quotes, and a path may hold spaces.
PROJECT = $(shell printf '%s' "$(DIR)" | sed "s|^~|$$HOME|")

.PHONY: run dev console test check snapshots sample faults soak bench test-local-model wheel pins

run: .venv/.run  # Open Roost in DIR, with ARGS
	@cd "$(PROJECT)" && "$(BIN)/roost" $(ARGS)

dev: .venv/.dev  # The same under textual-dev: live CSS, and logs in `make console`
	@cd "$(PROJECT)" && PATH="$$PATH:$(BIN)" "$(BIN)/textual" run --dev "$(BIN)/roost" -- $(ARGS)

console: .venv/.dev
	@.venv/bin/textual console

test: .venv/.dev  # Stories wait half of the time, so each core takes two
	@.venv/bin/python -m compileall -q -j 0 app widgets keymaps themes  # Once, not in each process
	.venv/bin/pytest -n $$((2 * $$(getconf _NPROCESSORS_ONLN))) --maxprocesses 12 --dist worksteal $(ARGS)

check: .venv/.dev
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	.venv/bin/lint-imports

snapshots: .venv/.dev  # Accept the screens as they are now
	.venv/bin/pytest -m recorded --snapshot-update

sample: .venv/.dev  # Record what this version stores, for every later one to open
	.venv/bin/python -m tests.stored.record

faults: .venv/.dev  # ARGS="--seed 7 --count 500"
	.venv/bin/python -m tests.faults faults $(ARGS)

soak: .venv/.dev  # ARGS="--minutes 30"
	.venv/bin/python -m tests.faults soak $(ARGS)

bench: .venv/.dev
	.venv/bin/python -m benchmarks $(ARGS)

test-local-model: .venv/.local-model  # Needs llama-server on PATH
	.venv/bin/pytest -m local_model $(ARGS)

wheel: | $(UV)
	$(UV) build --quiet --wheel $(ARGS)

pins: | $(UV)  # Pin new dependencies; ARGS=--upgrade moves the old ones too
	$(UV) pip compile --quiet --universal --no-annotate --no-header --python-version 3.11 \
		--all-extras --group dev --group local-model --output-file constraints.txt pyproject.toml $(ARGS)

.venv/.run: pyproject.toml constraints.txt | .venv/pyvenv.cfg $(UV)
	@echo "Installing Roost into .venv/"
	@$(INSTALL)
	@touch $@

.venv/.dev: .venv/.run
	@$(INSTALL) --group dev --requirements pyproject.toml --all-extras
	@touch $@

.venv/.local-model: .venv/.dev
	@$(INSTALL) --group local-model
	@touch $@

.venv/pyvenv.cfg: | $(UV)
	@$(UV) venv --quiet .venv

.tools/bin/uv:
	@echo "Installing uv into .tools/"
	@python3 -m pip install --quiet --disable-pip-version-check --target .tools uv || \
		{ python3 -m venv --clear .tools && .tools/bin/pip install --quiet uv; }
