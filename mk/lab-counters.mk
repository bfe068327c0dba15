# The counter code, cross-built and run against the emulated PMU of the aarch64 guest.
.PHONY: test-lab-counters

CROSS_CC ?= aarch64-linux-gnu-gcc
LAB_COUNTERS := $(BUILD)/lab/counters
LAB_ARM_CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/benchvet-vm/aarch64
LAB_ARM_RUN := tests/lab/vm-run --arch aarch64
COMPILE_ARM = $(CROSS_CC) $(LANGUAGE) $(WARNINGS) -O1 -isystem $(LAB_ARM_CACHE)/sysroot/usr/include

# The guest has no libmd or libunistring: --gc-sections drops the functions that would need them.
LAB_COUNTERS_SOURCES := tests/lab/counters/guest.c $(wildcard probes/counters/*.c) \
    probes/machine/sysroot.c \
    $(filter-out core/base/digest.c core/base/unicode.c,$(wildcard core/*/*.c))

# The first boot fetches the guest's kernel, and with it libpfm4's headers.
$(LAB_ARM_CACHE)/kernel: | $(filter deps,$(MAKECMDGOALS))
	@$(LAB_ARM_RUN) -- true

$(LAB_COUNTERS)/loop: tests/lab/counters/loop.c | $(LAB_ARM_CACHE)/kernel
	@mkdir -p $(@D)
	$(call say,CROSS,$@) $(COMPILE_ARM) -static -o $@ $<

$(LAB_COUNTERS)/guest: $(LAB_COUNTERS_SOURCES) $(wildcard core/*/*.h core/model/catalogue/* probes/counters/*.h) \
                       | $(LAB_ARM_CACHE)/kernel
	@mkdir -p $(@D)
	$(call say,CROSS,$@) $(COMPILE_ARM) -ffunction-sections -Wl,--gc-sections -o $@ \
	    $(filter %.c,$^) -lm

test-lab-counters: $(LAB_COUNTERS)/guest $(LAB_COUNTERS)/loop
	$(call say,LAB,counters) $(LAB_ARM_RUN) --append benchvet.lab=counters --share $(LAB_COUNTERS) \
	    -- $(abspath $^)

test-lab: test-lab-counters
