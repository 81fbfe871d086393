/* SPDX-License-Identifier: GPL-2.0 */
/* What one monitor does with a wait that has ended: its histograms, its rows and its threshold. */
#ifndef _LATMON_COUNT_H
#define _LATMON_COUNT_H

#include "core/hist.h"
#include "filter.h"
#include "outlier.h"
#include "rows.h"
#include "watch.h"

static __always_inline void latmon_bank_add(struct latmon_bank *bank, enum latmon_series series,
					    u64 ns)
{
	latmon_hist_add(&bank->stats.hist[series], latmon_bucket(ns), ns);
}

/* Inside the gate. A wait in LATMON_SERIES_TIMER_DELAY also counts as a wakeup. */
static __always_inline void latmon_count_wait(struct latmon_watch *watch, struct latmon_slot *slot,
					      struct task_struct *task, enum latmon_series series,
					      u64 start_ns, u64 now)
{
	const enum latmon_kind kind = (enum latmon_kind)latmon_wait_series(series);
	u64 wait_ns = now, delay_ns;
	struct latmon_bank *bank;

	if (unlikely(start_ns < watch->since_ns))
		return;
	if (unlikely(watch->filter) && !latmon_filter_matches(watch->filter, task, slot))
		return;

	/* Or the buckets are worked out before the caller's loop over watches, and spilled. */
	asm("" : "+r"(wait_ns) : "r"(watch));
	wait_ns -= start_ns;
	delay_ns = wait_ns;
	bank = READ_ONCE(watch->bank);
	latmon_bank_add(bank, latmon_wait_series(series), wait_ns);
	if (series == LATMON_SERIES_TIMER_DELAY) {
		delay_ns += latmon_wait_timer_late(slot);
		latmon_bank_add(bank, series, delay_ns);
		if (bank->microseconds)
			latmon_microseconds_add(bank->microseconds, delay_ns);
	}
	if (bank->rows)
		latmon_rows_add(bank->rows, &slot->row[watch->monitor_index], task, series, wait_ns,
				delay_ns);
	if (unlikely(delay_ns >= READ_ONCE(watch->threshold_ns[kind])))
		latmon_outlier_wait(watch, bank, slot, task, start_ns, now);
}

#endif /* _LATMON_COUNT_H */
