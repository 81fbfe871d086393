# SPDX-License-Identifier: GPL-2.0
# The module is installed as source, and DKMS builds it for each kernel. With DESTDIR, files are
# only copied.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/latmon
COMPLETIONDIR ?= $(DATADIR)/bash-completion/completions
UNITDIR ?= $(PREFIX)/lib/systemd/system
# DKMS looks here, whatever the prefix.
SRCDIR ?= /usr/src

PROGRAMS := latmon latmon-top
MAN_PAGES := $(patsubst user/share/%.in,$(BUILD)/%,$(wildcard user/share/man/*.in))
MODULE_HEADERS := $(filter-out %/scope.h,$(wildcard include/latmon/*.h))
MODULE_DIR = $(DESTDIR)$(SRCDIR)/latmon-$(VERSION)
SHARE_DIR = $(DESTDIR)$(DATADIR)/latmon
# The unit names this file, whatever the prefix. Once edited, it is neither replaced nor removed.
SERVICE_OPTIONS = $(DESTDIR)/etc/default/latmon

# Other software's directories, which installing may have had to create. Deepest first.
SHARED_DIRS = "$(MANDIR)/man1" "$(MANDIR)/man4" "$(COMPLETIONDIR)" "$(DATADIR)/bash-completion" \
	"$(UNITDIR)" "$(PREFIX)/lib/systemd" "$(DOCDIR)" "$(DATADIR)/doc"

# $(call remove_from,DIRECTORY,FILES)
remove_from = rm -f $(foreach file,$(notdir $(2)),"$(DESTDIR)$(1)/$(file)")

.PHONY: man install uninstall

all: man

man: $(MAN_PAGES)

$(BUILD)/man/%: user/share/man/%.in user/share/man/fill.awk $(addprefix $(BUILD)/,$(PROGRAMS))
	@mkdir -p $(@D)
	awk -v programs=$(BUILD) -v version=$(VERSION) -f user/share/man/fill.awk $< >$@

install: $(addprefix $(BUILD)/,$(PROGRAMS)) $(MAN_PAGES)
	install -D -m 755 -t "$(DESTDIR)$(BINDIR)" $(addprefix $(BUILD)/,$(PROGRAMS))
	install -D -m 644 -t "$(DESTDIR)$(INCLUDEDIR)/latmon" include/latmon/*.h
	install -D -m 644 -t "$(DESTDIR)$(MANDIR)/man1" $(filter %.1,$(MAN_PAGES))
	install -D -m 644 -t "$(DESTDIR)$(MANDIR)/man4" $(filter %.4,$(MAN_PAGES))
	install -D -m 644 -t "$(DESTDIR)$(DOCDIR)" CHANGELOG.md
	install -D -m 644 user/share/completion/latmon.bash "$(DESTDIR)$(COMPLETIONDIR)/latmon"
	ln -sf latmon "$(DESTDIR)$(COMPLETIONDIR)/latmon-top"
	install -D -m 644 -t "$(SHARE_DIR)/prometheus" user/share/prometheus/*.rules.yml
	install -D -m 644 -t "$(SHARE_DIR)/grafana" user/share/grafana/*.json
	sed 's|^ExecStart=latmon |ExecStart=$(BINDIR)/latmon |' user/share/latmon.service | \
		install -D -m 644 /dev/stdin "$(DESTDIR)$(UNITDIR)/latmon.service"
	[ -e "$(SERVICE_OPTIONS)" ] || install -D -m 644 user/share/latmon.default "$(SERVICE_OPTIONS)"
	rm -rf "$(MODULE_DIR)"
	install -D -m 644 -t "$(MODULE_DIR)" Kbuild dkms.conf
	install -D -m 644 -t "$(MODULE_DIR)/include/latmon" $(MODULE_HEADERS)
	for dir in kmod kmod/*/; do install -D -m 644 -t "$(MODULE_DIR)/$$dir" $$dir/*.[ch] || exit; done
	$(if $(DESTDIR),,@scripts/dkms-module install $(VERSION))

uninstall:
	$(if $(DESTDIR),,@scripts/dkms-module remove $(VERSION))
	$(call remove_from,$(BINDIR),$(PROGRAMS))
	$(call remove_from,$(MANDIR)/man1,$(filter %.1,$(MAN_PAGES)))
	$(call remove_from,$(MANDIR)/man4,$(filter %.4,$(MAN_PAGES)))
	$(call remove_from,$(DOCDIR),CHANGELOG.md)
	$(call remove_from,$(COMPLETIONDIR),$(PROGRAMS))
	$(call remove_from,$(UNITDIR),latmon.service)
	if cmp -s user/share/latmon.default "$(SERVICE_OPTIONS)"; then rm "$(SERVICE_OPTIONS)"; fi
	rm -rf "$(DESTDIR)$(INCLUDEDIR)/latmon" "$(SHARE_DIR)" "$(MODULE_DIR)"
	@for directory in $(SHARED_DIRS); do rmdir "$(DESTDIR)$$directory" 2>/dev/null || true; done
