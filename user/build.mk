# SPDX-License-Identifier: GPL-2.0
# The user programs. Shared code is one static archive, so each links only what it calls.

PKG_CONFIG ?= pkg-config
NETLINK_CFLAGS = $(patsubst -I%,-isystem%,$(shell $(PKG_CONFIG) --cflags libnl-genl-3.0))
USER_CFLAGS = $(ALL_CFLAGS) -Iuser -Ikmod $(NETLINK_CFLAGS) -DLATMON_VERSION='"$(VERSION)"' -MMD -MP
CLI_LIBS = $(shell $(PKG_CONFIG) --libs jansson libzstd libdw libelf zlib libprotobuf-c libseccomp) \
	$(shell $(PKG_CONFIG) --libs libmicrohttpd libnl-genl-3.0) -liberty -lm -lrt -pthread
TOP_LIBS = $(shell $(PKG_CONFIG) --libs ncursesw libseccomp libdw libelf zlib libzstd) \
	-liberty -lrt -pthread

SHARED_SOURCES := $(filter-out user/cli/% user/top/%,$(wildcard user/*/*.c user/*/*/*.c)) \
	kmod/core/fields.c
CLI_SOURCES := $(wildcard user/cli/*.c)
TOP_SOURCES := $(wildcard user/top/*.c user/top/*/*.c)
EXAMPLES := $(patsubst %.c,$(BUILD)/%,$(wildcard examples/*.c))

user_objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

user: $(BUILD)/latmon $(BUILD)/latmon-top $(EXAMPLES)

$(BUILD)/obj/%.o: %.c dkms.conf
	@mkdir -p $(@D)
	$(CC) $(USER_CFLAGS) -c -o $@ $<

$(BUILD)/obj/shared.a: $(call user_objects,$(SHARED_SOURCES))
	@mkdir -p $(@D) && rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/latmon: $(call user_objects,$(CLI_SOURCES)) $(BUILD)/obj/shared.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(CLI_LIBS)

$(BUILD)/latmon-top: $(call user_objects,$(TOP_SOURCES)) $(BUILD)/obj/shared.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(TOP_LIBS)

$(BUILD)/examples/%: examples/%.c $(wildcard include/latmon/*.h)
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $<

-include $(patsubst %.c,$(BUILD)/obj/%.d,$(SHARED_SOURCES) $(CLI_SOURCES) $(TOP_SOURCES))
