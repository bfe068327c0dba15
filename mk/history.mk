.PHONY: bench-history history-fixture

FIXTURE_FILLER := $(BUILD)/tests/fixtures/history/maker/fill

bench-history: all ## measure a history of 100,000 runs, and a run of a million samples
	@tests/bench/history_scale.py $(PROGRAM)

$(FIXTURE_FILLER): $(BUILD)/%: $(BUILD)/obj/%.o $(BUILD)/tests/unit/support.a $(LIBRARY)
	@mkdir -p $(@D)
	$(call say,LINK,$@) $(LINK) -o $@ $^ $(LIBS) -lcmocka

history-fixture: all $(FIXTURE_FILLER) ## write the test fixture of a new history format
	@tests/fixtures/history/maker/dump.py $(PROGRAM) $(FIXTURE_FILLER)
