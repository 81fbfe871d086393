# SPDX-License-Identifier: GPL-2.0

TEST_PROGRAMS += released

.PHONY: released

released:
	@tests/released/build $(BUILD)/released
