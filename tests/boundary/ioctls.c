// SPDX-License-Identifier: GPL-2.0
#include <sys/syscall.h>

#include "fuzz.h"

#define MAX_ARGUMENT_SIZE 4096
/* More is allowed, but takes an emulated machine seconds to clear. */
#define MAX_RING_SIZE (1 << 20)
#define MAX_BINS      10000

union argument {
	uint32_t size;
	struct latmon_info info;
	struct latmon_config config;
	struct latmon_cpus cpus;
	struct latmon_filter filter;
	struct latmon_snapshot snapshot;
	struct latmon_fetch fetch;
	struct latmon_symbol symbol;
	struct latmon_trigger trigger;
	struct latmon_spike spike;
	struct latmon_stack_copy stack;
	uint32_t words[2 * MAX_ARGUMENT_SIZE / sizeof(uint32_t)];
};

static uint64_t any_threshold(void)
{
	return PICK(0, 0, 0, 100 * US, LATMON_NEVER, any_number());
}

static void make_config(int fd, union argument *argument)
{
	const struct latmon_info info = get_info(fd);
	struct latmon_config *config = &argument->config;

	*config = get_config(fd);
	if (info.state == LATMON_STATE_NEW || one_in(8)) {
		config->flags = below(UINT32_MAX) & info.config_flags;
		config->ring_size = getpagesize() << below(6);
		config->microsecond_bins = PICK(0, 1, 1000);
		config->deadline_ns = PICK(0, 1, 100 * US, 100 * US, any_number());
		config->loop_syscall = PICK(SYS_clock_nanosleep, SYS_ioctl, SYS_futex, below(500));
		config->loop_object = PICK(LATMON_NEVER, LATMON_NEVER, fd, any_number());
	}
	config->period_ns = PICK(0, 2 * MS, 2 * MS, 5 * MS, LATMON_MAX_PERIOD_NS);
	for (size_t kind = 0; kind < LATMON_ALL_KINDS; kind++)
		LATMON_THRESHOLD(config, kind) = any_threshold();
	config->syscall_threshold_ns = any_threshold();
	config->rt_threshold_ns[LATMON_KIND_PREEMPTED] = any_threshold();
	config->rt_threshold_ns[LATMON_KIND_STALL] = any_threshold();
}

static void make_cpus_query(int fd __attribute__((unused)), union argument *argument)
{
	argument->cpus.set = below(LATMON_CPUS_ONLINE + 1);
	argument->cpus.bitmap_size = PICK(0, 1, 3, 8, 129, 65536);
	argument->cpus.bitmap = (uintptr_t)place(BUFFER, NULL, argument->cpus.bitmap_size);
}

static void make_selection(int fd __attribute__((unused)), union argument *argument)
{
	uint8_t bitmap[256] = { PICK(1, 2, 3, 3, 7, below(16)) };

	if (one_in(8))
		bitmap[below(sizeof(bitmap))] |= 1 << below(8);
	argument->cpus.bitmap_size = PICK(1, 1, 8, below(sizeof(bitmap)));
	argument->cpus.bitmap = (uintptr_t)place(BUFFER, bitmap, argument->cpus.bitmap_size);
}

static void make_traits(struct latmon_traits *traits)
{
	static const char letters[] = "**??[]!-\\ab";
	char *glob = traits->globs[below(LATMON_MAX_GLOBS)];

	memset(glob, DIRT, LATMON_GLOB_LEN);
	for (size_t i = below(LATMON_GLOB_LEN); i--;)
		*glob++ = letters[below(sizeof(letters))];
	*glob = '\0';
	traits->policies = PICK(0, 0, below(64));
	traits->min_prio = PICK(0, 0, below(102));
}

static void make_filter(int fd, union argument *argument)
{
	static _Thread_local int cgroup;
	struct latmon_rule rules[LATMON_MAX_RULES];
	const uint32_t count = PICK(0, 1, 2, 5, LATMON_MAX_RULES);

	cgroup = cgroup ?: open("/sys/fs/cgroup", O_RDONLY);
	for (uint32_t i = 0; i < count; i++) {
		rules[i].type = below(LATMON_RULE_CGROUP_PATH + 1);
		rules[i].value = gettid();
		if (rules[i].type == LATMON_RULE_CGROUP || rules[i].type == LATMON_RULE_CGROUP_PATH)
			rules[i].value = cgroup;
	}
	if (count && one_in(4))
		rules[below(count)].value = PICK(fd, 1, 2, any_number());
	if (count && spoil(8))
		rules[below(count)].type = any_number();
	if (one_in(3))
		make_traits(&argument->filter.traits);
	argument->filter.count = count;
	argument->filter.rules = (uintptr_t)place(BUFFER, rules, count * sizeof(*rules));
}

