# SPDX-License-Identifier: GPL-2.0
# Servers that mostly wait for work, each in the ways of its runtime. Each answers a line of its
# standard input with a line. tests/guest/no_stalls.bash builds those that need another compiler.

TEST_PROGRAMS += $(addprefix $(BUILD)/tests/idle-,pool uring)

$(BUILD)/tests/idle-%: tests/idle/%.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -static -pthread -o $@ $<
