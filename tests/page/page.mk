# SPDX-License-Identifier: GPL-2.0
# Made-up captures, for testing the HTML pages, latmon diff and narrowing without a kernel.

TEST_PROGRAMS += $(BUILD)/tests/made-up-run $(BUILD)/tests/scripted-run

$(BUILD)/tests/made-up-run: $(BUILD)/obj/tests/page/made_up_run.o $(BUILD)/obj/shared.a
$(BUILD)/tests/scripted-run: $(BUILD)/obj/tests/page/scripted_run.o $(BUILD)/obj/shared.a
$(BUILD)/tests/made-up-run $(BUILD)/tests/scripted-run:
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(CLI_LIBS)

-include $(BUILD)/obj/tests/page/made_up_run.d $(BUILD)/obj/tests/page/scripted_run.d
