.PHONY: demo

EXAMPLES += $(BUILD)/routing $(BUILD)/sorts

$(BUILD)/routing $(BUILD)/sorts: $(BUILD)/%: examples/%.c | libraries
	@mkdir -p $(@D)
	$(call say,LINK,$@) $(COMPILE_HELPER) -O2 $(LDFLAGS) -o $@ $<

# A failing audit is a result here, not an error.
demo: all ## audit this machine, and compare the example's variants
	$(PROGRAM) check || [ $$? -eq 1 ]
	@echo
	$(PROGRAM) run --count-allocations -L way switch,vtable,heap -n '{way}' '$(BUILD)/routing {way}'
