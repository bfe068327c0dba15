.PHONY: bench-statistics

STATISTICS_BENCHES := $(addprefix $(BUILD)/tests/bench/statistics_,simulated recorded)

$(STATISTICS_BENCHES): $(BUILD)/%: $(BUILD)/obj/%.o $(BUILD)/obj/tests/unit/support/simulated.o $(LIBRARY)
	@mkdir -p $(@D)
	$(call say,LINK,$@) $(LINK) -o $@ $^ $(LIBS)

bench-statistics: $(STATISTICS_BENCHES) ## measure false alarms and power; RECORDED=FILES adds real data
	@$(BUILD)/tests/bench/statistics_simulated
	@$(if $(RECORDED),echo && $(BUILD)/tests/bench/statistics_recorded $(RECORDED))
