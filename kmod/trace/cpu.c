// SPDX-License-Identifier: GPL-2.0
#include <linux/cpumask.h>

#include "trace/cpu.h"

DEFINE_PER_CPU_ALIGNED(struct latmon_cpu, latmon_cpus);

/* Waits for latmon_read_unlock() on @cpu, if that is due. It takes no longer than one probe. */
void latmon_synchronize_cpu(unsigned int cpu)
{
	unsigned int *read_seq = &per_cpu(latmon_cpus, cpu).read_seq;
	unsigned int seen;

	/* Either it sees our unlinking, or we see it inside. Pairs with latmon_read_lock(). */
	smp_mb();
	/* Pairs with the release in latmon_read_unlock(). */
	seen = smp_load_acquire(read_seq);
	if (seen & 1)
		smp_cond_load_acquire(read_seq, VAL != seen);
}

u64 latmon_total_untracked(void)
{
	unsigned int cpu;
	u64 total = 0;

	for_each_possible_cpu(cpu)
		total += READ_ONCE(per_cpu(latmon_cpus, cpu).untracked);
	return total;
}
