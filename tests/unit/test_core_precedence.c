// SPDX-License-Identifier: GPL-2.0
/*
 * Random activity on a CPU, explained by kmod/core/ and by a model that notes everything that
 * was true in each nanosecond, and then takes the first cause of uapi.h's list that fits.
 */
#include "cases.h"
#include "cpu_replay.h"

#define BEGIN	      20
#define END	      2000
#define CULPRITS      4 /* of each type, from 1 */
#define MIN_MASKED_NS 5
#define TYPES	      (LATMON_CAUSE_UNKNOWN + 1)

/* For each nanosecond and cause that fits it, 1 + the culprit. */
static u8 fits[END + 100][TYPES];
static struct replay cpu;
static u32 irq_names[END], irq_depth, softirq_name;

/* The innermost handler, of those that the history has levels for. */
static u32 irq_name(void)
{
	return irq_names[min(irq_depth, LATMON_IRQ_LEVELS) - 1];
}

static void pass_time(void)
{
	const u32 tid = cpu.running.task.tid;

	for (u64 left = random_below(20); left; left--) {
		u8 *instant = fits[cpu.now++];

		instant[LATMON_CAUSE_IRQ] = irq_depth ? 1 + irq_name() : 0;
		instant[LATMON_CAUSE_SOFTIRQ] = softirq_name ? 1 + softirq_name : 0;
		instant[LATMON_CAUSE_KERNEL] = cpu.running.kernel_ns ? 1 + tid : 0;
		instant[LATMON_CAUSE_TASK] = tid ? 1 + tid : 0;
		instant[LATMON_CAUSE_IDLE] = 1;
	}
}

/* The last switch, softirq or end of an interrupt, which proves that interrupts were on. */
static u64 unmasked_ns;

static void find_timer_overdue(void)
{
	const u64 due_ns = cpu.now - random_below(min(cpu.now, 60));
	const u64 since_ns = max(due_ns, unmasked_ns);

	latmon_history_masked(&cpu.history, LATMON_CAUSE_IRQS_OFF, cpu.running.task.tid, due_ns,
			      cpu.now, MIN_MASKED_NS);
	if (irq_depth || cpu.now - since_ns < MIN_MASKED_NS)
		return;
	for (u64 ns = since_ns; ns < cpu.now; ns++)
		fits[ns][LATMON_CAUSE_IRQS_OFF] = 1 + cpu.running.task.tid;
}

static void enter_irq(void)
{
	const u32 name = 1 + random_below(CULPRITS);

	if (cpu.running.task.tid && random_below(2))
		find_timer_overdue();
	latmon_history_irq_enter(&cpu.history, name, cpu.now);
	irq_names[irq_depth++] = name;
}

static void act(void)
{
	const u64 choice = random_below(6);

	if (!choice) {
		enter_irq();
	} else if (irq_depth) {
		latmon_history_irq_exit(&cpu.history, cpu.now);
		irq_depth--;
		unmasked_ns = cpu.now;
	} else if (softirq_name) {
		latmon_history_softirq_exit(&cpu.history, cpu.now);
		softirq_name = 0;
		unmasked_ns = cpu.now;
	} else if (choice < 3) {
		softirq_name = 1 + random_below(CULPRITS);
		latmon_history_softirq_enter(&cpu.history, softirq_name, cpu.now);
		unmasked_ns = cpu.now;
	} else if (choice == 3 && cpu.running.task.tid && !cpu.running.kernel_ns) {
		cpu.running.kernel_ns = cpu.now;
	} else {
		replay_switch(&cpu, random_below(1 + CULPRITS));
		unmasked_ns = cpu.now;
	}
}

static void play(void)
{
	memset(fits, 0, sizeof(fits));
	irq_depth = 0;
	softirq_name = 0;
	unmasked_ns = BEGIN;
	replay_begin(&cpu, BEGIN, 1);
	while (cpu.now < END) {
		act();
		pass_time();
		assert_int_equal(latmon_history_interrupt_name(&cpu.history),
				 irq_depth ? irq_name() : softirq_name);
	}
}

static void throttle(struct latmon_throttling *throttling)
{
	const u64 start_ns = random_below(END);

	*throttling = (struct latmon_throttling){
		.start_ns = start_ns,
		.end_ns = start_ns + random_below(300),
		.cgroup_id = 1,
	};
	for (u64 ns = start_ns; ns < min(throttling->end_ns, cpu.now); ns++)
		fits[ns][LATMON_CAUSE_THROTTLED] = 1 + throttling->cgroup_id;
}

