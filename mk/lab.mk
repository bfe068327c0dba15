.PHONY: test-lab test-lab-x86

test-lab: test-lab-x86 ## audit, tune and count on real kernels, under QEMU

# The x86 guest runs the host's own programs.
test-lab-x86: all
ifeq ($(shell uname -m),x86_64)
	@tests/lab/x86 $(PROGRAM) $(HELPERS)
else
	@echo 'skipped the x86 guest: it needs an x86_64 host'
endif
