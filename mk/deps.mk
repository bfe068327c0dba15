.PHONY: deps

# It installs for the other goals on the command line: `make deps test` adds what the tests need.
DEPS_GROUPS := build $(if $(filter test test-unit test-cli test-sanitize,$(MAKECMDGOALS)),test) \
               $(filter lint bench fuzz deb,$(MAKECMDGOALS)) \
               $(patsubst test-%,%,$(filter test-lab test-arm64,$(MAKECMDGOALS)))

deps: ## install the missing packages that the other goals need
	@scripts/install-packages $(DEPS_GROUPS)
