// SPDX-License-Identifier: GPL-2.0
/* The netlink family, through a plain socket. */
#include <sys/socket.h>

#include "abi.h"
#include "genl.h"

static union message received;
static struct nlmsghdr *const reply = (void *)received.bytes;
static int netlink;
static uint16_t family;

static int receive(void)
{
	const ssize_t size = recv(netlink, &received, sizeof(received), MSG_TRUNC);

	assert_in_range(size, NLMSG_LENGTH(sizeof(int)), sizeof(received));
	return (int)size;
}

static int ask(void)
{
	assert_return_code(send(netlink, &request, request.header.nlmsg_len, 0), errno);
	return receive();
}

static void get(void *to, size_t size, const struct nlmsghdr *message, uint16_t type)
{
	const void *payload = find(message, type, 0);

	if (payload)
		memcpy(to, payload, size);
	else
		fail_msg("no attribute %u", type);
}

static int connect_to_family(void **state __attribute__((unused)))
{
	netlink = open_family(&family, NULL);
	return 0;
}

/* Sends the request, which must fail with @code and a text that has @words. */
static void assert_refused(int code, const char *words)
{
	const char *text;

	ask();
	assert_int_equal(reply->nlmsg_type, NLMSG_ERROR);
	assert_int_equal(-*(const int *)NLMSG_DATA(reply), code);
	text = find(reply, NLMSGERR_ATTR_MSG, 0);
	if (!text || !strstr(text, words))
		fail_msg("'%s' is not in '%s'", words, text ?: "");
}

/* As a monitor that is opened now has them, and as the family tells them. */
static void assert_defaults(const struct latmon_config *wanted, uint8_t wanted_cpus)
{
	const int fd = open(LATMON_DEVICE, O_RDWR);
	struct latmon_config config = get_config(fd);
	uint8_t cpus = get_cpus(fd, LATMON_CPUS_SELECTED);

	close(fd);
	assert_memory_equal(&config, wanted, sizeof(config));
	assert_int_equal(cpus, wanted_cpus);
	begin(family, LATMON_NL_GET_DEFAULTS, 0);
	ask();
	get(&config, sizeof(config), reply, LATMON_NLA_CONFIG);
	get(&cpus, sizeof(cpus), reply, LATMON_NLA_CPUS);
	assert_memory_equal(&config, wanted, sizeof(config));
	assert_int_equal(cpus, wanted_cpus);
}

static void begin_change(const char *cpus, uint32_t period_us, uint32_t ring_kb)
{
	begin(family, LATMON_NL_SET_DEFAULTS, NLM_F_ACK);
	put_u32(LATMON_NLA_DEFAULT_THRESHOLD_US, 7);
	put(LATMON_NLA_DEFAULT_CPUS, cpus, strlen(cpus) + 1);
	put_u32(LATMON_NLA_DEFAULT_PERIOD_US, period_us);
	put_u32(LATMON_NLA_DEFAULT_RING_KB, ring_kb);
}

TEST(a_bad_value_is_named_and_nothing_changes)
{
	static const char *const lists[][2] = {
		{ "abc", "\"abc\"" },	{ "-1", "\"-1\"" }, { "1,3-1", "\"3-1\"" },
		{ "9999", "\"9999\"" }, { "", "empty" },    { "1,a\033b", "\"a\\eb\"" },
	};
	const struct latmon_config before = get_config(monitor);

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		begin_change(lists[i][0], 500, 64);
		assert_refused(EINVAL, lists[i][1]);
	}
	begin_change("1", 99, 64);
	assert_refused(EINVAL, "period_us: \"99\" is not 0 or a whole number from 100 to 10000000");
	begin_change("1", 500, 48);
	assert_refused(EINVAL, "ring_kb: \"48\" is not a power of two");
	assert_defaults(&before, (1 << CPUS) - 1);
}

