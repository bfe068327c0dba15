.PHONY: fuzz fuzz-run

# `make fuzz FUZZ=readers FUZZ_SECONDS=600` runs one target for longer. Each keeps its corpus, and
# any input that fails, under $(BUILD)/fuzz.
FUZZ ?= $(patsubst tests/fuzz/fuzz_%.c,%,$(sort $(wildcard tests/fuzz/fuzz_*.c)))
FUZZ_SECONDS ?= 30
FUZZ_CC ?= clang
FUZZ_PROGRAMS := $(FUZZ:%=$(BUILD)/tests/fuzz/fuzz_%)

# Folders of inputs to start from.
FUZZ_SEEDS_readers := tests/fixtures/harness
FUZZ_SEEDS_csv := tests/fixtures/harness

fuzz: | $(filter deps,$(MAKECMDGOALS)) ## run each libFuzzer target for 30 s, under ASan and UBSan
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/fuzz CC='$(FUZZ_CC)' CFLAGS='-O1 -g1' \
	    SANITIZE='-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all \
	              -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION' fuzz-run

$(FUZZ_PROGRAMS): $(BUILD)/%: $(BUILD)/obj/%.o $(LIBRARY)
	$(call say,LINK,$@) mkdir -p $(@D) && $(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBS)

fuzz-run: $(FUZZ:%=fuzz-run-%)

fuzz-run-%: $(BUILD)/tests/fuzz/fuzz_%
	@mkdir -p $(BUILD)/corpus/$*
	$(call say,FUZZ,$*) $< -max_total_time=$(FUZZ_SECONDS) -timeout=10 -artifact_prefix=$(BUILD)/$*- \
	    $(BUILD)/corpus/$* $(FUZZ_SEEDS_$*) >$(BUILD)/$*.log 2>&1 || { tail -n 60 $(BUILD)/$*.log; exit 1; }
	@tail -n 1 $(BUILD)/$*.log
