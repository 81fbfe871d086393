// SPDX-License-Identifier: GPL-2.0
/* Tasks that never sleep, and what interrupts them. */
#include <err.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include "load.h"

static void arm_slow_timer(const void *settings)
{
	request_stall(settings, 0);
	pause();
}

void scene_interrupted(const struct settings *settings)
{
	const struct role role = { "staller", settings->role.cpu, 1, NULL };
	struct settings stall = *settings, spin = *settings;
	pid_t staller;

	stall.kind = "timer";
	spin.time_ns += 30 * MS;
	staller = start_actor(&role, arm_slow_timer, &stall);
	sleep_for(SETTLE_NS);
	/* It now waits out the spinner, which must not look like a real-time task's delay. */
	if (sched_setscheduler(staller, SCHED_OTHER, &(struct sched_param){}))
		err(1, "setting SCHED_OTHER");
	scene_spinner(&spin);
	stop_actor(staller);
}

/* Writes a line whenever it is ready, and then waits for a byte of input. */
static void *unmap_pages(void *script)
{
	const struct settings *settings = script;
	char byte;

	assume_role(&(struct role){ "sibling", settings->peer_cpu, 10, NULL });
	while (write(STDOUT_FILENO, "\n", 1) == 1 && read(STDIN_FILENO, &byte, 1) == 1) {
		for (long i = 0; i < settings->count; i++) {
			void *page = mmap(NULL, 1, PROT_READ | PROT_WRITE,
					  MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

			if (page == MAP_FAILED || munmap(page, 1))
				err(1, "unmapping a page");
			sleep_for(settings->period_ns);
		}
	}
	return NULL;
}

void scene_poller(const struct settings *settings)
{
	start_small_thread(unmap_pages, settings);
	sleep_for(5 * SETTLE_NS);
	scene_hog(settings);
}
