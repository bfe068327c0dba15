LAUNCHER_SOURCES := $(wildcard auditor/experiment/launcher/helper/*.c)
HELPERS += $(BUILD)/benchvet-launcher

# Bound at start-up, so that no symbol is looked up inside the first timed span.
$(BUILD)/benchvet-launcher: $(LAUNCHER_SOURCES) $(wildcard auditor/experiment/launcher/helper/*.h) \
                            auditor/experiment/launcher/protocol.h core/base/clock.h \
                            probes/program/file_watch_log.h | libraries
	@mkdir -p $(@D)
	$(call say,LINK,$@) $(COMPILE_HELPER) $(LDFLAGS) -pthread -Wl,-z,now -o $@ $(LAUNCHER_SOURCES)
