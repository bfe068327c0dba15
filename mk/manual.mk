# The man pages and the completions, made from the program's own tables.
.PHONY: manual

GENERATOR := $(BUILD)/generator
COMPLETIONS := $(addprefix $(BUILD)/completion/benchvet.,bash zsh fish)

all: manual
manual: $(BUILD)/man/benchvet.1 $(COMPLETIONS) ## make the man pages and the shell completions

$(GENERATOR): $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard packaging/generator/*.c)) $(LIBRARY)
	$(call say,LINK,$@) $(LINK) -o $@ $^ $(LIBS)

# The one written page comes last, and stands for the folder. The others take its date.
$(BUILD)/man/benchvet.1: man/benchvet.1 $(GENERATOR)
	@rm -rf $(@D) && mkdir -p $(@D)
	$(call say,GEN,$(@D)) $(EMULATOR) $(GENERATOR) man $(@D) "$$(awk '$$1 == ".TH" { print $$4 }' $<)"
	@cp $< $@

$(COMPLETIONS): $(BUILD)/completion/benchvet.%: packaging/completion/benchvet.% $(GENERATOR)
	@mkdir -p $(@D)
	$(call say,GEN,$@) { cat $< && $(EMULATOR) $(GENERATOR) $*; } >$@
