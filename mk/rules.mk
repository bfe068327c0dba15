docs/rules.md: $(PROGRAM)
	$(call say,GEN,$@) $(PROGRAM) explain --all --markdown > $@
