// SPDX-License-Identifier: GPL-2.0
/*
 * No tracepoint shows the return to the task. So an interruption stays open after a handler, and
 * the next interrupt or switch ends it. One that may be an outlier ends at once, unless more is
 * known to follow, since an isolated CPU may have no further event.
 */
#include <linux/interrupt.h>
#include <trace/events/timer.h>
#ifdef LATMON_HAVE_IPI_FUNCTIONS
#include <trace/events/csd.h>
#endif
#ifdef LATMON_HAVE_IPI_SENDERS
#include <trace/events/ipi.h>
#endif

#include "compat.h"
#include "trace/interrupted.h"
#include "trace/resched.h"

/* About what it takes to leave one interrupt and enter the next. */
#define MAX_GAP_NS (2 * NSEC_PER_USEC)
/* After this many interrupts on end, another is likely. */
#define STORM_ROUNDS 8

enum {
	MAILBOX_EMPTY,
	MAILBOX_WRITING,
	MAILBOX_FULL,
};

DEFINE_PER_CPU_ALIGNED(struct latmon_interrupted, latmon_interrupted);

/* The same for all, and never taken back, since an interruption can outlast the wish for it. */
static const struct latmon_interruption_sink *sink __read_mostly;
static struct cpumask noisy_cpus __read_mostly;

void latmon_interruptions_wish(unsigned int cpu, const struct latmon_interruption_wish *wish)
{
	struct latmon_interrupted *state = per_cpu_ptr(&latmon_interrupted, cpu);

	if (wish->sink)
		WRITE_ONCE(sink, wish->sink);
	if (wish->noise && !cpumask_test_and_set_cpu(cpu, &noisy_cpus))
		atomic_cmpxchg(&state->mailbox, MAILBOX_FULL, MAILBOX_EMPTY);
	else if (!wish->noise)
		cpumask_clear_cpu(cpu, &noisy_cpus);
	WRITE_ONCE(state->wish.threshold_ns, min_t(u64, wish->threshold_ns, LATMON_MIN_STAY_NS));
	WRITE_ONCE(state->wish.any_task, wish->any_task);
	WRITE_ONCE(state->wish.noise, wish->noise);
	/* Who sees it sees the sink. Pairs with the acquire in measures_current(). */
	smp_store_release(&state->wanted, !!wish->sink);
}

static bool measures_current(const struct latmon_interrupted *state)
{
	/* Pairs with the release in latmon_interruptions_wish(). */
	return smp_load_acquire(&state->wanted) && current->pid &&
	       (current->prio < MAX_RT_PRIO || READ_ONCE(state->wish.any_task));
}

static noinline void report_noise(const struct latmon_interrupted *state,
				  const struct latmon_piece *piece)
{
	const struct latmon_noise noise = { *piece, 1, piece->ns,
					    state->has_sender ? &state->sender : NULL };

	sink->noise(&noise);
}

static __always_inline void report_piece(const struct latmon_interrupted *state,
					 const struct latmon_piece *piece)
{
	if (unlikely(READ_ONCE(state->wish.noise)))
		report_noise(state, piece);
}

static __always_inline void end_open(struct latmon_interrupted *state)
{
	if (state->open.count)
		sink->end(&state->open);
	latmon_interruption_clear(&state->open);
}

/* The longest stands for all as an interruption. */
static noinline void take_nmis(struct latmon_interrupted *state)
{
	struct latmon_nmis *nmis = &state->nmis;
	struct latmon_noise noise = {
		.piece = { .name = LATMON_NAME_NMI, .type = LATMON_CAUSE_IRQ },
		.count = READ_ONCE(nmis->count) - nmis->taken_count,
	};
	const u64 end_ns = READ_ONCE(nmis->longest_end_ns);
	struct latmon_piece piece;

	noise.max_ns = xchg(&nmis->longest_ns, 0);
	noise.piece.ns = READ_ONCE(nmis->sum_ns) - nmis->taken_sum_ns;
	nmis->taken_count += noise.count;
	nmis->taken_sum_ns += noise.piece.ns;
	if (READ_ONCE(state->wish.noise))
		sink->noise(&noise);
	if (!noise.max_ns)
		return;
	latmon_handler_enter(&state->open, LATMON_CAUSE_IRQ, LATMON_NAME_NMI,
			     end_ns - noise.max_ns);
	latmon_handler_exit(&state->open, end_ns, &piece);
	end_open(state);
}

void latmon_interrupted_flush(void)
{
	struct latmon_interrupted *state = this_cpu_ptr(&latmon_interrupted);

	this_cpu_write(latmon_cpus.interrupted, false);
	end_open(state);
	if (unlikely(READ_ONCE(state->nmis.count) != state->nmis.taken_count))
		take_nmis(state);
}

