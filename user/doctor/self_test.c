// SPDX-License-Identifier: GPL-2.0
/* Causes known waits and stalls on this machine, and judges what latmon made of them. */
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "doctor/doctor.h"
#include "record/record.h"
#include "reports/events/explain.h"
#include "source/module/monitor.h"

#define ROUNDS	     3
#define MAX_ATTEMPTS 20 /* of a trial, since other tasks can disturb a workload */
#define HOG_PRIORITY 2
#define MARGIN_NS    (20 * NS_PER_US)
#define THRESHOLD_NS (100 * NS_PER_US)

#define SETUP_NS      (10 * NS_PER_MS)	/* for the threads to get ready */
#define WARM_UP_NS    (2 * NS_PER_MS)	/* that a victim runs before it is preempted */
#define HOLD_NS	      (10 * NS_PER_MS)	/* the longest that any thread spins past hog_due_ns */
#define LEAST_LEAD_NS (200 * NS_PER_US) /* that the hog runs before the victim's timer */
#define LEADS	      7			/* each twice the last */
#define LEAST_WAIT_NS (200 * NS_PER_US)
#define STEP_NS	      (20 * NS_PER_US) /* a longer turn of the hog's loop was interrupted */

struct workload {
	enum workload_kind kind;
	bool real_time;
	int cpu;
	uint64_t entry_ns;   /* when the victim starts */
	uint64_t hog_due_ns; /* when the hog starts */
	uint64_t due_ns;     /* of the victim's timer */
	sem_t wakeup;
	pthread_mutex_t mutex; /* without priority inheritance */
	atomic_bool hog_started, victim_ran;
	/* Each of the rest has one writer, and is read once the threads are joined. */
	int victim_err, hog_err, holder_err;
	long switches; /* of the victim, around its wait */
	bool slept;    /* one of them was voluntary */
	uint64_t ready_ns, hog_start_ns;
	uint64_t hold_ns; /* from when the hog counts */
	struct reference reference;
};

static void sleep_until(uint64_t ns)
{
	const struct timespec time = ns_to_timespec(ns);

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL) == EINTR)
		continue;
}

static int set_up_thread(const struct workload *load, const char *name, int fair_policy,
			 int priority)
{
	const struct sched_param param = { .sched_priority = load->real_time ? priority : 0 };
	cpu_set_t cpus[CPUSET_LIMIT / CPU_SETSIZE] = {};

	CPU_SET_S(load->cpu, sizeof(cpus), cpus);
	prctl(PR_SET_NAME, name);
	prctl(PR_SET_TIMERSLACK, 1UL);
	if (sched_setaffinity(0, sizeof(cpus), cpus) ||
	    sched_setscheduler(0, load->real_time ? SCHED_FIFO : fair_policy, &param))
		return -errno;
	return 0;
}

/* Leaves the last readings that are certain to have come before the hog. */
static void run_until_preempted(struct workload *load, struct rusage *before)
{
	while (load->ready_ns < load->hog_due_ns + HOLD_NS) {
		struct rusage usage;
		uint64_t now;

		getrusage(RUSAGE_THREAD, &usage);
		now = monotonic_ns();
		if (load->hog_started)
			return;
		*before = usage;
		load->ready_ns = now;
	}
}

static void suffer_delay(struct workload *load)
{
	struct rusage before, after;

	getrusage(RUSAGE_THREAD, &before);
	load->ready_ns = monotonic_ns();
	if (load->kind == WORKLOAD_WAKEUP)
		sem_wait(&load->wakeup);
	else if (load->kind == WORKLOAD_TIMER)
		sleep_until(load->due_ns);
	else if (load->kind == WORKLOAD_INVERSION)
		pthread_mutex_lock(&load->mutex);
	else
		run_until_preempted(load, &before);
	load->victim_ran = true;
	load->reference.end_ns = monotonic_ns();
	getrusage(RUSAGE_THREAD, &after);
	load->slept = after.ru_nvcsw != before.ru_nvcsw;
	load->switches = after.ru_nvcsw + after.ru_nivcsw - before.ru_nvcsw - before.ru_nivcsw;
	if (load->kind == WORKLOAD_INVERSION)
		pthread_mutex_unlock(&load->mutex);
}

