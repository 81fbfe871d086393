# SPDX-License-Identifier: GPL-2.0
# "make fuzz" runs each tests/fuzz/fuzz_NAME.c under libFuzzer, ASan and UBSan, one after another.
# It starts from the files in FUZZ_SEEDS_NAME, and keeps its finds in $(BUILD)/fuzz.

FUZZ_CC ?= clang
FUZZ_SECONDS ?= 600
FUZZ_MAINS := $(wildcard tests/fuzz/fuzz_*.c)
FUZZERS ?= $(patsubst tests/fuzz/fuzz_%.c,%,$(FUZZ_MAINS))
FUZZ_SOURCES := $(filter-out $(FUZZ_MAINS) user/cli/% user/top/%, \
	$(wildcard tests/fuzz/*.c kmod/core/fields.c user/*/*.c user/*/*/*.c))
FUZZ_FLAGS := -O1 -fsanitize=address,undefined -fno-sanitize-recover=all
FUZZ_SEEDS_capture := $(wildcard tests/samples/*.latmon)
FUZZ_SEEDS_dump := $(wildcard tests/samples/*.dump)

.PHONY: fuzz

fuzz:
	@scripts/deps fuzz
	@$(foreach name,$(FUZZERS),$(MAKE) -s fuzz-$(name) &&) true

fuzz-%: $(BUILD)/fuzz/fuzz_%
	@mkdir -p $(BUILD)/fuzz/$*
	$(if $(FUZZ_SEEDS_$*),cp $(FUZZ_SEEDS_$*) $(BUILD)/fuzz/$*)
	$< -max_total_time=$(FUZZ_SECONDS) -timeout=25 -print_final_stats=1 \
		-artifact_prefix=$(BUILD)/fuzz/$*- $(BUILD)/fuzz/$*

# glibc's obstack.h aligns a pointer by adding it to NULL.
$(BUILD)/fuzz/obj/user/source/name_store.o: FUZZ_FLAGS += -fno-sanitize=pointer-overflow

$(BUILD)/fuzz/obj/%.o: %.c
	@mkdir -p $(@D)
	$(FUZZ_CC) $(USER_CFLAGS) $(FUZZ_FLAGS) -fsanitize=fuzzer-no-link -c -o $@ $<

$(patsubst tests/fuzz/%.c,$(BUILD)/fuzz/%,$(FUZZ_MAINS)): $(BUILD)/fuzz/%: \
		$(BUILD)/fuzz/obj/tests/fuzz/%.o $(BUILD)/fuzz/fuzzed.a
	$(FUZZ_CC) $(FUZZ_FLAGS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(CLI_LIBS)

$(BUILD)/fuzz/fuzzed.a: $(patsubst %.c,$(BUILD)/fuzz/obj/%.o,$(FUZZ_SOURCES))
	@rm -f $@
	$(AR) qcs $@ $^

-include $(patsubst %.c,$(BUILD)/fuzz/obj/%.d,$(FUZZ_SOURCES) $(FUZZ_MAINS))
