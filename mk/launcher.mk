LAUNCHER_SOURCES := $(wildcard auditor/run/launcher/helper/*.c)
HELPERS += $(BUILD)/benchvet-launcher

# Bound at start-up, so that no symbol is looked up inside the first timed span.
$(BUILD)/benchvet-launcher: $(LAUNCHER_SOURCES) $(wildcard auditor/run/launcher/helper/*.h) \
                            auditor/run/launcher/protocol.h core/clock.h | libraries
	@mkdir -p $(@D)
	$(call say,LINK,$@) $(COMPILE_HELPER) $(LDFLAGS) -Wl,-z,now -o $@ $(LAUNCHER_SOURCES)