static void make_fetch(int fd __attribute__((unused)), union argument *argument)
{
	argument->fetch.part = below(LATMON_PART_SOURCES + 1);
	argument->fetch.first = PICK(0, 0, 0, 0, 1, any_number());
	argument->fetch.buffer_size = PICK(0, 8 * below(1024), 8 * below(BUFFER_SIZE / 8), 1 << 16);
	argument->fetch.buffer = (uintptr_t)place(BUFFER, NULL, argument->fetch.buffer_size);
}

static void make_symbol(int fd __attribute__((unused)), union argument *argument)
{
	memset(argument->symbol.function, DIRT, sizeof(argument->symbol.function));
	memset(argument->symbol.module, DIRT, sizeof(argument->symbol.module));
	argument->symbol.frame = worker.frame + PICK(0, 0, below(1 << 20), any_number());
}

static void make_trigger(int fd __attribute__((unused)), union argument *argument)
{
	argument->trigger.threshold_ns = any_threshold();
	argument->trigger.floor_ns = any_threshold();
	argument->trigger.after_ns = PICK(0, MS, LATMON_MAX_AFTER_NS, any_number());
}

static void make_stack(int fd __attribute__((unused)), union argument *argument)
{
	argument->stack = worker.stack;
	argument->stack.cpu = PICK(LATMON_NONE, LATMON_NONE, below(CPUS + 1), any_number());
	argument->stack.to_ns = PICK(LATMON_NEVER, LATMON_NEVER, any_number());
	argument->stack.buffer_size = PICK(0, below(4096), LATMON_MAX_STACK_COPY, 1 << 16);
	argument->stack.buffer = (uintptr_t)place(BUFFER, NULL, argument->stack.buffer_size);
}

static void check_stack(const union argument *answer)
{
	require(answer->stack.buffer_size <= LATMON_MAX_STACK_COPY);
}

static void check_info(const union argument *answer)
{
	require(answer->info.abi_version == LATMON_ABI_VERSION);
	require(answer->info.monitors && answer->info.monitors <= LATMON_MAX_MONITORS);
	check_name(answer->info.version, sizeof(answer->info.version));
}

static void check_got_config(const union argument *answer)
{
	check_config(&answer->config);
}

static void check_cpus(const union argument *answer)
{
	const uint8_t *bitmap = (const void *)(uintptr_t)answer->cpus.bitmap;

	require(!(bitmap[0] >> CPUS) && is_zero(bitmap + 1, answer->cpus.bitmap_size - 1));
}

static void check_snapshot(const union argument *answer)
{
	require(!answer->snapshot.flags);
	require(answer->snapshot.start_ns <= answer->snapshot.end_ns);
}

static void check_fetch(const union argument *answer)
{
	static _Thread_local uint64_t aligned[BUFFER_SIZE / sizeof(uint64_t)];
	const struct latmon_fetch *got = &answer->fetch;
	const void *entry = (const void *)(uintptr_t)got->buffer;

	require(!got->reserved && (uint64_t)got->count * got->entry_size <= got->buffer_size);
	require(!got->count || (uint64_t)got->first + got->count <= got->total);
	for (uint32_t i = 0; i < got->count; i++, entry += got->entry_size)
		check_entry(got->part, memcpy(aligned, entry, got->entry_size), got->entry_size);
	if (got->count)
		saw(SAW_PART + got->part);
}

static void check_got_symbol(const union argument *answer)
{
	check_symbol(&answer->symbol);
}

static void check_spike(const union argument *answer)
{
	require(!answer->spike.reserved);
	require(!answer->spike.until_ns || (!answer->spike.time_ns && !answer->spike.delay_ns));
}

static const struct command {
	uint32_t size;
	void (*make)(int fd, union argument *argument); /* NULL if all but its start is output */
	void (*check)(const union argument *answer);
	bool has_pointer; /* at POINTER_WORD */
} commands[CALL_OPEN] = {
#define POINTER_WORD		 2
#define COMMAND(name, type, ...) [IOCTL(name)] = { sizeof(struct type), __VA_ARGS__ }
	COMMAND(GET_INFO, latmon_info, .check = check_info),
	COMMAND(GET_CONFIG, latmon_config, .check = check_got_config),
	COMMAND(SET_CONFIG, latmon_config, .make = make_config),
	COMMAND(GET_CPUS, latmon_cpus, make_cpus_query, check_cpus, true),
	COMMAND(SET_CPUS, latmon_cpus, make_selection, NULL, true),
	COMMAND(SET_FILTER, latmon_filter, make_filter, NULL, true),
	COMMAND(SNAPSHOT, latmon_snapshot, .check = check_snapshot),
	COMMAND(FETCH, latmon_fetch, make_fetch, check_fetch, true),
	COMMAND(GET_SYMBOL, latmon_symbol, make_symbol, check_got_symbol, false),
	COMMAND(SET_TRIGGER, latmon_trigger, .make = make_trigger),
	COMMAND(GET_SPIKE, latmon_spike, .check = check_spike),
	COMMAND(GET_STACK, latmon_stack_copy, make_stack, check_stack, true),
};

