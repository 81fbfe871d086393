# SPDX-License-Identifier: GPL-2.0
# The code that protobuf-c generates for the pprof export.

GENERATED := $(BUILD)/generated
USER_CFLAGS += -isystem$(abspath $(GENERATED))

$(GENERATED)/%.pb-c.c $(GENERATED)/%.pb-c.h: user/reports/profile/%.proto
	@mkdir -p $(@D)
	protoc-c --proto_path=$(<D) --c_out=$(@D) $<

$(GENERATED)/pprof.pb-c.o: $(GENERATED)/pprof.pb-c.c
	$(CC) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(BUILD)/obj/user/reports/profile/export.o $(BUILD)/unit/obj/user/reports/profile/export.o: \
	$(GENERATED)/pprof.pb-c.h
$(BUILD)/fuzz/obj/user/reports/profile/export.o: $(GENERATED)/pprof.pb-c.h
lint-flags: $(GENERATED)/pprof.pb-c.h
$(BUILD)/obj/shared.a $(BUILD)/unit/tested.a $(BUILD)/fuzz/fuzzed.a: $(GENERATED)/pprof.pb-c.o
