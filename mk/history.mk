.PHONY: bench-history

bench-history: all ## measure a history of 100,000 runs, and a run of a million samples
	@tests/bench/history_scale.py $(PROGRAM)