/* The probe of its own interrupt does the work. */
static void flush_from_ipi(void *data)
{
}

void latmon_interruptions_settle(unsigned int cpu)
{
	const struct latmon_interrupted *state = per_cpu_ptr(&latmon_interrupted, cpu);
	const u64 start_ns = READ_ONCE(state->open.start_ns);

	if (READ_ONCE(state->nmis.count) != READ_ONCE(state->nmis.taken_count) ||
	    (start_ns && READ_ONCE(state->open.end_ns) >= start_ns + LATMON_MIN_STAY_NS))
		smp_call_function_single(cpu, flush_from_ipi, NULL, true);
}

static void take_sender(struct latmon_interrupted *state)
{
	/* Pairs with the release in post_sender(). */
	if (atomic_read_acquire(&state->mailbox) != MAILBOX_FULL)
		return;
	state->sender = state->posted;
	state->has_sender = state->sender.tid;
	atomic_set_release(&state->mailbox, MAILBOX_EMPTY);
}

void latmon_interrupted_enter(u32 type, u32 name, bool nested, bool ipi, u64 now)
{
	struct latmon_interrupted *state = this_cpu_ptr(&latmon_interrupted);
	struct latmon_interruption *open = &state->open;

	state->has_sender = false;
	if (ipi) {
		take_sender(state);
		state->shootdowns = latmon_tlb_shootdowns();
	}
	/* The probes were gone before the handler that it was in had ended. */
	if (!nested && open->depth)
		latmon_interruption_clear(open);
	/* Those that were pending have been left to ksoftirqd, unless this comes at once. */
	if (type == LATMON_CAUSE_IRQ && state->softirqs && !open->depth)
		state->until_ns = open->end_ns + MAX_GAP_NS;
	if (!open->depth && now > state->until_ns && this_cpu_read(latmon_cpus.interrupted))
		latmon_interrupted_flush();
	/* Softirqs that a kernel thread runs by itself are its work. */
	if (!open->start_ns && (!measures_current(state) ||
				(type == LATMON_CAUSE_SOFTIRQ && current->flags & PF_KTHREAD)))
		return;
	this_cpu_write(latmon_cpus.interrupted, true);
	latmon_handler_enter(open, type, name, now);
}

/* The kernel takes all that are pending at once, and runs them in order before it looks again. */
static bool softirq_follows(struct latmon_interrupted *state, const struct latmon_piece *last)
{
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		return false;
	if (last->type == LATMON_CAUSE_SOFTIRQ)
		state->softirqs &= ~GENMASK(last->name - LATMON_NAME_SOFTIRQ, 0);
	else
		state->softirqs = 0;
	if (!state->softirqs && (last->type == LATMON_CAUSE_SOFTIRQ || !softirq_count()))
		state->softirqs = local_softirq_pending();
	return state->softirqs;
}

/*
 * Within an IPI. A shootdown gets the same name whether or not the kernel shows its function. The
 * tracepoint for it would also cost each switch of address spaces.
 */
static void notice_shootdown(struct latmon_interrupted *state)
{
	struct latmon_handler *handler = latmon_handler_of(&state->open);

	if (state->shootdowns == latmon_tlb_shootdowns() || !handler)
		return;
	state->shootdowns = latmon_tlb_shootdowns();
	handler->callback = NULL;
	if (!handler->longest.callback)
		handler->longest.name = LATMON_NAME_TLB_SHOOTDOWN;
}

bool latmon_interrupted_exit(u32 type, u64 now)
{
	struct latmon_interrupted *state = this_cpu_ptr(&latmon_interrupted);
	struct latmon_interruption *open = &state->open;
	const struct latmon_handler *handler = latmon_handler_of(open);

	if (handler && handler->longest.type != type)
		return false;
	if (handler && (handler->longest.name == LATMON_NAME_CALL_FUNCTION ||
			handler->longest.name == LATMON_NAME_CALL_FUNCTION_SINGLE))
		notice_shootdown(state);
	if (!latmon_handler_exit(open, now, &state->ended))
		return false;
	report_piece(state, &state->ended);
	state->has_sender = false;
	if (open->depth)
		return false;
	state->until_ns = now + LATMON_MIN_STAY_NS;
	if (softirq_follows(state, &state->ended))
		return false;
	if (open->end_ns - open->start_ns >= READ_ONCE(state->wish.threshold_ns) &&
	    open->rounds < STORM_ROUNDS)
		return true;
	state->until_ns = now + MAX_GAP_NS;
	return false;
}

