PYTHON ?= python3
BIN := .venv/bin
INSTALL ?= $(BIN)/python -m pip install
PINNED := -c requirements/constraints.txt
FRAMEWORKS := frameworks crewai semantic-kernel
NEAREST_THE_ENGINE := tests/backends/test_behaviour.py tests/backends/test_grammar.py tests/store/test_guard.py \
	tests/store/test_reach.py tests/execution/test_deadline.py tests/asking/test_answers.py

# No target touches a graph that the environment names.
unexport NEO4J_URI ONTOLOGY_TOOLS_GRAPH ONTOLOGY_TOOLS_CATALOG

.PHONY: demo test test-frameworks test-latest-neo4j lint neo4j conformance bench constraints

demo: .venv/core  ## Run a tool from cypher/art on a throw-away graph
	$(BIN)/ontology-tools run get_artist_works input="Claude Monet" --load cypher/art --graph :memory:

test: .venv/dev  ## The test suite, on both engines
	$(BIN)/pytest -n 2 --dist loadfile $(ARGS)

test-frameworks: $(FRAMEWORKS:%=.venv-%/ready)  ## The adapters, in the environments that their frameworks need
	for name in $(FRAMEWORKS); do REQUIRED_FRAMEWORKS=$$name .venv-$$name/bin/pytest -rfE tests/adapters -m "not neo4j" || exit; done

test-latest-neo4j: .venv/dev  ## The backend, the write guard and `ask` on the newest Neo4j. ARGS=tests runs all
	$(BIN)/pytest --neo4j-version latest -m neo4j $(or $(ARGS),$(NEAREST_THE_ENGINE))

lint: .venv/dev .venv-frameworks/ready  ## ruff, mypy and the import layers
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy -p ontology_tools.adapters --follow-imports silent \
		--python-executable .venv-frameworks/bin/python --cache-dir .venv-frameworks/mypy
	$(BIN)/lint-imports

neo4j: .venv/dev  ## A throw-away Neo4j, in the foreground
	@$(BIN)/python -m tests.support.neo4j_server

conformance: .venv/dev  ## The MCP conformance scenarios
	$(BIN)/python -m benchmarks.conformance

bench: .venv/dev  ## Every published figure. DATA is the folder that docs/benchmarks.md describes
	$(BIN)/python -m benchmarks $(DATA)

constraints: .venv/dev  ## Pin the newest versions that fit together
	$(BIN)/uv pip compile -q --upgrade --universal --python-version 3.11 --no-header --no-annotate \
		--extra server --extra semantic --extra rdf --extra chat --extra local-neo4j \
		pyproject.toml requirements/dev.txt -o requirements/constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/core: pyproject.toml requirements/constraints.txt | $(BIN)/python
	$(INSTALL) --quiet $(PINNED) -e '.[rdf]'
	@touch $@

.venv/dev: pyproject.toml requirements/constraints.txt requirements/dev.txt | $(BIN)/python
	$(INSTALL) --quiet $(PINNED) -e '.[server,semantic,rdf,chat,local-neo4j]' -r requirements/dev.txt
	@touch $@ .venv/core

.venv-%/ready: requirements/%.txt pyproject.toml | .venv/dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(@D)
	$(BIN)/uv pip install --quiet --python $(@D) -e . -r $<
	@touch $@