static void add_up(const struct latmon_span *span, u64 totals[TYPES][1 + CULPRITS])
{
	for (u64 ns = span->start_ns; ns < span->end_ns; ns++) {
		unsigned int type = 0;

		while (type < LATMON_CAUSE_UNKNOWN && !fits[ns][type])
			type++;
		totals[type][fits[ns][type] ? fits[ns][type] - 1 : 0]++;
	}
}

/* Each share that is named is exact, and none that is left to "other" is larger. */
static void compare(const struct latmon_span *span)
{
	const struct verdict verdict = replay_explain(&cpu, *span);
	u64 totals[TYPES][1 + CULPRITS] = {}, least_ns = UINT64_MAX;
	unsigned int named = 0;

	/* The same walk finds the cause of any one instant. */
	if (span->end_ns > span->start_ns) {
		struct latmon_span instant = *span;
		struct latmon_share share;
		struct latmon_walk walk;

		instant.start_ns += random_below(span->end_ns - span->start_ns);
		instant.end_ns = instant.start_ns + 1;
		add_up(&instant, totals);
		replay_walk(&cpu, &walk);
		latmon_cause_before(&share, &walk, span, instant.end_ns);
		assert_int_equal(totals[share.type][share_culprit(&share)]--, 1);
	}
	add_up(span, totals);
	for (unsigned int i = 0; i < verdict.count; i++) {
		const struct latmon_share *share = &verdict.shares[i];

		if (share->type == LATMON_CAUSE_OTHER)
			continue;
		assert_int_equal(share->ns, totals[share->type][share_culprit(share)]);
		totals[share->type][share_culprit(share)] = 0;
		if (share->type != LATMON_CAUSE_UNKNOWN) {
			least_ns = share->ns;
			named++;
		}
	}
	assert_int_equal(totals[LATMON_CAUSE_UNKNOWN][0], 0);
	for (unsigned int type = 0; type < TYPES; type++)
		for (unsigned int culprit = 0; culprit <= CULPRITS; culprit++)
			assert_in_range(totals[type][culprit], 0,
					named == LATMON_NAMED_CAUSES ? least_ns : 0);
}

/* Only the oldest part of a tick's lateness may be left unknown. */
static void compare_tick(struct latmon_span span)
{
	struct latmon_share shares[LATMON_TICK_CAUSES];
	u64 totals[TYPES][1 + CULPRITS] = {};
	struct latmon_walk walk;
	unsigned int count;

	replay_walk(&cpu, &walk);
	count = latmon_causes_of_tick(shares, &walk, &span);
	for (unsigned int i = 0; i < count; i++) {
		assert_in_range(shares[i].ns, 1, i ? shares[i - 1].ns : END);
		span.start_ns += shares[i].type == LATMON_CAUSE_UNKNOWN ? shares[i].ns : 0;
	}
	add_up(&span, totals);
	for (const struct latmon_share *share = shares; share < shares + count; share++) {
		if (share->type == LATMON_CAUSE_UNKNOWN)
			continue;
		assert_int_equal(share->ns, totals[share->type][share_culprit(share)]);
		span.start_ns += share->ns;
	}
	assert_int_equal(span.start_ns, span.end_ns);
}

TEST(each_nanosecond_goes_to_the_first_cause_that_fits)
{
	for (int round = 0; round < 300; round++) {
		struct latmon_throttling throttlings[5];
		struct latmon_span span = {
			.throttlings = throttlings,
			.throttling_count = random_below(1 + ARRAY_SIZE(throttlings)),
		};

		play();
		compare_tick((struct latmon_span){ .start_ns = cpu.now - random_below(200),
						   .end_ns = cpu.now });
		for (unsigned int i = 0; i < span.throttling_count; i++)
			throttle(&throttlings[i]);
		for (int i = 0; i < 40; i++) {
			const u64 length = random_below(i % 2 ? END : 100);

			span.end_ns = i < 4 ? cpu.now : random_below(cpu.now);
			span.start_ns = span.end_ns - min(length, span.end_ns);
			compare(&span);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_nanosecond_goes_to_the_first_cause_that_fits),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
