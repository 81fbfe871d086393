// SPDX-License-Identifier: GPL-2.0
#include "loop.h"
#include "wait.h"

#define QUICK_CYCLES 2
/* A loop that is left after fewer cycles than this was a part of the start-up. */
#define STARTUP_CYCLES 64
#define MAX_VOTES      16

struct latmon_call *latmon_loop_find(struct latmon_loop_finder *finder,
				     const struct latmon_call_id *id)
{
	struct latmon_call *call;

	for (call = finder->calls; call < finder->calls + LATMON_CALLS; call++)
		if (call->id.nr == id->nr && call->id.object == id->object && call->first_ns)
			return call;
	return NULL;
}

static bool is_timer(const struct latmon_call *call)
{
	return call->id.flags & LATMON_CALL_TIMER;
}

static bool is_pause(const struct latmon_call *call)
{
	return call->id.flags & LATMON_CALL_SLEEP && !is_timer(call);
}

/* An event loop is not the helper of a sleep that blocks it, even if that has a fixed time. */
static bool outranks(const struct latmon_call *call, const struct latmon_call *other,
		     unsigned int margin)
{
	if (is_timer(call) != is_timer(other) &&
	    !((call->id.flags | other->id.flags) & LATMON_CALL_QUICK))
		return is_timer(call);
	return call->slept_ns > margin * other->slept_ns;
}

/* A call that only the cycle from @begin_ns has made is an accident of that cycle, and no rival. */
static bool has_rival(const struct latmon_loop_finder *finder, const struct latmon_call *call,
		      u64 begin_ns, u64 now)
{
	const unsigned int margin = call == finder->chosen ? 2 : 1;
	const struct latmon_call *other;

	for (other = finder->calls; other < finder->calls + LATMON_CALLS; other++)
		if (other->cycles && other != call && other->first_ns < begin_ns &&
		    other->entered_ns >= call->first_ns &&
		    now <= other->entered_ns + 2 * other->interval_ns &&
		    outranks(other, call, margin))
			return true;
	return false;
}

/*
 * Whether the thread has gone from @chosen's loop to that of @call. It may instead be stuck in one
 * cycle, in a wait that it keeps retrying, and that must remain a miss.
 */
static bool has_moved_on(const struct latmon_call *chosen, const struct latmon_call *call)
{
	if (call->cycles < LATMON_KEPT_CYCLES ||
	    call->done[call->cycles % LATMON_KEPT_CYCLES].end_ns < chosen->entered_ns)
		return false;
	if (is_timer(call) != is_timer(chosen))
		return is_timer(call);
	if (call->recurred_ns < chosen->entered_ns)
		return !is_pause(call) && outranks(call, chosen, 2);
	if (is_pause(call))
		return chosen->cycles < 2 * LATMON_KEPT_CYCLES;
	return chosen->cycles < STARTUP_CYCLES || is_pause(chosen) || outranks(call, chosen, 2);
}

static void choose(struct latmon_loop_finder *finder, struct latmon_call *call, u64 begin_ns,
		   u64 now)
{
	const bool quick = call->id.flags & (LATMON_CALL_QUICK | LATMON_CALL_TIMER);

	if (finder->chosen && finder->chosen != call) {
		if (has_moved_on(finder->chosen, call))
			finder->chosen = call;
	} else if (call->cycles >= (quick ? QUICK_CYCLES : LATMON_KEPT_CYCLES)) {
		finder->chosen = has_rival(finder, call, begin_ns, now) ? NULL : call;
	}
}

void latmon_loop_enter(struct latmon_loop_finder *finder, struct latmon_call *call, u32 link,
		       u64 now)
{
	struct latmon_stage *stage = &call->done[call->cycles % LATMON_KEPT_CYCLES];

	if (call->waiting)
		return;
	call->waiting = true;
	call->interval_ns = latmon_elapsed(call->entered_ns, now);
	call->entered_ns = now;
	*stage = call->open;
	stage->end_ns = max(now, stage->begin_ns);
	stage->link = link;
	if (!call->cycles++)
		call->recurred_ns = now;
	choose(finder, call, stage->begin_ns, now);
}

const struct latmon_stage *latmon_loop_next_cycle(struct latmon_loop_finder *finder)
{
	struct latmon_call *call = finder->chosen;

	if (!call || call->counted == call->cycles)
		return NULL;
	if (call->cycles - call->counted > LATMON_KEPT_CYCLES)
		call->counted = call->cycles - LATMON_KEPT_CYCLES;
	return &call->done[call->counted++ % LATMON_KEPT_CYCLES];
}

/* Its sleep, against how long ago that was. A timer's call may be too late to sleep at all. */
static u64 worth(const struct latmon_call *call, u64 now)
{
	const u64 slept_ns = call->slept_ns + (is_timer(call) ? NSEC_PER_SEC : 0);

	return call->first_ns ? 1 + slept_ns / (1 + latmon_elapsed(call->entered_ns, now) / 1024) :
				0;
}

