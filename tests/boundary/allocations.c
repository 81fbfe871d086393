// SPDX-License-Identifier: GPL-2.0
/*
 * Fails the first allocation or user copy of a call, then the second, and so on until the call has
 * no more. The kernel works around some faults, so each trial begins afresh.
 */
#include <stdio.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "../abi/abi.h"
#include "../abi/genl.h"

/* Under sanitizers, each page of a table takes long. */
#define SMALL_TABLES "cpus=0-2 max_tasks=256 task_rows=4 cgroup_rows=1 ring_kb=4 period_us=10000"

static int fail_nth;
static unsigned int nth, refusals;
static bool injected;

static void arm(void)
{
	char text[16];

	assert_true(write(fail_nth, text, snprintf(text, sizeof(text), "%u", nth)) > 0);
}

/* The fault may fall on these calls instead, which then fail. Returns @error. */
static int disarm(int error)
{
	char left = 0;

	injected = pread(fail_nth, &left, 1, 0) == 1 && left == '0';
	while (write(fail_nth, "0", 1) < 0)
		assert_int_equal(errno, EFAULT);
	assert_true(injected || !error);
	refusals += !!error;
	return error;
}

/* Evaluates @call, which gives 0 or an errno, with the fault. */
#define FAULTY(call) (arm(), disarm(call))

/*
 * vmalloc() takes its pages one by one, and a start takes thousands. Each such call also has
 * smaller allocations that fail it, so single pages are spared unless a trial asks.
 */
static void fail_single_pages(bool wanted)
{
	const int fd = open("/sys/kernel/debug/fail_page_alloc/min-order", O_WRONLY);

	assert_int_equal(write(fd, wanted ? "0" : "1", 1), 1);
	close(fd);
}

static void repeat(const char *name, void (*trial)(void), bool with_monitor)
{
	refusals = nth = 0;
	do {
		nth++;
		fail_single_pages(false);
		if (with_monitor)
			set_up(NULL);
		trial();
		clean_up(NULL);
	} while (injected);
	print_message("%s: %u faults, %u refusals\n", name, nth - 1, refusals);
	assert_true(refusals);
}