/* A batch task does not preempt when it wakes, so even an ordinary hog keeps it waiting. */
static void *victim_thread(void *context)
{
	struct workload *load = context;
	const bool inverted = load->kind == WORKLOAD_INVERSION;

	load->reference.victim = gettid();
	load->victim_err = set_up_thread(load, "latmon-victim", SCHED_BATCH,
					 inverted ? HOG_PRIORITY + 1 : HOG_PRIORITY - 1);
	if (load->victim_err)
		return NULL;
	sleep_until(load->entry_ns);
	/*
	 * With PREEMPT_RT a thread runs the victim's timer, and displaces the hog to do so. Before
	 * Linux 6.6 the CPU then goes to whichever has run less, which has to be the hog.
	 */
	while (load->kind == WORKLOAD_TIMER && monotonic_ns() < load->entry_ns + WARM_UP_NS / 2)
		continue;
	while (inverted && sem_wait(&load->wakeup))
		continue;
	suffer_delay(load);
	return NULL;
}

/* It has nothing left to do once the hog has started, but gets no CPU to unlock on. */
static void *holder_thread(void *context)
{
	struct workload *load = context;

	load->reference.holder = gettid();
	load->holder_err = set_up_thread(load, "latmon-holder", SCHED_OTHER, HOG_PRIORITY - 1);
	if (load->holder_err)
		return NULL;
	sleep_until(load->entry_ns);
	pthread_mutex_lock(&load->mutex);
	while (!load->hog_started && monotonic_ns() < load->hog_due_ns + HOLD_NS)
		continue;
	pthread_mutex_unlock(&load->mutex);
	return NULL;
}

/* A reading counts only if the victim has not run by the check that follows it. */
static void hold_cpu(struct workload *load, uint64_t from_ns)
{
	struct reference *reference = &load->reference;

	while (reference->least_ns < HOLD_NS) {
		const uint64_t now = monotonic_ns();
		const uint64_t waited = now > from_ns ? now - from_ns : 0;

		if (load->victim_ran)
			return;
		if (waited - reference->least_ns < STEP_NS)
			reference->hog_ran_ns += waited - reference->least_ns;
		reference->least_ns = waited;
	}
}

static void *hog_thread(void *context)
{
	struct workload *load = context;

	load->reference.hog = gettid();
	load->hog_err = set_up_thread(load, "latmon-hog", SCHED_OTHER, HOG_PRIORITY);
	if (!load->hog_err)
		sleep_until(load->hog_due_ns);
	load->hog_started = true;
	load->hog_start_ns = monotonic_ns();
	sem_post(&load->wakeup);
	load->hold_ns = load->kind == WORKLOAD_TIMER ? load->due_ns : monotonic_ns();
	if (!load->hog_err)
		hold_cpu(load, load->hold_ns);
	return NULL;
}

static void finish_reference(const struct workload *load, struct reference *reference)
{
	const uint64_t begins[] = {
		[WORKLOAD_WAKEUP] = load->hog_start_ns,
		[WORKLOAD_TIMER] = load->due_ns,
		[WORKLOAD_PREEMPTED] = load->ready_ns,
		[WORKLOAD_INVERSION] = load->ready_ns,
	};
	/* The victim of an inversion goes for the mutex when the hog wakes it. */
	const uint64_t hog_ns =
		load->kind == WORKLOAD_INVERSION ? load->hold_ns : load->hog_start_ns;
	/* They share a CPU, so a timer was armed by the time that the hog started. */
	const bool in_order = load->ready_ns < hog_ns &&
			      (load->kind != WORKLOAD_TIMER || load->hog_start_ns < load->due_ns);

	*reference = load->reference;
	reference->begin_ns = begins[load->kind];
	reference->disturbed = load->switches > 1;
	reference->valid = in_order && load->switches &&
			   load->slept == (load->kind != WORKLOAD_PREEMPTED) &&
			   reference->least_ns >= LEAST_WAIT_NS;
}

