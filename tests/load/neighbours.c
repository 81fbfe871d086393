// SPDX-License-Identifier: GPL-2.0
/* Many short delays, which two neighbours in cgroups of their own cause three to one. */
#include "load.h"

#define NEIGHBOUR_PRIO 80
#define REST_NS	       (100 * US) /* for the victim to fall asleep */

struct neighbour {
	struct baton turn, victim;
	int64_t work_ns;
	_Atomic int64_t woken_ns;
};

static void act_neighbour(const void *script)
{
	struct neighbour *neighbour = *(struct neighbour *const *)script;

	for (;;) {
		await_baton(&neighbour->turn);
		sleep_for(REST_NS);
		neighbour->woken_ns = now_ns();
		pass_baton(&neighbour->victim);
		spin_until(neighbour->woken_ns + neighbour->work_ns);
	}
}

static int64_t wait_behind(struct neighbour *neighbour)
{
	pass_baton(&neighbour->turn);
	await_baton(&neighbour->victim);
	return now_ns() - neighbour->woken_ns;
}

void scene_neighbours(const struct settings *settings)
{
	const struct role big_role = { "big", settings->role.cpu, NEIGHBOUR_PRIO, "big" };
	const struct role small_role = { "small", settings->role.cpu, NEIGHBOUR_PRIO, "small" };
	struct neighbour *big = shared_memory(2 * sizeof(*big)), *small = big + 1;
	const pid_t big_pid = start_actor(&big_role, act_neighbour, &big);
	const pid_t small_pid = start_actor(&small_role, act_neighbour, &small);
	int64_t big_ns = 0, small_ns = 0;

	big->work_ns = settings->time_ns;
	small->work_ns = settings->time_ns / 3;
	for (long i = 0; i < settings->count; i++) {
		big_ns += wait_behind(big);
		small_ns += wait_behind(small);
	}
	report("big_ns", big_ns);
	report("small_ns", small_ns);
	stop_actor(big_pid);
	stop_actor(small_pid);
}
