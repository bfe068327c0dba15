.PHONY: lint lint-includes lint-scripts lint-manual lint-tidy lint-format format

TREE := $(wildcard $(LAYERS) examples tests scripts packaging)
C_FILES := $(sort $(shell find $(TREE) -name '*.[ch]'))
scripts_for = $(shell grep -rlE -m1 '^\#!.*($1)$$' $(TREE) .ci --exclude='*.[ch]' --exclude='*.md' --exclude='*.py')
SHELL_SCRIPTS = $(call scripts_for,\b(ba)?sh) packaging/completion/benchvet.bash
PYTHON_SCRIPTS = $(call scripts_for,python3) $(shell find $(TREE) -name '*.py')

lint: lint-format lint-includes lint-scripts lint-manual lint-tidy ## check style, includes, scripts and manual

lint-format lint-scripts lint-manual: | $(filter deps,$(MAKECMDGOALS))

format: ## lay out all C in the house style
	@clang-format -i $(C_FILES)

lint-format:
	$(call say,FORMAT,$(words $(C_FILES)) files) clang-format --dry-run -Werror $(C_FILES)

lint-includes:
	$(call say,LAYERS,includes run one way) scripts/check-includes $(LAYERS)

lint-scripts:
	$(call say,SHELL,$(words $(SHELL_SCRIPTS)) scripts) shellcheck $(SHELL_SCRIPTS)
	$(call say,PYTHON,$(words $(PYTHON_SCRIPTS)) scripts) flake8 $(PYTHON_SCRIPTS)
	@for script in $(filter-out tests/cli/%,$(PYTHON_SCRIPTS)); do \
	    mypy --cache-dir $(BUILD)/mypy --disallow-untyped-defs --ignore-missing-imports \
	        --no-error-summary $$script || exit; done

lint-manual: manual
	$(call say,MANDOC,man) mandoc -T lint $(BUILD)/man/*

lint-tidy: $(patsubst %,$(BUILD)/lint/%.tidy,$(filter %.c,$(C_FILES)))

# For each function. The analyser's own limit is 225000, which takes several times as long.
TIDY_NODES ?= 25000

$(BUILD)/lint/%.tidy: % .clang-tidy $(filter %.h,$(C_FILES)) | libraries
	@mkdir -p $(@D)
	$(call say,TIDY,$<) clang-tidy --quiet $< -- $(LANGUAGE) $(DEFINES) $(CPPFLAGS) $(WARNINGS) \
	    -Xclang -analyzer-config -Xclang max-nodes=$(TIDY_NODES) >$@.log 2>&1 || { cat $@.log; exit 1; }
	@mv $@.log $@
