# The whole program for arm64, tested under qemu-user. The libraries are Debian's.
.PHONY: test-arm64

ARM64 := $(BUILD)/arm64
ARM64_ROOT := $(abspath $(ARM64))/sysroot

$(ARM64)/sysroot.done: scripts/packages.txt | $(filter deps,$(MAKECMDGOALS))
	$(call say,FETCH,$(ARM64_ROOT)) rm -rf $(ARM64_ROOT) && scripts/fetch-sysroot arm64 $(ARM64_ROOT)
	@touch $@

test-arm64: $(ARM64)/sysroot.done ## cross-build for arm64, and run the unit tests under qemu-user
	@PKG_CONFIG_SYSROOT_DIR=$(ARM64_ROOT) PKG_CONFIG_LIBDIR=$(ARM64_ROOT)/usr/lib/aarch64-linux-gnu/pkgconfig \
	    $(MAKE) --no-print-directory BUILD=$(ARM64) WERROR=1 CC='$(CROSS_CC) --sysroot=$(ARM64_ROOT)' \
	    EMULATOR='qemu-aarch64 -L $(ARM64_ROOT)' all test-unit