/* The hog goes first: like the holder it ends by itself, whereas the victim may need it to. */
static int run_threads(struct workload *load)
{
	void *(*const parts[])(void *) = { hog_thread, victim_thread, holder_thread };
	const size_t wanted = ARRAY_SIZE(parts) - (load->kind != WORKLOAD_INVERSION);
	pthread_t threads[ARRAY_SIZE(parts)];
	size_t count = 0;
	int err = 0;

	while (!err && count < wanted) {
		err = pthread_create(&threads[count], NULL, parts[count], load);
		count += !err;
	}
	while (count)
		pthread_join(threads[--count], NULL);
	return -err ?: load->hog_err ?: load->victim_err ?: load->holder_err;
}

int workload_run(enum workload_kind kind, bool real_time, unsigned int attempt,
		 struct reference *reference)
{
	/* Late timers need a long lead to keep their order; a short time slice needs a short one. */
	const uint64_t lead_ns = LEAST_LEAD_NS << attempt % LEADS;
	struct workload load = { .kind = kind, .real_time = real_time, .cpu = sched_getcpu() };
	int err;

	if (load.cpu < 0)
		return -errno;
	load.entry_ns = monotonic_ns() + SETUP_NS;
	load.hog_due_ns = load.entry_ns + WARM_UP_NS + lead_ns;
	load.due_ns = load.hog_due_ns + lead_ns;
	sem_init(&load.wakeup, 0, 0);
	pthread_mutex_init(&load.mutex, NULL);
	err = run_threads(&load);
	pthread_mutex_destroy(&load.mutex);
	sem_destroy(&load.wakeup);
	finish_reference(&load, reference);
	return err;
}

struct search {
	const struct reference *reference;
	const struct names *names;
	struct measurement measured;
};

static void read_causes(struct search *search, const struct latmon_wait *wait)
{
	struct measurement *measured = &search->measured;
	const struct latmon_cause *largest;

	if (!wait->cause_count)
		return;
	largest = record_cause(wait, 0);
	explain_cause(measured->main_cause, sizeof(measured->main_cause), largest,
		      record_is_estimated(&wait->header), search->names);
	measured->main_ns = largest->ns;
	for (unsigned int i = 0; i < wait->cause_count; i++) {
		const struct latmon_cause *cause = record_cause(wait, i);

		if (cause_has_task(cause->type) && cause->task.tid == search->reference->hog)
			measured->hog_ns += cause->ns;
		else if (cause->type == LATMON_CAUSE_OTHER ||
			 cause->type == LATMON_CAUSE_IRQS_OFF || cause->type == LATMON_CAUSE_STOLEN)
			measured->covering_ns += cause->ns;
	}
}

static int match_wait(void *context, const struct latmon_record *record)
{
	const struct latmon_wait *wait = record_as_delay(record);
	const struct latmon_stall *stall = record_as_stall(record);
	struct search *search = context;
	const uint64_t time_ns = record_time(record) + time_namespace_offset_ns();

	if (!wait || wait->task.tid != search->reference->victim ||
	    time_ns <= search->reference->begin_ns || time_ns > search->reference->end_ns)
		return 0;
	/* The end of a stall is a wait too. */
	if (!stall != !search->reference->holder)
		return 0;
	if (stall && stall->holder_count)
		search->measured.holder = *stall_holder(stall, 0);
	search->measured.waits++;
	search->measured.delay_ns += record_delay(record);
	read_causes(search, wait);
	return 0;
}

const char *self_test_compare(const struct reference *reference, const struct measurement *measured)
{
	if (measured->waits != 1)
		return measured->waits ? "latmon saw several waits" : "latmon missed the wait";
	if (measured->delay_ns > reference->end_ns - reference->begin_ns + MARGIN_NS)
		return "latmon measured more than the victim's clock allows";
	if (measured->delay_ns + MARGIN_NS < reference->least_ns)
		return "latmon measured less than the hog's clock allows";
	if (measured->holder.tid != reference->holder)
		return "latmon did not name the holder";
	/* The hog cannot see short interrupts, which latmon rightly takes out of its share. */
	if (measured->hog_ns + measured->covering_ns < reference->hog_ran_ns / 2)
		return "latmon did not blame the hog";
	return NULL;
}

