PROFILE ?= cpu
DATA ?=
DEVICES ?=
PYTHON ?= python3
VENV ?= .venv
# The release that the tests run with. TORCH=torch keeps the one that VENV has, or takes the newest.
TORCH ?= torch==2.13.0
JOBS ?= 2
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
AUTODV := $(BIN)/python -m autodv_exp
DATA_OPTION := $(if $(DATA),--data "$(DATA:~/%=$(HOME)/%)")
DEVICES_OPTION := $(if $(DEVICES),--trainer.devices=$(DEVICES))
STUDY := $(AUTODV) study --profile $(PROFILE) $(DATA_OPTION) $(DEVICES_OPTION) $(ARGS)
STUDIES := $(filter-out demo,$(basename $(notdir $(sort $(wildcard experiments/studies/*.yaml)))))

.PHONY: help demo test docs all report dashboards paper-network pretrain benchmark gpu page $(STUDIES)
.NOTPARALLEL:

help: ## List the targets
	@echo 'make TARGET [PROFILE=smoke|quick|exact|cpu|paper] [DATA=DIR] [DEVICES=N] [ARGS=options]'
	@echo
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "  %-12s %s\n", $$1, $$2 }' Makefile
	@echo
	@echo 'Studies, written to results/PROFILE/:'
	@for study in $$(printf '%s\n' $(STUDIES) | sort -V); do \
		printf '  %-12s %s\n' $$study "$$(sed -n 's/^title: "*\([^"]*\)"*/\1/p' experiments/studies/$$study.yaml)"; \
	done

$(INSTALLED): pyproject.toml
	@echo 'Installing into $(VENV). The first time, this downloads torch and takes some minutes.'
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable '.[dev]' '$(TORCH)'
	touch $@

demo: $(INSTALLED) ## Map bundled data, then train and compare on it, with no download
	$(AUTODV) demo
	@echo; echo "Next, a small copy of the paper's network is trained and compared. That takes some minutes."
	$(STUDY) demo

test: $(INSTALLED) ## Lint, type-check and test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy
	$(ONE_THREAD) $(BIN)/pytest -q --numprocesses $(JOBS) --dist loadfile

docs: $(INSTALLED) ## Build the site in build/site, and fail on a broken link
	rm -rf build/pages && mkdir -p build/pages
	cp -R *.md docs build/pages && mv build/pages/docs/zensical.toml build
	$(BIN)/zensical build --clean --strict --config-file build/zensical.toml

$(STUDIES): $(INSTALLED)
	$(STUDY) $@
	@echo '`make all` runs every table and figure, and `make help` lists them.'

all: $(INSTALLED) ## Run every study, skipping finished work
	$(STUDY) table2 $(filter-out table2,$(STUDIES))

report: $(INSTALLED) ## Gather a profile's results in results/PROFILE/report.html
	$(AUTODV) report --profile $(PROFILE)

dashboards: $(INSTALLED) ## Build the W&B dashboards of the ablations, after `wandb login`
	$(AUTODV) dashboards $(ARGS)

paper-network: $(INSTALLED) ## Train the paper-size network for a GPU; MINUTES=N stops in time, and a rerun resumes
	$(AUTODV) fit --config image.yaml --profile paper $(if $(MINUTES),--minutes $(MINUTES)) $(DATA_OPTION) $(DEVICES_OPTION) $(ARGS)

pretrain: $(INSTALLED) ## Train the layout network again, or on the files in DATA; START=shipped fine-tunes it
	$(AUTODV) fit --config experiments/$(if $(START),finetune.yaml --model.start="$(START)",shipped.yaml) --profile $(PROFILE) $(DATA_OPTION) $(ARGS)

benchmark: $(INSTALLED) ## Compare the layout network with UMAP, openTSNE and PaCMAP
	$(AUTODV) benchmark $(DATA_OPTION) $(ARGS)

gpu: $(INSTALLED) ## Check the CUDA paths against the CPU's, time a million rows, and train the paper-size network a little
	$(AUTODV) gpu $(ARGS)

page: ## Lint, type-check and bundle the page's sources, after a change to them (needs Node.js)
	cd autodv_exp/plots/web && npm ci && npm run build
