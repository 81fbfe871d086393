# SPDX-License-Identifier: GPL-2.0
# Each tests/abi/test_NAME.c is a cmocka program, abi-NAME, that tests/guest/abi.bats runs in a
# guest. It knows the module from its public headers alone.

ABI_MAINS := $(wildcard tests/abi/test_*.c)
ABI_SHARED := $(filter-out $(ABI_MAINS),$(wildcard tests/abi/*.[ch])) include/latmon/uapi.h \
	include/latmon/netlink.h
TEST_PROGRAMS += $(patsubst tests/abi/test_%.c,$(BUILD)/tests/abi-%,$(ABI_MAINS))

$(BUILD)/tests/abi-%: tests/abi/test_%.c $(ABI_SHARED)
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -pthread -o $@ $(filter %.c,$^) \
		$(shell $(PKG_CONFIG) --libs cmocka)
