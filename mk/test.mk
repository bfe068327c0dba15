.PHONY: test test-unit test-cli test-sanitize

UNIT_SOURCES := $(sort $(wildcard tests/unit/test_*.c))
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
	BENCHVET=$(abspath $(PROGRAM)) $(PYTEST) -q -rs tests/cli $(PYTEST_FLAGS)

test-sanitize: | $(filter deps,$(MAKECMDGOALS)) ## the same tests under ASan and UBSan
	@BENCHVET_SANITIZED=1 $(MAKE) --no-print-directory BUILD=$(BUILD)/sanitize CFLAGS='-Og -g1' \
	    SANITIZE='-fsanitize=address,undefined -fno-sanitize-recover=all' test
