.PHONY: bench bench-change bench-bisect bench-daemon bench-layouts bench-speed bench-suites

# The distribution's, which is the one that has its SciPy.
BENCH_PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)

$(BUILD)/tests/bench/floor: tests/bench/floor.c core/base/clock.h
	@mkdir -p $(@D)
	$(call say,LINK,$@) $(COMPILE_HELPER) -o $@ $<

$(BUILD)/tests/bench/spin: tests/bench/spin.c
	@mkdir -p $(@D)
	$(call say,LINK,$@) $(COMPILE_HELPER) -static -o $@ $<

$(BUILD)/tests/bench/printed_time: $(BUILD)/obj/tests/bench/printed_time.o \
                                   $(BUILD)/obj/tests/unit/support/simulated.o $(LIBRARY)
	@mkdir -p $(@D)
	$(call say,LINK,$@) $(LINK) -o $@ $^ $(LIBS)

bench-bisect: all $(BUILD)/tests/bench/printed_time ## measure how often `bisect` is right, beside git's
	@tests/bench/bisection.py $(BUILD)

bench-speed: all $(BUILD)/tests/bench/floor $(BUILD)/tests/bench/spin
	@$(BENCH_PYTHON) tests/bench/speed.py $(BUILD) $(BENCH_FLAGS)

bench-layouts: all ## count the verdicts on 40 edits to Lua that move its code; 15 minutes
	@$(BENCH_PYTHON) tests/bench/layouts.py $(PROGRAM)

bench-suites: all ## time a found suite of each harness from an edit to its verdict; 15 minutes
	@tests/bench/found_suites.py $(PROGRAM) $(BENCH_FLAGS)

# The revisions are built as benchmarks.ini says, whatever was given to this make.
BASE ?= main
bench-change: all ## race the working tree against BASE (default main), by benchmarks.ini
	@MAKEFLAGS= BUILD=build $(PROGRAM) suite --revisions '$(BASE),.' --gate $(BENCH_FLAGS)

bench-daemon: all ## measure the daemon's CPU time and memory, over five minutes
	@tests/bench/daemon_cost.py $(PROGRAM)

# One after the other, whatever -j says, and on past a miss.
bench: all ## measure the figures of docs/architecture.md; wants an idle machine
	@$(MAKE) --no-print-directory -k -j1 bench-speed bench-layouts bench-history bench-bisect
