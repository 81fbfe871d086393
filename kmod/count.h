/* SPDX-License-Identifier: GPL-2.0 */
/* What one monitor does with a wait that has ended: its histograms, its rows and its threshold. */
#ifndef _LATMON_COUNT_H
#define _LATMON_COUNT_H

#include "core/hist.h"
#include "filter.h"
#include "outlier.h"
#include "rows.h"
#include "watch.h"

/* As OPTIMIZER_HIDE_VAR(), and the compiler must also take @var to change whenever @on does. */
#define latmon_pretend_dependent(var, on) asm("" : "+r"(var) : "r"(on))

static __always_inline void latmon_bank_add(struct latmon_bank *bank, enum latmon_series series,
					    struct latmon_value value)
{
	latmon_hist_add(&bank->stats.hist[series], value.bucket, value.ns);
}

/* Inside the gate. A wait in LATMON_SERIES_TIMER_DELAY also counts as a wakeup. */
static __always_inline void latmon_count_wait(struct latmon_watch *watch, struct latmon_slot *slot,
					      struct task_struct *task, enum latmon_series series,
					      u64 start_ns, u64 now)
{
	const enum latmon_kind kind = (enum latmon_kind)latmon_wait_series(series);
	struct latmon_value wait, delay;
	struct latmon_bank *bank;
	u64 end_ns = now;

	if (unlikely(start_ns < watch->since_ns))
		return;
	if (unlikely(watch->filter) && !latmon_filter_matches(watch->filter, task, slot))
		return;

	/* Or the buckets are worked out before the caller's loop over watches, and spilled. */
	latmon_pretend_dependent(end_ns, watch);
	wait = latmon_value_of(end_ns - start_ns);
	delay = wait;
	bank = READ_ONCE(watch->bank);
	latmon_bank_add(bank, latmon_wait_series(series), wait);
	if (series == LATMON_SERIES_TIMER_DELAY) {
		delay = latmon_value_of(wait.ns + latmon_wait_timer_late(slot));
		latmon_bank_add(bank, series, delay);
		if (bank->microseconds)
			latmon_microseconds_add(bank->microseconds, delay.ns);
	}
	if (bank->rows)
		latmon_rows_add(bank->rows, &slot->row[watch->monitor_index], task, series, wait,
				delay);
	if (unlikely(delay.ns >= READ_ONCE(watch->threshold_ns[kind])))
		latmon_outlier_wait(watch, bank, slot, task, start_ns, now);
}

#endif /* _LATMON_COUNT_H */
