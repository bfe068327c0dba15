.PHONY: install uninstall deb test-portable

PREFIX ?= /usr/local
MANDIR ?= $(PREFIX)/share/man
DOCDIR ?= $(PREFIX)/share/doc/benchvet
BASHDIR ?= $(PREFIX)/share/bash-completion/completions
ZSHDIR ?= $(PREFIX)/share/zsh/site-functions
FISHDIR ?= $(PREFIX)/share/fish/vendor_completions.d
# Under ~/.local, systemd looks only in share/.
UNITDIR ?= $(PREFIX)/$(if $(filter /usr /usr/local,$(PREFIX)),lib,share)/systemd/user
DEB_FOLDER := $(BUILD)

# These two are not settings: the program finds its helpers in ../libexec/benchvet.
INSTALLED_PROGRAM = $(PREFIX)/bin/benchvet
HELPER_FOLDER = $(PREFIX)/libexec/benchvet

DOCUMENTS = README.md CHANGELOG.md LICENSE action.yml $(shell find docs examples -type f)
LOADED := %.so %.go %.py
MAN_SECTIONS := 1 5 7

# The installed name of `$1`, quoted for the shell.
staged = "$(DESTDIR)$1"

install: all ## install under PREFIX (default /usr/local), within DESTDIR
	@case "$(PREFIX)" in /*) ;; *) echo 'PREFIX must be an absolute path.' >&2; exit 1 ;; esac
	$(call say,COPY,program) install -D -m 755 $(PROGRAM) $(call staged,$(INSTALLED_PROGRAM))
	@install -D -m 755 -t $(call staged,$(HELPER_FOLDER)) $(filter-out $(LOADED),$(HELPERS))
	@install -D -m 644 -t $(call staged,$(HELPER_FOLDER)) $(filter $(LOADED),$(HELPERS))
	$(call say,COPY,manual) for section in $(MAN_SECTIONS); do \
	    install -D -m 644 -t $(call staged,$(MANDIR)/man)$$section $(BUILD)/man/*.$$section || exit; done
	@for file in $(DOCUMENTS); do mode=644; [ ! -x $$file ] || mode=755; \
	    install -D -m $$mode $$file $(call staged,$(DOCDIR)/)$$file || exit; done
	$(call say,COPY,completions) install -D -m 644 $(BUILD)/completion/benchvet.bash $(call staged,$(BASHDIR)/benchvet)
	@install -D -m 644 $(BUILD)/completion/benchvet.zsh $(call staged,$(ZSHDIR)/_benchvet)
	@install -D -m 644 $(BUILD)/completion/benchvet.fish $(call staged,$(FISHDIR)/benchvet.fish)
	$(call say,COPY,systemd user unit) sed 's|^ExecStart=benchvet|ExecStart="$(INSTALLED_PROGRAM)"|' packaging/benchvet.service | \
	    install -D -m 644 /dev/stdin $(call staged,$(UNITDIR)/benchvet.service)

uninstall: ## remove what install put there; histories stay
	$(call say,REMOVE,benchvet) rm -f $(call staged,$(INSTALLED_PROGRAM)) $(call staged,$(UNITDIR)/benchvet.service) \
	    $(call staged,$(BASHDIR)/benchvet) $(call staged,$(ZSHDIR)/_benchvet) \
	    $(call staged,$(FISHDIR)/benchvet.fish) $(call staged,$(MANDIR))/man1/benchvet.1 \
	    $(foreach section,$(MAN_SECTIONS),$(call staged,$(MANDIR))/man$(section)/benchvet-*.$(section)) \
	    $(foreach file,$(notdir $(HELPERS)),$(call staged,$(HELPER_FOLDER)/$(file))) \
	    $(foreach file,$(DOCUMENTS),$(call staged,$(DOCDIR)/$(file)))
	@for folder in $(call staged,$(HELPER_FOLDER)) $(call staged,$(DOCDIR)); do \
	    [ ! -d "$$folder" ] || find "$$folder" -type d -empty -delete; done

deb: all ## make a Debian package, in the build folder
	@rm -rf $(DEB_FOLDER)/deb
	@$(MAKE) --no-print-directory -o all install DESTDIR=$(DEB_FOLDER)/deb/debian/benchvet PREFIX=/usr \
	    ZSHDIR=/usr/share/zsh/vendor-completions
	@packaging/make-deb $(DEB_FOLDER)/deb $(DEB_FOLDER)

# One unoptimised build answers for both choices.
test-portable: | $(filter deps,$(MAKECMDGOALS)) ## build with clang and without libcpuid, and try the result
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/portable CC=clang CFLAGS=-O0 WITHOUT_CPUID=1 WERROR=1 all
	$(BUILD)/portable/benchvet --version | grep 'libcpuid *not built in'
	$(BUILD)/portable/benchvet check --fail-on never >/dev/null
	$(BUILD)/portable/benchvet run --no-store --no-lock -r 2 --count-allocations \
	    '$(BUILD)/portable/routing heap 777' | grep 'allocations 777,'
