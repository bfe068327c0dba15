# The library behind --count-allocations. Without -fno-builtin the compiler would turn its own
# functions into calls of each other; -fexceptions lets std::bad_alloc pass through them.
# Its calls of malloc and new must reach those of the program, which -Bsymbolic would prevent.
comma := ,
ALLOCATIONS_LIBRARY := $(BUILD)/libbenchvet-allocations.so
HELPERS += $(ALLOCATIONS_LIBRARY)

$(ALLOCATIONS_LIBRARY): $(wildcard auditor/experiment/allocations/helper/*.[ch]) auditor/experiment/allocations/tally.h
	@mkdir -p $(@D)
	$(call say,LINK,$@) $(COMPILE_HELPER) -shared -fPIC -fvisibility=hidden -fno-builtin -fexceptions \
	    -fno-lto $(filter-out -Wl$(comma)-Bsymbolic%,$(LDFLAGS)) -o $@ $(filter %.c,$^) -ldl
