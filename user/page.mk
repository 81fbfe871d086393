# SPDX-License-Identifier: GPL-2.0
# The assembler embeds the HTML pages' files, so the compiler does not list them as dependencies.

$(BUILD)/obj/user/reports/page/html.o $(BUILD)/unit/obj/user/reports/page/html.o: \
	$(wildcard user/reports/page/assets/*)
