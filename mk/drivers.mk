# What --drive puts into a harness: a clock for Criterion, and sources for Go and pytest.
DRIVER_HELPERS := probes/harness/drivers/helper
HELPERS += $(addprefix $(BUILD)/,libbenchvet-clock.so benchvet.go benchvet_pytest.py)

$(BUILD)/libbenchvet-clock.so: $(DRIVER_HELPERS)/clock.c $(DRIVER_HELPERS)/clock.h
	@mkdir -p $(@D)
	$(call say,LINK,$@) $(COMPILE_HELPER) -shared -fPIC $(LDFLAGS) -o $@ $< -ldl

$(BUILD)/benchvet.go $(BUILD)/benchvet_pytest.py: $(BUILD)/%: $(DRIVER_HELPERS)/%
	@mkdir -p $(@D)
	$(call say,COPY,$@) cp $< $@