TEST(a_malformed_request_changes_nothing)
{
	const struct latmon_config before = get_config(monitor);

	begin_change("1", 500, 64);
	put_u32(LATMON_NLA_ID, 1);
	assert_refused(EINVAL, "attribute");
	begin_change("1", 500, 64);
	put(LATMON_NLA_DEFAULT_PREEMPTED_THRESHOLD_US, "", 1);
	assert_refused(EINVAL, "attribute");
	begin_change("1", 500, 64);
	put(LATMON_NLA_DEFAULT_CPUS, "0,1,", 4);
	assert_refused(EINVAL, "validation");
	begin(family, LATMON_NL_GET_DEFAULTS, 0);
	put_u32(LATMON_NLA_DEFAULT_RING_KB, 64);
	assert_refused(EINVAL, "no attribute");
	assert_defaults(&before, (1 << CPUS) - 1);
}

TEST(defaults_change_for_later_monitors_only)
{
	const struct latmon_config before = get_config(monitor);
	struct latmon_config wanted = before, kept;

	begin_change("0,2", 500, 64);
	ask();
	assert_int_equal(*(const int *)NLMSG_DATA(reply), 0);
	wanted.flags |= LATMON_CONFIG_NOHZ_FULL;
	wanted.period_ns = 500 * US;
	wanted.threshold_ns[LATMON_KIND_WAKEUP] = 7 * US;
	wanted.threshold_ns[LATMON_KIND_TICK] = 7 * US;
	wanted.later_threshold_ns[LATMON_KIND_INTERRUPTION] = 7 * US;
	wanted.rt_threshold_ns[LATMON_KIND_PREEMPTED] = 7 * US;
	wanted.rt_threshold_ns[LATMON_KIND_STALL] = 7 * US;
	wanted.ring_size = 64 << 10;
	assert_defaults(&wanted, 5);
	kept = get_config(monitor);
	assert_memory_equal(&kept, &before, sizeof(kept));
}

static void start_with_largest_filter(int fd)
{
	struct latmon_rule rules[LATMON_MAX_RULES];

	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		rules[i] = (struct latmon_rule){ LATMON_RULE_PROCESS, getpid() };
	assert_ok(
		CALL(fd, SET_FILTER,
		     &SIZED(latmon_filter, .count = ARRAY_SIZE(rules), .rules = (uintptr_t)rules)));
	assert_ok(set_period(fd, 0));
	start(fd);
}

static void assert_lists(const struct nlmsghdr *message, int fd)
{
	const struct latmon_info info = get_info(fd);
	struct latmon_nl_rule rule = {};
	uint64_t memory = 0;
	uint32_t id = 0;

	get(&id, sizeof(id), message, LATMON_NLA_ID);
	get(&memory, sizeof(memory), message, LATMON_NLA_MEMORY);
	get(&rule, sizeof(rule), message, LATMON_NLA_RULE);
	assert_int_equal(id, info.id);
	assert_int_equal(memory, info.memory);
	assert_int_equal(rule.id, getpid());
	assert_non_null(find(message, LATMON_NLA_RULE, LATMON_MAX_RULES - 1));
}

TEST(the_largest_list_of_monitors_comes_whole)
{
	int fds[LATMON_MAX_MONITORS];
	size_t count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(fds); i++) {
		fds[i] = i ? open_monitor() : monitor;
		start_with_largest_filter(fds[i]);
	}
	begin(family, LATMON_NL_GET_MONITORS, NLM_F_DUMP);
	for (int left = ask();; left = receive()) {
		for (struct nlmsghdr *message = reply; NLMSG_OK(message, left);
		     message = NLMSG_NEXT(message, left)) {
			if (message->nlmsg_type == NLMSG_DONE) {
				assert_int_equal(count, ARRAY_SIZE(fds));
				return;
			}
			assert_lists(message, fds[count++ % ARRAY_SIZE(fds)]);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(a_bad_value_is_named_and_nothing_changes),
		CASE(a_malformed_request_changes_nothing),
		CASE(defaults_change_for_later_monitors_only),
		CASE(the_largest_list_of_monitors_comes_whole),
	};

	return cmocka_run_group_tests(tests, connect_to_family, NULL);
}
