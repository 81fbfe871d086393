# SPDX-License-Identifier: GPL-2.0
# "make bench" counts instructions in guests. With HERE=1, as root, it measures real time on the
# running kernel instead. TOPICS picks some of tests/bench/*.bash, or "core", which times kmod/core
# on the host. Without it, "make bench-report" follows, which times the reading of captures.

BENCH_KERNELS ?= 6.1 6.12
BENCH_PROGRAMS += $(addprefix $(BUILD)/tests/latmon-,bench load pool relay)

# These need a guest with one CPU, since under icount a busy CPU holds up the others.
OVERLOAD_TOPICS := interference irqs_off explaining programs
OVERLOAD_KERNELS ?= 6.12 6.12-rt

bench_guest = BUILD=$(BUILD) tests/vm/run --kernel $(kernel) --clock icount --memory 2048 \
	--timeout 3600
bench_has = $(filter $(1),$(or $(TOPICS),$(1)))
kernel_topics = $(filter-out core $(OVERLOAD_TOPICS), \
	$(or $(TOPICS),$(sort $(basename $(notdir $(wildcard tests/bench/*.bash))))))
overload_topics = $(call bench_has,$(OVERLOAD_TOPICS))

.PHONY: bench bench-kernel bench-overload bench-core bench-report

# One after the other, even with -j.
bench:
	@$(if $(kernel_topics),$(MAKE) -s bench-kernel)
	@$(if $(overload_topics),$(if $(HERE),echo "Only in guests: $(overload_topics)", \
		$(MAKE) -s bench-overload))
	@$(if $(call bench_has,core),$(MAKE) -s bench-core)
	@$(if $(TOPICS),,$(MAKE) -s bench-report)
	@$(if $(TOPICS),,$(MAKE) -s bench-page)

bench-kernel:
	@scripts/deps bench $(if $(HERE),headers,vm)
	@$(MAKE) -s user $(BENCH_PROGRAMS) $(if $(HERE),module)
ifdef HERE
	@PATH="$(abspath $(BUILD)):$(abspath $(BUILD))/tests:$$PATH:/usr/sbin:/sbin" \
		LATMON_KO=$(CURDIR)/latmon.ko tests/bench/run nanoseconds $(kernel_topics)
else
	@$(foreach kernel,$(BENCH_KERNELS),BUILD=$(BUILD) tests/vm/module $(kernel) && \
		$(bench_guest) -- tests/bench/run instructions $(kernel_topics) && echo && \
		$(if $(call bench_has,scale),$(bench_guest) --cpus 20 -- env SCALE_THREADS=2000 \
			tests/bench/run instructions scale && echo &&)) true
endif

bench-overload:
	@scripts/deps bench vm
	@$(MAKE) -s user $(BENCH_PROGRAMS)
	@$(foreach kernel,$(OVERLOAD_KERNELS),BUILD=$(BUILD) tests/vm/module $(kernel) && \
		$(bench_guest) --cpus 1 -- env BENCH_LOADS='$(BENCH_LOADS)' \
			BENCH_TOOLS='$(BENCH_TOOLS)' BENCH_CYCLES=$(BENCH_CYCLES) \
			LATMON_TIMING_KO=$(abspath $(BUILD))/kmod/$(kernel)/test/latmon_timing.ko \
			tests/bench/run instructions $(overload_topics) && echo &&) true

bench-core: $(BUILD)/tests/latmon-core
	@$<

bench-report:
	@scripts/deps bench
	@$(MAKE) -s user $(BUILD)/tests/latmon-synthesize
	@echo && BUILD=$(BUILD) tests/bench/report $(VIEWS)

$(BUILD)/tests/latmon-synthesize: $(BUILD)/obj/tests/bench/synthesize.o $(BUILD)/obj/shared.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(CLI_LIBS)

-include $(BUILD)/obj/tests/bench/synthesize.d

$(BUILD)/tests/latmon-bench: tests/bench/workloads.c \
		$(addprefix tests/load/,actor.c clock.c pipes.c load.h)
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -Itests/load -static -pthread -o $@ $(filter %.c,$^)

$(BUILD)/tests/latmon-relay: tests/bench/relay.c $(addprefix tests/load/,actor.c clock.c load.h)
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -Itests/load -static -pthread -o $@ $(filter %.c,$^)

$(BUILD)/tests/latmon-pool: tests/bench/pool.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -static -pthread -o $@ $<

$(BUILD)/tests/latmon-core: tests/bench/core.c $(wildcard kmod/core/*.[ch]) \
		include/latmon/uapi.h tests/unit/kernel_env.h
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -iquote . -iquote kmod -pthread -o $@ $(filter %.c,$^)