/* place() alone makes pointers bad, since any other number might be the fuzzer's own memory. */
static void spoil_a_word(const struct command *command, union argument *argument)
{
	const uint32_t word = 1 + below(command->size / sizeof(uint32_t) + 1);

	if (!command->has_pointer || word / 2 != POINTER_WORD / 2)
		argument->words[word] = any_number();
}

static void keep_affordable(struct latmon_config *config)
{
	if (config->ring_size > MAX_RING_SIZE && config->ring_size <= LATMON_MAX_RING_SIZE)
		config->ring_size |= 1;
	if (config->microsecond_bins <= LATMON_MAX_MICROSECOND_BINS)
		config->microsecond_bins %= MAX_BINS;
}

static void *make_argument(int fd, const struct command *command)
{
	union argument argument = {};
	uint32_t size = command->size;

	if (!size)
		return spoil(16) ? (void *)(uintptr_t)any_number() : NULL;
	if (command->make)
		command->make(fd, &argument);
	else /* The first and last 8 bytes have the fields that must be zero. */
		memset(&argument.words[2], DIRT, size - 4 * sizeof(uint32_t));
	if (one_in(4))
		size = PICK(size + 1, size + 8, MAX_ARGUMENT_SIZE);
	argument.size = spoil(16) ? PICK(size - 1, size + 1, 4097, any_number()) : size;
	while (spoil(8))
		spoil_a_word(command, &argument);
	if (command->make == make_config)
		keep_affordable(&argument.config);
	return place(ARGUMENT, &argument, size);
}

static void check_answer(const struct command *command, const void *pointer)
{
	union argument answer = {};
	uint32_t size;

	memcpy(&size, pointer, sizeof(size));
	/* A structure that has grown is also taken at its earlier sizes. */
	memcpy(&answer, pointer, size < command->size ? size : command->size);
	require(size < command->size || is_zero(pointer + command->size, size - command->size));
	/* A task's registers can hold the fuzzer's own dirt. */
	if (command->check != check_stack)
		check_clean(&answer, command->size);
	command->check(&answer);
}

static void note_start(int fd)
{
	for (uint32_t flags = get_config(fd).flags; flags; flags &= flags - 1)
		saw(SAW_FLAG + __builtin_ctz(flags));
}

void fuzz_one_ioctl(struct file *file, unsigned int index)
{
	const struct command *command = &commands[index];
	const struct settings before = get_settings(file->fd);
	void *argument;

	worker.spoilt = false;
	if (index == IOCTL(START) && one_in(2))
		tally(IOCTL(KEEP_STACKS), try_ioctl(file->fd, LATMON_IOC_KEEP_STACKS, NULL));
	argument = make_argument(file->fd, command);
	if (tally(index, try_ioctl(file->fd, LATMON_IOC_GET_INFO + index, argument)))
		require(!worker.alone || has_settings(file->fd, &before));
	else if (command->check)
		check_answer(command, argument);
	else if (index == IOCTL(START))
		note_start(file->fd);
}

/* A stopped monitor has less to offer. */
void fuzz_ioctl(struct file *file)
{
	const unsigned int index = below(ARRAY_SIZE(commands));

	fuzz_one_ioctl(file, index == IOCTL(STOP) && !one_in(3) ? IOCTL(SET_CONFIG) : index);
}

/* Only numbers of latmon's type: the kernel itself acts on some others. */
void fuzz_unknown_ioctl(struct file *file)
{
	const unsigned int number = _IOC(below(4), LATMON_IOC_TYPE, below(256), PICK(0, 0, 64));

	if (number < LATMON_IOC_GET_INFO || number > LATMON_IOC_GET_STACK)
		require(try_ioctl(file->fd, number, place(ARGUMENT, NULL, 64)) == ENOTTY);
}

void fuzz_interval(struct file *file)
{
	const pid_t waiter = one_in(4) ? start_waiter() :
			     one_in(3) ? start_staller() :
			     one_in(2) ? start_looper() :
					 0;

	fuzz_one_ioctl(file, IOCTL(SNAPSHOT));
	end_waiter(waiter);
	for (int i = 0; i < 16; i++)
		fuzz_one_ioctl(file, IOCTL(FETCH));
}
