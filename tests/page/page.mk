# SPDX-License-Identifier: GPL-2.0
# Made-up captures, for testing the HTML pages, latmon diff and narrowing without a kernel.

TEST_PROGRAMS += $(BUILD)/tests/made-up-run $(BUILD)/tests/scripted-run

$(BUILD)/tests/made-up-run: $(BUILD)/obj/tests/page/made_up_run.o $(BUILD)/obj/shared.a
$(BUILD)/tests/scripted-run: $(BUILD)/obj/tests/page/scripted_run.o $(BUILD)/obj/shared.a
$(BUILD)/tests/made-up-run $(BUILD)/tests/scripted-run:
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(CLI_LIBS)

.PHONY: bench-page

bench-page:
	@scripts/deps tests/host/page.bats
	@$(MAKE) -s user $(BUILD)/tests/made-up-run
	@$(BUILD)/tests/made-up-run hog=backup scopes=1 crowd=3330 | \
		$(BUILD)/latmon report - -o $(BUILD)/crowd.html
	@echo && echo "Opening the page of 64 CPUs and 100,020 outliers, $$(wc -c <$(BUILD)/crowd.html) bytes:"
	@node tests/page/open_time.js $(BUILD)/crowd.html

-include $(BUILD)/obj/tests/page/made_up_run.d $(BUILD)/obj/tests/page/scripted_run.d
