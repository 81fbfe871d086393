// SPDX-License-Identifier: GPL-2.0
/* Each datagram is one message for latmon's family: its type and length are never spoilt. */
#include <sys/socket.h>

#include "../abi/genl.h"
#include "fuzz.h"

static _Thread_local int netlink, listener;
static _Thread_local uint16_t family;
static _Thread_local union message received;

void set_up_netlink(void)
{
	uint32_t group;

	netlink = open_family(&family, &group);
	listener = open_family(&family, NULL);
	require(!setsockopt(listener, SOL_NETLINK, NETLINK_ADD_MEMBERSHIP, &group, sizeof(group)));
}

static void check_payload(uint16_t type, const void *payload, size_t size)
{
	const struct latmon_config *config = payload;
	const struct latmon_nl_rule *rule = payload;

	if (type != LATMON_NLA_DELAY)
		check_clean(payload, size);
	switch (type) {
	case LATMON_NLA_CONFIG:
		require(size == sizeof(*config) && config->size == size);
		check_config(config);
		break;
	case LATMON_NLA_CPUS:
		require(size == 1 && !(*(const uint8_t *)payload >> CPUS));
		break;
	case LATMON_NLA_OWNER_COMM:
		require(size <= LATMON_COMM_LEN && strnlen(payload, size) == size - 1);
		break;
	case LATMON_NLA_RULE:
		require(size == sizeof(*rule));
		require(!rule->cgroup_id == (rule->type != LATMON_RULE_CGROUP));
		break;
	case LATMON_NLA_RECORD:
	case LATMON_NLA_DELAY:
		require((type == LATMON_NLA_DELAY) ==
			(((const struct latmon_record *)payload)->type >= LATMON_RECORD_STALL));
		require(size == ((const struct latmon_record *)payload)->size);
		check_record(payload, size);
		saw(type == LATMON_NLA_DELAY ? SAW_DELAY_ALERT : SAW_ALERT);
		break;
	case LATMON_NLA_TRAITS:
		require(size == sizeof(struct latmon_traits));
		for (size_t i = 0; i < LATMON_MAX_GLOBS; i++)
			check_name(((const struct latmon_traits *)payload)->globs[i],
				   LATMON_GLOB_LEN);
		break;
	case LATMON_NLA_SYMBOL:
		require(size == sizeof(struct latmon_symbol));
		check_symbol(payload);
		break;
	default:
		require(size == (type >= LATMON_NLA_START_NS ? 8 : type == LATMON_NLA_PAD ? 0 : 4));
	}
}

static void check_message(const struct nlmsghdr *message)
{
	static _Thread_local uint64_t aligned[sizeof(received) / sizeof(uint64_t)];
	const struct genlmsghdr *generic = NLMSG_DATA(message);
	size_t offset = NLMSG_LENGTH(GENL_HDRLEN);

	require(message->nlmsg_type == family && !generic->reserved);
	while (offset < message->nlmsg_len) {
		const struct nlattr *attribute = (const void *)message + offset;
		const size_t length = attribute->nla_len;

		offset += NLA_ALIGN(length);
		require(length >= NLA_HDRLEN && offset <= message->nlmsg_len);
		require(is_zero((const void *)attribute + length, NLA_ALIGN(length) - length));
		check_payload(attribute->nla_type,
			      memcpy(aligned, attribute + 1, length - NLA_HDRLEN),
			      length - NLA_HDRLEN);
	}
}

/* Checks all that has come. Returns the errno of the last ack or end of a dump, or -1. */
static int check_messages(int fd)
{
	int error = -1;
	ssize_t left;

	while ((left = recv(fd, &received, sizeof(received), MSG_DONTWAIT)) > 0) {
		for (struct nlmsghdr *message = &received.header; NLMSG_OK(message, left);
		     message = NLMSG_NEXT(message, left)) {
			if (message->nlmsg_type == NLMSG_ERROR || message->nlmsg_type == NLMSG_DONE)
				error = -*(const int *)NLMSG_DATA(message);
			else
				check_message(message);
		}
	}
	require(errno == EAGAIN || (fd == listener && errno == ENOBUFS));
	return error;
}

static int ask(void)
{
	require(send(netlink, &request, request.header.nlmsg_len, 0) >= 0);
	return check_messages(netlink);
}

static void put_cpu_list(void)
{
	static const char *const good[] = { "all", "0", "1", "0-2", " 0, 1\n" };
	static const char letters[] = "0123456789,,--:/ Nal\n\\\"%\xff";
	const char *list = good[below(ARRAY_SIZE(good))];
	char text[2048] = {};

	if (spoil(3)) {
		for (size_t i = below(one_in(8) ? sizeof(text) : 12); i--;)
			text[i] = letters[below(sizeof(letters))];
		list = text;
	}
	put(LATMON_NLA_DEFAULT_CPUS, list, strlen(list) + !spoil(16));
}

static void put_number(uint16_t type, uint32_t good)
{
	if (one_in(2))
		put_u32(type, spoil(8) ? any_number() : good);
}

static void put_defaults(void)
{
	if (one_in(2))
		put_cpu_list();
	put_number(LATMON_NLA_DEFAULT_PERIOD_US, PICK(0, 2000, 10000000));
	put_number(LATMON_NLA_DEFAULT_THRESHOLD_US, PICK(0, any_number()));
	put_number(LATMON_NLA_DEFAULT_PREEMPTED_THRESHOLD_US, PICK(0, any_number()));
	put_number(LATMON_NLA_DEFAULT_RING_KB, 64 << below(3));
}

static void spoil_request(void)
{
	const uint64_t junk[] = { any_number(), any_number() };

	if (spoil(8))
		put(below(40) | PICK(0, 0, NLA_F_NESTED, NLA_F_NET_BYTEORDER), junk,
		    below(sizeof(junk)));
	if (spoil(16))
		request.header.nlmsg_flags ^= PICK(NLM_F_DUMP, NLM_F_ROOT, NLM_F_ECHO, NLM_F_MULTI);
	while (spoil(8))
		request.bytes[NLMSG_HDRLEN + below(request.header.nlmsg_len - NLMSG_HDRLEN)] =
			any_number();
	if (spoil(16))
		request.header.nlmsg_len -= below(request.header.nlmsg_len - NLMSG_HDRLEN + 1);
}

/* Chance can hit on a ring size or period that is allowed, and slows an emulator to a crawl. */
static void keep_affordable(void)
{
	begin(family, LATMON_NL_SET_DEFAULTS, NLM_F_ACK);
	put_u32(LATMON_NLA_DEFAULT_PERIOD_US, 2000);
	put_u32(LATMON_NLA_DEFAULT_RING_KB, 64);
	require(!ask());
}

void fuzz_netlink(struct file *file __attribute__((unused)))
{
	const unsigned int index = below(CALLS - CALL_GET_DEFAULTS);
	const uint8_t command = LATMON_NL_GET_DEFAULTS + index;
	int error;

	begin(family, command, NLM_F_ACK | (command == LATMON_NL_GET_MONITORS ? NLM_F_DUMP : 0));
	if (command == LATMON_NL_SET_DEFAULTS)
		put_defaults();
	spoil_request();
	error = ask();
	require_that(error >= 0, "a netlink request got no answer");
	if (!tally(CALL_GET_DEFAULTS + index, error) && worker.spoilt)
		keep_affordable();
}

void check_alerts(struct file *file __attribute__((unused)))
{
	require(check_messages(listener) < 0);
}
