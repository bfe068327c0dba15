.PHONY: test test-unit test-cli test-sanitize

UNIT_SOURCES := $(filter-out $(LEFT_OUT),$(sort $(wildcard tests/unit/test_*.c)))
UNIT_PROGRAMS := $(UNIT_SOURCES:%.c=$(BUILD)/%)
UNIT_SUPPORT := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard tests/unit/support/*.c))
PYTEST ?= $(firstword $(shell command -v pytest-3 pytest) pytest)

$(BUILD)/tests/unit/support.a: $(UNIT_SUPPORT)
	@mkdir -p $(@D)
	$(call say,AR,$@) rm -f $@ && $(AR) qcsT $@ $^

$(UNIT_PROGRAMS): $(BUILD)/%: $(BUILD)/obj/%.o $(BUILD)/tests/unit/support.a $(LIBRARY)
	$(call say,LINK,$@) $(LINK) -o $@ $^ $(LIBS) -lcmocka

test: test-unit test-cli ## run the unit tests and the black-box tests

test-unit: $(UNIT_PROGRAMS)
	@EMULATOR='$(EMULATOR)' scripts/run-unit-tests $^

test-cli: all
	BENCHVET=$(abspath $(PROGRAM)) $(PYTEST) -q -rfEs -n $(JOBS) -p no:benchmark tests/cli \
	    $(LEFT_OUT:%=--ignore=%) $(PYTEST_FLAGS)

# These spend most of their time in git, compilers, profilers, simulations and waits. `UNSANITIZED=`
# runs them too.
UNSANITIZED ?= tests/unit/test_schedule.c tests/unit/test_history_durability.c \
    $(patsubst %,tests/cli/test_%.py,agreement bisect ci drive each found fresh_builds install layouts \
    manual own_code profile programs report_page revisions run_endings same_code servers size suite \
    suite_changes tui)

test-sanitize: | $(filter deps,$(MAKECMDGOALS)) ## the faster of those tests under ASan and UBSan
	@BENCHVET_SANITIZED=1 $(MAKE) --no-print-directory BUILD=$(BUILD)/sanitize CFLAGS='-Og -g1' \
	    LEFT_OUT='$(UNSANITIZED)' SANITIZE='-fsanitize=address,undefined -fno-sanitize-recover=all' test
