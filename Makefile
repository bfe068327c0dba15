# `make help` lists the targets. Everything built goes to $(BUILD).
BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
JOBS ?= $(shell nproc)
# In a cross build, the command that runs the target's programs.
EMULATOR ?=

# In the order in which they may include each other; scripts/check-includes enforces it.
LAYERS := core/base core/model probes db auditor/stats auditor/rules auditor/analysis auditor/tune \
          auditor/revisions auditor/experiment auditor/campaign reports/documents reports/render \
          reports/export daemon tui cli

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
            -Wold-style-definition -Wformat=2 -Wundef -Wwrite-strings -Wvla -Wpointer-arith \
            -Wredundant-decls $(if $(WERROR),-Werror)

# The libraries are looked up when first used, so that `make deps all` sees what deps installed.
once = $(eval $1 := $2)$($1)
CPUID = $(call once,CPUID,$(if $(WITHOUT_CPUID),,$(shell $(PKG_CONFIG) --exists libcpuid && echo libcpuid)))
PACKAGES = sqlite3 jansson libelf libmd zlib smartcols ncursesw inih $(CPUID)
PACKAGE_CFLAGS = $(call once,PACKAGE_CFLAGS,$(patsubst -I%,-isystem %,$(filter -I%,$(shell $(PKG_CONFIG) --cflags $(PACKAGES)))))
PACKAGE_LIBS = $(call once,PACKAGE_LIBS,$(shell $(PKG_CONFIG) --libs $(PACKAGES)))

LANGUAGE := -std=c11 -D_GNU_SOURCE -I.
DEFINES = $(if $(CPUID),-DHAVE_LIBCPUID) $(PACKAGE_CFLAGS)
LIBS = -Wl,--as-needed $(PACKAGE_LIBS) -lcsv -lunistring -lm -ldl -lrt -pthread $(LDLIBS)
COMPILE = $(CC) $(LANGUAGE) $(DEFINES) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) $(SANITIZE)
LINK = $(CC) $(CFLAGS) $(SANITIZE) $(LDFLAGS)
# Helpers live beside or inside the measured program: libc only, and never sanitized.
COMPILE_HELPER = $(CC) $(LANGUAGE) $(CPPFLAGS) $(WARNINGS) $(CFLAGS)

say = $(if $(V),,@printf '  %-6s %s\n' '$1' '$2';)

# A folder named `helper` holds a program of its own, built by a rule in mk/.
SOURCES := $(sort $(shell find $(wildcard $(LAYERS)) -name '*.c' -not -path '*/helper/*'))
OBJECTS := $(SOURCES:%.c=$(BUILD)/obj/%.o)
MAIN := $(BUILD)/obj/cli/main.o
LIBRARY := $(BUILD)/libbenchvet.a
PROGRAM := $(BUILD)/benchvet

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SUFFIXES:
.PHONY: all clean help libraries

# Each fragment adds what `all` builds to HELPERS or EXAMPLES.
include $(sort $(wildcard mk/*.mk))

all: $(PROGRAM) $(HELPERS) $(EXAMPLES) ## build the program, its helpers and the example

libraries: | $(filter deps,$(MAKECMDGOALS))
	@$(PKG_CONFIG) --exists --print-errors $(PACKAGES) || \
	    { echo 'A library is missing: `make deps` installs what the build needs.' >&2; exit 1; }
	@scripts/check-versions '$(PKG_CONFIG)' $(CC) $(CPPFLAGS)

$(BUILD)/obj/%.o: %.c | libraries
	@mkdir -p $(@D)
	$(call say,CC,$<) $(COMPILE) -MMD -MP -c -o $@ $<

$(LIBRARY): $(filter-out $(MAIN),$(OBJECTS))
	$(call say,AR,$@) rm -f $@ && $(AR) qcsT $@ $^

$(PROGRAM): $(MAIN) $(LIBRARY)
	$(call say,LINK,$@) $(LINK) -o $@ $^ $(LIBS)

clean: ## remove everything built
	rm -rf $(BUILD)

help: ## list these targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1|\2/p' Makefile mk/*.mk | \
	    awk -F'|' '{ printf "  %-14s %s\n", $$1, $$2 }'

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