#define TRIALS(name, with_monitor)                       \
	static void try_##name(void);                    \
	TEST(name)                                       \
	{                                                \
		repeat(#name, try_##name, with_monitor); \
	}                                                \
	static void try_##name(void)

static int error_of(long result)
{
	return result < 0 ? errno : 0;
}

static int load(void)
{
	const int fd = open(getenv("LATMON_KO") ?: "", O_RDONLY);
	const int error = FAULTY(error_of(syscall(SYS_finit_module, fd, SMALL_TABLES, 0)));

	close(fd);
	return error;
}

/* The last trial leaves it loaded for the other tests. */
TRIALS(loading, false)
{
	const int error = load();

	assert_int_equal(error_of(access(LATMON_DEVICE, F_OK)), error ? ENOENT : 0);
	if (!error && injected)
		assert_ok(syscall(SYS_delete_module, "latmon", O_NONBLOCK));
}

TRIALS(opening, true)
{
	int fd;

	arm();
	fd = open(LATMON_DEVICE, O_RDWR);
	if (!disarm(error_of(fd)))
		close(fd);
	assert_int_equal(get_info(monitor).monitors, 1);
	open_monitor();
}

/* If the fault gets the ioctl refused, nothing has changed, and it then works. */
static void insist(unsigned long command, void *argument)
{
	const struct settings before = get_settings(monitor);
	const uint64_t shared_memory = get_info(monitor).shared_memory;
	const int error = FAULTY(call(monitor, command, argument));

	if (!error)
		return;
	assert_true(error == ENOMEM || error == EFAULT);
	assert_true(has_settings(monitor, &before));
	assert_int_equal(get_info(monitor).shared_memory, shared_memory);
	assert_ok(call(monitor, command, argument));
}

#define INSIST(name, type, ...) insist(LATMON_IOC_##name, &SIZED(type, __VA_ARGS__))

static void set_flags(uint32_t flags)
{
	struct latmon_config config = get_config(monitor);

	config.flags = flags;
	config.microsecond_bins = 10;
	assert_ok(CALL(monitor, SET_CONFIG, &config));
}

TRIALS(getting_info, true)
{
	INSIST(GET_INFO, latmon_info);
}

TRIALS(getting_the_config, true)
{
	INSIST(GET_CONFIG, latmon_config);
}

TRIALS(setting_the_config, true)
{
	INSIST(SET_CONFIG, latmon_config, .ring_size = 1 << 16);
}

TRIALS(getting_cpus, true)
{
	uint8_t mask;

	INSIST(GET_CPUS, latmon_cpus, .bitmap = (uintptr_t)&mask, .bitmap_size = 1);
}

/* CPU 2 is offline, so the monitor starts with no ring and then needs two. */
TRIALS(adding_cpus, true)
{
	const uint8_t mask = 0x3;

	set_flags(0);
	assert_ok(select_cpus(monitor, 0x4));
	start(monitor);
	fail_single_pages(true);
	INSIST(SET_CPUS, latmon_cpus, .bitmap = (uintptr_t)&mask, .bitmap_size = 1);
	assert_int_equal(get_cpus(monitor, LATMON_CPUS_ACTIVE), mask);
}

TRIALS(setting_a_filter, true)
{
	const struct latmon_rule rule = { LATMON_RULE_THREAD, getpid() };

	assert_ok(set_rule(LATMON_RULE_PROCESS, 1));
	INSIST(SET_FILTER, latmon_filter, .count = 1, .rules = (uintptr_t)&rule);
}

TRIALS(starting_with_every_flag, true)
{
	set_flags(get_info(monitor).config_flags);
	assert_ok(set_rule(LATMON_RULE_DESCENDANTS, getpid()));
	insist(LATMON_IOC_START, NULL);
	assert_int_equal(get_cpus(monitor, LATMON_CPUS_ACTIVE), 0x3);
}

/* Only the copying out comes after the end of the interval, as uapi.h says. */
TRIALS(taking_a_snapshot, true)
{
	static bool was_ended;
	struct latmon_snapshot snapshot = SIZED(latmon_snapshot);
	uint64_t end_ns;

	set_flags(0);
	start(monitor);
	end_ns = take_snapshot().end_ns;
	if (FAULTY(CALL(monitor, SNAPSHOT, &snapshot))) {
		assert_false(was_ended);
		was_ended = take_snapshot().start_ns != end_ns;
	}
}

TRIALS(fetching, true)
{
	static struct latmon_cpu_stats stats[CPUS];

	set_flags(0);
	start(monitor);
	take_snapshot();
	stats[1].cpu = 0;
	INSIST(FETCH, latmon_fetch, .buffer = (uintptr_t)stats, .buffer_size = sizeof(stats));
	assert_int_equal(stats[1].cpu, 1);
}

TRIALS(naming_a_frame, true)
{
	const struct latmon_tick *tick = NULL;
	struct ring ring;

	report_only(LATMON_KIND_TICK, 10 * MS, 1 << 16);
	start(monitor);
	for (ring = map_ring(1);
	     !tick || tick->header.type != LATMON_RECORD_TICK || !tick->stack.depth; nap())
		tick = (const void *)next_record(ring);
	INSIST(GET_SYMBOL, latmon_symbol,
	       .frame = *(const uint64_t *)((const void *)tick + tick->stack.offset));
}

TRIALS(setting_the_trigger, true)
{
	set_flags(LATMON_CONFIG_OVERWRITE);
	INSIST(SET_TRIGGER, latmon_trigger);
}

TRIALS(getting_the_spike, true)
{
	set_flags(LATMON_CONFIG_OVERWRITE);
	INSIST(GET_SPIKE, latmon_spike);
}

static int read_start(void)
{
	char text[sizeof("type=start")] = {};
	const int error = error_of(read(monitor, text, sizeof(text) - 1));

	return error ?: strcmp(text, "type=start") ? EILSEQ : 0;
}

/* A fault in the copying comes after the start, and must lose no text. */
TRIALS(reading, true)
{
	int error;

	set_flags(0);
	error = FAULTY(read_start());
	if (error && error != EFAULT) {
		assert_int_equal(error, ENOMEM);
		assert_int_equal(get_info(monitor).state, LATMON_STATE_NEW);
	}
	assert_ok(error ? read_start() : 0);
}

TRIALS(mapping_after_a_refused_read, true)
{
	set_flags(0);
	start(monitor);
	if (FAULTY(read_start()) == ENOMEM)
		map_ring(0);
}

/* Far from any other mapping, so that it needs page tables of its own. */
static int map_far_away(void)
{
	void *const far = (void *)(1UL << 40);
	const int flags = MAP_SHARED | MAP_FIXED_NOREPLACE, size = getpagesize();

	fail_single_pages(true);
	return FAULTY(error_of((long)mmap(far, size, PROT_READ, flags, monitor, LATMON_MMAP_RING(0)))) ?:
		       munmap(far, size);
}

TRIALS(mapping, true)
{
	set_flags(0);
	start(monitor);
	if (map_far_away())
		map_ring(0);
}

TRIALS(reading_after_a_refused_mapping, true)
{
	set_flags(0);
	start(monitor);
	if (map_far_away())
		assert_ok(read_start());
}

/* Reads up to the ack or the end of a dump. */
static int await_answer(int netlink)
{
	static union message reply;
	ssize_t left;

	while ((left = recv(netlink, &reply, sizeof(reply), MSG_DONTWAIT)) > 0)
		for (struct nlmsghdr *message = &reply.header; NLMSG_OK(message, left);
		     message = NLMSG_NEXT(message, left))
			if (message->nlmsg_type == NLMSG_ERROR || message->nlmsg_type == NLMSG_DONE)
				return -*(const int *)NLMSG_DATA(message);
	return errno;
}

/* A @threshold_us other than 0 goes in the request, with a list of CPUs. */
static int ask(uint8_t command, uint16_t flags, uint32_t threshold_us, bool faulty)
{
	uint16_t family;
	const int netlink = open_family(&family, NULL);
	int error;

	begin(family, command, NLM_F_ACK | flags);
	if (threshold_us) {
		put_u32(LATMON_NLA_DEFAULT_THRESHOLD_US, threshold_us);
		put(LATMON_NLA_DEFAULT_CPUS, "all", sizeof("all"));
	}
	if (faulty)
		arm();
	error = error_of(send(netlink, &request, request.header.nlmsg_len, 0));
	if (faulty)
		disarm(0);
	error = error ?: await_answer(netlink);
	close(netlink);
	assert_true(!error || (faulty && injected));
	assert_true(!error || error == ENOMEM || error == ENOBUFS || error == EFAULT);
	refusals += !!error;
	return error;
}

TRIALS(getting_the_defaults, true)
{
	if (ask(LATMON_NL_GET_DEFAULTS, 0, 0, true))
		ask(LATMON_NL_GET_DEFAULTS, 0, 0, false);
}

TRIALS(listing_the_monitors, true)
{
	if (ask(LATMON_NL_GET_MONITORS, NLM_F_DUMP, 0, true))
		ask(LATMON_NL_GET_MONITORS, NLM_F_DUMP, 0, false);
}

/* ENOBUFS may mean that only the ack was lost. */
TRIALS(setting_the_defaults, true)
{
	const struct settings before = get_settings(monitor);
	const int error = ask(LATMON_NL_SET_DEFAULTS, 0, nth, true);

	if (error && error != ENOBUFS)
		assert_true(has_settings(open_monitor(), &before));
	if (error)
		ask(LATMON_NL_SET_DEFAULTS, 0, nth, false);
	assert_int_equal(get_config(open_monitor()).threshold_ns[LATMON_KIND_TICK], nth * US);
}

#define TRY(name) cmocka_unit_test_teardown(name, clean_up)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TRY(loading),
		TRY(opening),
		TRY(getting_info),
		TRY(getting_the_config),
		TRY(setting_the_config),
		TRY(getting_cpus),
		TRY(adding_cpus),
		TRY(setting_a_filter),
		TRY(starting_with_every_flag),
		TRY(taking_a_snapshot),
		TRY(fetching),
		TRY(naming_a_frame),
		TRY(setting_the_trigger),
		TRY(getting_the_spike),
		TRY(reading),
		TRY(mapping_after_a_refused_read),
		TRY(mapping),
		TRY(reading_after_a_refused_mapping),
		TRY(getting_the_defaults),
		TRY(listing_the_monitors),
		TRY(setting_the_defaults),
	};

	/* Or the faults would fall on this program's own page faults. */
	fail_nth = mlockall(MCL_CURRENT | MCL_FUTURE) ? -1 : open("/proc/self/fail-nth", O_RDWR);
	if (fail_nth < 0) {
		perror("this needs root, and a kernel with CONFIG_FAULT_INJECTION");
		return 1;
	}
	return cmocka_run_group_tests(tests, NULL, NULL);
}