static struct latmon_call *add_call(struct latmon_loop_finder *finder,
				    const struct latmon_visit *visit, u64 now)
{
	struct latmon_call *call, *least = NULL;

	for (call = finder->calls; call < finder->calls + LATMON_CALLS; call++)
		if (call != finder->chosen && (!least || worth(call, now) < worth(least, now)))
			least = call;
	memset(least, 0, offsetof(struct latmon_call, done));
	least->id = visit->id;
	least->first_ns = visit->entered_ns;
	least->entered_ns = visit->entered_ns;
	least->waiting = true;
	return least;
}

struct latmon_call *latmon_loop_return(struct latmon_loop_finder *finder,
				       const struct latmon_visit *visit, u64 now)
{
	struct latmon_call *call = latmon_loop_find(finder, &visit->id);

	if (!call && (visit->woke_ns || visit->asked_ns || visit->rearmed ||
		      visit->id.flags & LATMON_CALL_ALWAYS))
		call = add_call(finder, visit, now);
	if (!call)
		return NULL;
	call->slept_ns += visit->slept_ns;
	if (visit->due_ns || visit->rearmed)
		call->id.flags |= LATMON_CALL_CLOCKED;
	/* Not a timeout, which is a timer of the call's own. */
	if (visit->due_ns && !visit->asked_ns && call->id.flags & LATMON_CALL_ONE_FILE &&
	    (visit->rearmed || visit->timer_ns))
		call->id.flags |= LATMON_CALL_TIMER;
	return call;
}

/* A wait with a timeout that has long passed is a way not to wait, unless the times keep rising. */
static bool has_timed_out(const struct latmon_call *call, const struct latmon_visit *visit,
			  u64 woke_ns)
{
	if (!visit->asked_ns || visit->asked_ns > woke_ns || (visit->woke_ns && !visit->due_ns))
		return false;
	return visit->asked_ns >= visit->entered_ns || call->id.flags & LATMON_CALL_SLEEP ||
	       (call->open.release_ns && visit->asked_ns > call->open.release_ns);
}

/* A cycle that comes back to a thread which has had it, as a reply does, begins anew there. */
static bool takes_handoff(const struct latmon_call *call, const struct latmon_handoff *handoff)
{
	return handoff->release_ns > call->open.release_ns ||
	       (handoff->release_ns && handoff->release_ns == call->open.release_ns &&
		handoff->hops <= call->hops);
}

u32 latmon_loop_stage(struct latmon_stage *stage, const struct latmon_call *call,
		      const struct latmon_visit *visit, u64 since_ns, u64 now)
{
	const u64 woke_ns = visit->woke_ns ?: now;
	u64 release_ns = visit->due_ns ?: woke_ns, begin_ns = 0;

	if (takes_handoff(call, &visit->handoff)) {
		*stage = (struct latmon_stage){ .release_ns = visit->handoff.release_ns,
						.begin_ns = max(woke_ns, visit->handoff.release_ns),
						.upstream = visit->handoff.link };
		return visit->handoff.hops;
	}
	if (has_timed_out(call, visit, woke_ns)) {
		release_ns = visit->asked_ns;
		/* The wall clock may have been set back since. */
		if (release_ns >= visit->entered_ns && visit->due_ns > release_ns + visit->slack_ns)
			release_ns = visit->due_ns - visit->slack_ns;
		begin_ns = min(release_ns + visit->slack_ns, woke_ns);
	} else if (!visit->woke_ns && visit->timer_ns && call->id.flags & LATMON_CALL_CLOCKED) {
		release_ns = min(visit->timer_ns, now);
	}
	release_ns = max(release_ns, since_ns);
	*stage =
		(struct latmon_stage){ .release_ns = release_ns,
				       .begin_ns = max(max(begin_ns, release_ns), call->entered_ns),
				       .overrun_ns = latmon_elapsed(release_ns, call->entered_ns) };
	return 0;
}

void latmon_loop_release(struct latmon_call *call, const struct latmon_visit *visit, u64 since_ns,
			 u64 now)
{
	call->hops = latmon_loop_stage(&call->open, call, visit, since_ns, now);
	call->waiting = false;
}

/* The mean of the intervals that are alike, so that a period which is skipped does not move it. */
bool latmon_cadence_add(struct latmon_cadence *cadence, u64 release_ns)
{
	const u64 ns = latmon_elapsed(cadence->release_ns ?: release_ns, release_ns);
	const u64 usual_ns = latmon_cadence_ns(cadence);
	const bool alike = ns && max(ns, usual_ns) - min(ns, usual_ns) <= usual_ns / 8;

	cadence->release_ns = release_ns;
	if (alike) {
		cadence->votes += cadence->votes < MAX_VOTES;
		if (cadence->count < 1U << 30) {
			cadence->sum_ns += ns;
			cadence->count++;
		}
	} else if (cadence->votes) {
		cadence->votes--;
	} else {
		cadence->sum_ns = ns;
		cadence->count = 1;
	}
	return alike;
}
