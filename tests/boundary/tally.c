// SPDX-License-Identifier: GPL-2.0
/* The errors that the headers promise, and the proof that a run reached everything. */
#include <stdio.h>

#include "fuzz.h"

#define MAX_ERRORS 8

static const struct promise {
	const char *name;
	int errors[MAX_ERRORS]; /* beside ENOMEM, and those for a call that is not well formed */
} promises[CALLS] = {
#define PROMISE(name, ...) [IOCTL(name)] = { #name, { __VA_ARGS__ } }
	PROMISE(GET_INFO),
	PROMISE(GET_CONFIG),
	PROMISE(SET_CONFIG, ERANGE, EDQUOT, EBUSY),
	PROMISE(GET_CPUS, EOVERFLOW),
	PROMISE(SET_CPUS, ENODATA, ERANGE, EDQUOT),
	PROMISE(SET_FILTER, ESRCH, EBADF, EBUSY, ERANGE),
	PROMISE(START, EALREADY, EDQUOT, EOPNOTSUPP),
	PROMISE(STOP, EALREADY),
	PROMISE(SNAPSHOT, ENODATA),
	PROMISE(FETCH, ENODATA),
	PROMISE(GET_SYMBOL, ENOENT),
	PROMISE(SET_TRIGGER, ERANGE, EOPNOTSUPP),
	PROMISE(GET_SPIKE, EOPNOTSUPP),
	PROMISE(FREEZE, ENODATA, EALREADY, EOPNOTSUPP),
	PROMISE(THAW, EALREADY, EOPNOTSUPP),
	PROMISE(FIRE, ENODATA, EOPNOTSUPP),
	PROMISE(KEEP_STACKS, EBUSY),
	PROMISE(GET_STACK, ENOENT),
	[CALL_OPEN] = { "open", { EUSERS } },
	[CALL_READ] = { "read", { EBUSY, EOPNOTSUPP, EDQUOT, EAGAIN, EINTR } },
	[CALL_MAP_RING] = { "mmap of a ring", { ENXIO, EBUSY, EACCES } },
	[CALL_MAP_READER] = { "mmap of a reader", { ENXIO, EBUSY, EACCES } },
	[CALL_GET_DEFAULTS] = { "GET_DEFAULTS", {} },
	[CALL_SET_DEFAULTS] = { "SET_DEFAULTS", {} },
	[CALL_GET_MONITORS] = { "GET_MONITORS", {} },
};

static const char *const sight_names[SIGHTS] = {
#define FLAG(name)   [SAW_FLAG + __builtin_ctz(LATMON_CONFIG_##name)] = "starts with " #name
#define RECORD(name) [SAW_RECORD + LATMON_RECORD_##name] = #name " records"
#define PART(name)   [SAW_PART + LATMON_PART_##name] = "fetches of " #name
	FLAG(NOHZ_FULL),
	FLAG(CAUSES),
	FLAG(ROWS),
	FLAG(SAMPLES),
	FLAG(SWITCHES),
	FLAG(SYSCALLS),
	FLAG(ALERT),
	FLAG(OVERWRITE),
	FLAG(CULPRITS),
	FLAG(SPARE_IDLE),
	FLAG(STOLEN),
	FLAG(STALLS),
	FLAG(STARTUP),
	FLAG(INTERRUPTIONS),
	FLAG(NOISE),
	FLAG(CYCLES),
	FLAG(PIPELINE),
	FLAG(LOOP_CALL),
	FLAG(REQUESTS),
	FLAG(TOTALS),
	RECORD(PAD),
	RECORD(LOST),
	RECORD(WAIT),
	RECORD(TICK),
	RECORD(PERIOD),
	RECORD(SAMPLE),
	RECORD(BLOCK),
	RECORD(SWITCH),
	RECORD(SYSCALL),
	RECORD(WAIT_SAMPLE),
	RECORD(STALL),
	RECORD(INTERRUPTION),
	RECORD(CYCLE),
	RECORD(REQUEST),
	PART(CPUS),
	PART(ROWS),
	PART(UNFINISHED),
	PART(MICROSECONDS),
	PART(SYSCALLS),
	PART(STALLED),
	PART(OVERDUE),
	PART(LOOPS),
	PART(SOURCES),
	[SAW_DROPPING] = "rings that drop",
	[SAW_OVERWRITING] = "rings that overwrite",
	[SAW_TEXT] = "reads of text",
	[SAW_ALERT] = "alerts",
	[SAW_DELAY_ALERT] = "alerts of other delays",
	[SAW_HOLDER] = "stalls with holders",
	[SAW_TAMPERING] = "mappings tampered with",
	[SAW_NONSENSE_TAIL] = "nonsense tails",
	[SAW_32_BIT] = "32-bit successes",
	[SAW_PASSED_FILE] = "files passed",
};