static uint64_t uncertainty(const struct reference *reference)
{
	return reference->end_ns - reference->begin_ns - reference->least_ns;
}

static void count_round(struct trial *trial, const struct reference *reference,
			const struct measurement *measured)
{
	const char *disagreement = self_test_compare(reference, measured);

	/*
	 * On one CPU the module's thread can preempt the victim at once, to explain its wait. The
	 * bounds then still confirm a measurement, but cannot refute one.
	 */
	if (reference->disturbed && (disagreement || uncertainty(reference) >= THRESHOLD_NS))
		return;
	trial->disagreement = disagreement;
	if (!trial->rounds++ || trial->disagreement ||
	    uncertainty(reference) < uncertainty(&trial->reference)) {
		trial->reference = *reference;
		trial->measured = *measured;
	}
}

static int run_attempt(struct monitor *monitor, struct trial *trial, enum workload_kind kind,
		       unsigned int attempt, struct error *error)
{
	struct reference reference;
	struct search search = { .reference = &reference, .names = monitor_names(monitor) };
	int err = workload_run(kind, trial->real_time, attempt, &reference);

	if (err == -EPERM) {
		if (kind == WORKLOAD_INVERSION)
			trial->skipped = "needs CAP_SYS_NICE or 'ulimit -r 3'";
		else if (trial->real_time)
			trial->skipped = "needs CAP_SYS_NICE or 'ulimit -r 2'";
		else
			trial->skipped = "this process may not schedule its threads";
		return 0;
	}
	if (err)
		return error_set(error, -err, "cannot run the self-test's threads: %m");
	err = monitor_drain_all(monitor, match_wait, &search, error);
	if (!err && reference.valid)
		count_round(trial, &reference, &search.measured);
	return err;
}

static int run_trial(struct monitor *monitor, struct trial *trial, enum workload_kind kind,
		     struct error *error)
{
	for (unsigned int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
		int err = run_attempt(monitor, trial, kind, attempt, error);

		if (err || trial->skipped || trial->disagreement || trial->rounds == ROUNDS)
			return err;
	}
	if (!trial->rounds)
		trial->skipped = "the machine was too busy to stage it";
	return 0;
}

/* Without a sampler, so that no other CPU is interrupted. */
static int start_monitor(struct monitor *monitor, struct error *error)
{
	const struct filter_rule self = { .type = LATMON_RULE_PROCESS, .id = getpid() };
	struct settings settings;
	int err;

	settings_init(&settings);
	settings.config.period_ns = 0;
	settings.config.threshold_ns[LATMON_KIND_WAKEUP] = THRESHOLD_NS;
	settings.config.threshold_ns[LATMON_KIND_PREEMPTED] = THRESHOLD_NS;
	LATMON_THRESHOLD(&settings.config, LATMON_KIND_STALL) = THRESHOLD_NS;
	err = settings_add_rule(&settings, self, error);
	err = err ?: monitor_configure(monitor, &settings, error);
	return err ?: monitor_start(monitor, error);
}

int self_test_run(struct trial trials[TRIALS], struct error *error)
{
	static const char *const names[] = {
		[WORKLOAD_WAKEUP] = "wakeup",
		[WORKLOAD_TIMER] = "timer",
		[WORKLOAD_PREEMPTED] = "preempted",
		[WORKLOAD_INVERSION] = "inversion",
	};
	struct monitor *monitor;
	int err = monitor_open(&monitor, error);

	if (err)
		return err;
	err = start_monitor(monitor, error);
	/* Only real-time priorities make an inversion, so ordinary tasks stop short of that. */
	for (size_t i = 0; !err && i < TRIALS; i++) {
		const bool real_time = i >= WORKLOAD_INVERSION;
		const enum workload_kind kind = real_time ? i - WORKLOAD_INVERSION : i;

		trials[i] = (struct trial){ .name = names[kind], .real_time = real_time };
		err = run_trial(monitor, &trials[i], kind, error);
	}
	monitor_close(monitor);
	return err;
}
