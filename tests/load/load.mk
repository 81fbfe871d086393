# SPDX-License-Identifier: GPL-2.0

TEST_PROGRAMS += $(BUILD)/tests/latmon-load

# Static, so that starting it in a guest disturbs little.
$(BUILD)/tests/latmon-load: $(wildcard tests/load/*.[ch]) include/latmon/scope.h
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -fno-omit-frame-pointer -fno-optimize-sibling-calls -static -pthread -o $@ $(filter %.c,$^)