/* Shared by all threads and processes. */
static struct {
	_Atomic unsigned long successes[CALLS], refusals[CALLS], sights[SIGHTS];
} * counts;

static bool excused[SIGHTS];

static bool can_alert(void)
{
	const int fd = open(LATMON_DEVICE, O_RDWR);
	struct latmon_config config = get_config(fd);
	int error;

	config.flags = LATMON_CONFIG_ALERT;
	error = CALL(fd, SET_CONFIG, &config) ?: CALL(fd, START, NULL);
	close(fd);
	require(!error || error == EOPNOTSUPP);
	return !error;
}

void set_up_tally(bool has_requests)
{
	counts = mmap(NULL, sizeof(*counts), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	require(counts != MAP_FAILED);
	excused[SAW_32_BIT] = !has_32_bit_calls();
	excused[SAW_RECORD + LATMON_RECORD_REQUEST] = !has_requests;
	excused[SAW_ALERT] = !can_alert();
	excused[SAW_DELAY_ALERT] = excused[SAW_ALERT];
	excused[SAW_FLAG + __builtin_ctz(LATMON_CONFIG_ALERT)] = excused[SAW_ALERT];
}

static bool is_for_malformed(unsigned int call, int error)
{
	if (call < CALL_OPEN)
		return error == EINVAL || error == E2BIG || error == EFAULT;
	if (call >= CALL_GET_DEFAULTS)
		return error == EINVAL || error == ERANGE || error == EOPNOTSUPP;
	return error == (call == CALL_READ ? EFAULT : EINVAL);
}

static bool is_promised(unsigned int call, int error)
{
	for (size_t i = 0; i < MAX_ERRORS; i++)
		if (promises[call].errors[i] == error)
			return true;
	return error == ENOMEM || (worker.spoilt && is_for_malformed(call, error));
}

/* Counts the result of a call, and returns it. */
int tally(unsigned int call, int error)
{
	require_that(!error || is_promised(call, error), "%s %s gave %s",
		     worker.spoilt ? "a spoilt" : "a well-formed", promises[call].name,
		     strerrorname_np(error));
	(error ? counts->refusals : counts->successes)[call]++;
	return error;
}

void saw(unsigned int sight)
{
	require_that(sight < SIGHTS && sight_names[sight], "the fuzzer lacks a name for %u", sight);
	counts->sights[sight]++;
}

const char *find_uncovered(void)
{
	for (unsigned int call = 0; call < CALLS; call++)
		if (!counts->successes[call] || !counts->refusals[call])
			return promises[call].name;
	for (unsigned int sight = 0; sight < SIGHTS; sight++)
		if (sight_names[sight] && !counts->sights[sight] && !excused[sight])
			return sight_names[sight];
	return NULL;
}

void print_tally(void)
{
	for (unsigned int call = 0; call < CALLS; call++)
		printf("%-24s %8lu succeeded %8lu refused\n", promises[call].name,
		       counts->successes[call], counts->refusals[call]);
	for (unsigned int sight = 0; sight < SIGHTS; sight++)
		if (sight_names[sight])
			printf("%-24s %8lu%s\n", sight_names[sight], counts->sights[sight],
			       excused[sight] ? " (skipped: this kernel has none)" : "");
}
