# SPDX-License-Identifier: GPL-2.0

TEST_PROGRAMS += $(BUILD)/tests/latmon-stress

.PHONY: test-stress

# The runner shows a file's output only at its end, so progress goes to a descriptor of its own.
test-stress:
	@PROGRESS_FD=7 $(MAKE) -s test TESTS=tests/stress/stress.bats 7>&1

$(BUILD)/tests/latmon-stress: $(wildcard tests/stress/*.[ch]) include/latmon/uapi.h \
		$(addprefix tests/load/,actor.c baton.c clock.c load.h)
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -Itests/load -static -pthread -o $@ $(filter %.c,$^)
