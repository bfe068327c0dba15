# The verbs whose file exists, in the order of the overview.
VERB_ORDER := check run wrap import show history compare verify baseline report tui explain snapshot \
              counters events query export merge prune tune lock daemon
VERB_FILES := $(wildcard cli/verbs/*.c)
VERB_NAMES := $(basename $(notdir $(VERB_FILES)))
VERB_ROWS := $(foreach verb,$(filter $(VERB_NAMES),$(VERB_ORDER)) $(filter-out $(VERB_ORDER),$(VERB_NAMES)),VERB($(verb)))
$(BUILD)/obj/cli/verbs.o $(BUILD)/lint/cli/verbs.c.tidy: CPPFLAGS += '-DVERB_ROWS=$(VERB_ROWS)'
$(BUILD)/obj/cli/verbs.o: $(VERB_FILES) $(wildcard cli/verbs)