void latmon_interrupted_callback_enter(const void *callback, const void *key)
{
	unsigned long flags;

	local_irq_save(flags);
	latmon_callback_enter(&this_cpu_ptr(&latmon_interrupted)->open, callback, key,
			      latmon_now());
	local_irq_restore(flags);
}

void latmon_interrupted_callback_exit(const void *key)
{
	struct latmon_interrupted *state;
	unsigned long flags;

	local_irq_save(flags);
	state = this_cpu_ptr(&latmon_interrupted);
	if (latmon_callback_exit(&state->open, key, latmon_now(), &state->ended))
		report_piece(state, &state->ended);
	local_irq_restore(flags);
}

/* After each handler of an NMI. One within an interrupt is part of that one's time. */
void latmon_interrupted_nmi(u64 ns)
{
	struct latmon_interrupted *state = this_cpu_ptr(&latmon_interrupted);
	struct latmon_nmis *nmis = &state->nmis;
	const u64 now = latmon_now();

	if (!measures_current(state))
		return;
	if (now - ns > nmis->end_ns + MAX_GAP_NS) {
		WRITE_ONCE(nmis->count, nmis->count + 1);
		nmis->ns = 0;
	}
	nmis->end_ns = now;
	this_cpu_write(latmon_cpus.interrupted, true);
	if (state->open.depth)
		return;
	nmis->ns += ns;
	WRITE_ONCE(nmis->sum_ns, nmis->sum_ns + ns);
	if (nmis->ns > nmis->longest_ns) {
		WRITE_ONCE(nmis->longest_ns, nmis->ns);
		WRITE_ONCE(nmis->longest_end_ns, now);
	}
}

static void probe_timer_entry(void *data, struct timer_list *timer, unsigned long base)
{
	if (latmon_in_interruption())
		latmon_interrupted_callback_enter(timer->function, timer);
}

static void probe_timer_exit(void *data, struct timer_list *timer)
{
	if (latmon_in_interruption())
		latmon_interrupted_callback_exit(timer);
}

#ifdef LATMON_HAVE_IPI_FUNCTIONS
static void probe_function_entry(void *data, smp_call_func_t function, call_single_data_t *csd)
{
	if (!latmon_in_interruption() || !in_hardirq())
		return;
	__this_cpu_write(latmon_interrupted.shootdowns, latmon_tlb_shootdowns());
	latmon_interrupted_callback_enter(function, function);
}

static void probe_function_exit(void *data, smp_call_func_t function, call_single_data_t *csd)
{
	if (!latmon_in_interruption() || !in_hardirq())
		return;
	notice_shootdown(this_cpu_ptr(&latmon_interrupted));
	latmon_interrupted_callback_exit(function);
}
#endif

/* Those of hrtimers are in timers.c. */
const struct latmon_probe latmon_interruption_probes[] = {
	{ LATMON_PROBE(timer_expire_exit, probe_timer_exit) },
	{ LATMON_PROBE(timer_expire_entry, probe_timer_entry) },
#ifdef LATMON_HAVE_IPI_FUNCTIONS
	{ LATMON_PROBE(csd_function_exit, probe_function_exit) },
	{ LATMON_PROBE(csd_function_entry, probe_function_entry) },
#endif
	{},
};

#ifdef LATMON_HAVE_IPI_SENDERS
/* IPIs that are sent before the first has come are one, and its sender is the first. */
static void post_sender(unsigned int cpu)
{
	struct latmon_interrupted *state = per_cpu_ptr(&latmon_interrupted, cpu);

	if (atomic_cmpxchg(&state->mailbox, MAILBOX_EMPTY, MAILBOX_WRITING) != MAILBOX_EMPTY)
		return;
	latmon_identity_capture(&state->posted, current);
	if (!in_task())
		state->posted.tid = 0;
	/* Pairs with the acquire in take_sender(). */
	atomic_set_release(&state->mailbox, MAILBOX_FULL);
}

/* IPIs are sent with preemption off. */
static void probe_send(void *data, const unsigned int cpu, unsigned long site, void *callback)
{
	if (cpumask_test_cpu(cpu, &noisy_cpus))
		post_sender(cpu);
}

static void probe_send_many(void *data, const struct cpumask *cpus, unsigned long site,
			    void *callback)
{
	unsigned int cpu;

	for_each_cpu_and(cpu, cpus, &noisy_cpus)
		post_sender(cpu);
}
#endif

const struct latmon_probe latmon_sender_probes[] = {
#ifdef LATMON_HAVE_IPI_SENDERS
	{ LATMON_PROBE(ipi_send_cpu, probe_send) },
	{ LATMON_PROBE(ipi_send_cpumask, probe_send_many) },
#endif
	{},
};
