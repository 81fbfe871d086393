// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>

#include "base/alloc.h"
#include "base/duration.h"
#include "record/record.h"
#include "source/module/live_names.h"
#include "source/module/monitor.h"
#include "source/module/netlink.h"

#define ALERTS_PURPOSE "hear alerts"

/* net.core.rmem_max may cap it. */
#define SOCKET_BUFFER_SIZE (1 << 20)

#define get_attribute(field, message, name) \
	copy_attribute(&(field), sizeof(field), message, LATMON_NLA_##name)

struct netlink {
	struct nl_sock *socket;
	int family;
};

struct request {
	const char *purpose;	/* for errors: "list the monitors" */
	const char *capability; /* that it needs */

	void (*take)(void *context, struct nlmsghdr *reply); /* or NULL */
	void *context;
	struct error *error;

	/* Set by the callbacks. */
	bool done;
	int err;
};

struct alerts {
	struct live_names live; /* first, as it is the context of the names */
	struct netlink netlink;
	struct nlmsghdr *message; /* the latest; the module sends one at a time */
	bool may_have_missed;	  /* an overrun may have dropped CTRL_CMD_DELFAMILY too */
	struct latmon_symbol found;
	struct symbol symbol;
	uint64_t record[(UINT16_MAX + 1) / sizeof(uint64_t)];
};

/* Reports a negative result of libnl. */
static int netlink_failed(int result, const char *purpose, struct error *error)
{
	return error_set(error, EIO, "cannot %s over netlink: %s", purpose, nl_geterror(result));
}

static int netlink_no_permission(const char *purpose, const char *capability, struct error *error)
{
	return error_set(error, EPERM,
			 "no permission to %s; run as root, or with %s, outside any user namespace",
			 purpose, capability);
}

static int netlink_check_version(struct nlmsghdr *message, struct error *error)
{
	const unsigned int version = genlmsg_hdr(message)->version;

	if (version == LATMON_NL_VERSION)
		return 0;
	return error_set(
		error, EPROTO,
		"ABI mismatch: the module has netlink version %u and this program has %d; install both from one release, then reload the module",
		version, LATMON_NL_VERSION);
}

static int explain_missing_family(struct error *error)
{
	if (module_check_loaded(error))
		return -ENOENT;
	return error_set(
		error, ENOENT,
		"the latmon module is loaded, but has no netlink family here; run in the machine's own network namespace ('nsenter -t 1 -n'), or reload the module if it is older than this program");
}

/* The caller frees the socket, after a failure too. */
static int netlink_open(struct netlink *netlink, struct error *error)
{
	const int on = 1;
	int result;

	*netlink = (struct netlink){ .socket = nl_socket_alloc() };
	if (!netlink->socket)
		xmalloc_failed(0);
	result = genl_connect(netlink->socket);
	if (result)
		return netlink_failed(result, "reach the kernel", error);
	/* Errors then end in their text, without a copy of the request before it. */
	setsockopt(nl_socket_get_fd(netlink->socket), SOL_NETLINK, NETLINK_EXT_ACK, &on,
		   sizeof(on));
	setsockopt(nl_socket_get_fd(netlink->socket), SOL_NETLINK, NETLINK_CAP_ACK, &on,
		   sizeof(on));
	nl_socket_enable_msg_peek(netlink->socket);
	netlink->family = genl_ctrl_resolve(netlink->socket, LATMON_NL_FAMILY);
	if (netlink->family == -NLE_OBJ_NOTFOUND)
		return explain_missing_family(error);
	return netlink->family < 0 ? netlink_failed(netlink->family, "find the module", error) : 0;
}

/* Copies the payload of a message's first attribute of @type, cut or padded with zeros. */
static void copy_attribute(void *to, size_t size, struct nlmsghdr *message, int type)
{
	memset(to, 0, size);
	nla_memcpy(to, nlmsg_find_attr(message, GENL_HDRLEN, type), (int)size);
}

static int take_reply(struct nl_msg *message, void *context)
{
	struct request *request = context;

	request->err = netlink_check_version(nlmsg_hdr(message), request->error);
	if (!request->err && request->take)
		request->take(request->context, nlmsg_hdr(message));
	return request->err ? NL_STOP : NL_OK;
}

/* An ack and the end of a dump both begin with the outcome, and then have @header_size bytes. */
static int conclude(struct request *request, struct nlmsghdr *message, int header_size)
{
	const int code = -*(const int *)nlmsg_data(message);
	const struct nlattr *text = NULL;

	request->done = true;
	if (message->nlmsg_flags & NLM_F_ACK_TLVS)
		text = nlmsg_find_attr(message, header_size, NLMSGERR_ATTR_MSG);
	if (code == EPERM)
		request->err = netlink_no_permission(request->purpose, request->capability,
						     request->error);
	else if (code && text)
		request->err = error_set(request->error, code, "cannot %s: %.*s", request->purpose,
					 nla_len(text), nla_get_string(text));
	else if (code)
		request->err = error_set(request->error, code, "cannot %s: %m", request->purpose);
	return NL_STOP;
}

static int take_end(struct nl_msg *message, void *request)
{
	return conclude(request, nlmsg_hdr(message), sizeof(int));
}

static int take_error(struct sockaddr_nl *sender __maybe_unused, struct nlmsgerr *ack,
		      void *request)
{
	return conclude(request, (void *)ack - NLMSG_HDRLEN, sizeof(*ack));
}

/* It has room for any list of CPUs, so nla_put() cannot fail. */
static struct nl_msg *new_message(enum latmon_nl_command command, int flags)
{
	const size_t size = 2 * (size_t)CPUSET_TEXT_SIZE;
	struct nl_msg *message = nlmsg_alloc_size(size);

	if (!message)
		xmalloc_failed(size);
	genlmsg_put(message, NL_AUTO_PORT, NL_AUTO_SEQ, 0, 0, flags, command, LATMON_NL_VERSION);
	return message;
}

static int exchange(const struct netlink *netlink, struct nl_msg *message, struct request *request)
{
	int result;

	nl_socket_modify_cb(netlink->socket, NL_CB_VALID, NL_CB_CUSTOM, take_reply, request);
	nl_socket_modify_cb(netlink->socket, NL_CB_FINISH, NL_CB_CUSTOM, take_end, request);
	nl_socket_modify_cb(netlink->socket, NL_CB_ACK, NL_CB_CUSTOM, take_end, request);
	nl_socket_modify_err_cb(netlink->socket, NL_CB_CUSTOM, take_error, request);
	nlmsg_hdr(message)->nlmsg_type = netlink->family;
	result = nl_send_auto(netlink->socket, message);
	while (result >= 0 && !request->done && !request->err)
		result = nl_recvmsgs_default(netlink->socket);
	if (request->err || result >= 0)
		return request->err;
	return netlink_failed(result, request->purpose, request->error);
}

/* Sends @message on a socket of its own, and frees it. */
static int ask(struct nl_msg *message, struct request request)
{
	struct netlink netlink;
	const int err =
		netlink_open(&netlink, request.error) ?: exchange(&netlink, message, &request);

	nl_socket_free(netlink.socket);
	nlmsg_free(message);
	return err;
}

static void add_monitor(void *context, struct nlmsghdr *reply)
{
	struct status *status = context;
	struct monitor_status *monitor = array_append(status->monitors, status->count);
	struct nlattr *attribute;
	int left;

	get_attribute(monitor->id, reply, ID);
	get_attribute(monitor->state, reply, STATE);
	get_attribute(monitor->owner_pid, reply, OWNER_PID);
	get_attribute(monitor->owner_uid, reply, OWNER_UID);
	copy_attribute(monitor->owner_comm, LATMON_COMM_LEN - 1, reply, LATMON_NLA_OWNER_COMM);
	get_attribute(monitor->config, reply, CONFIG);
	get_attribute(monitor->cpus, reply, CPUS);
	get_attribute(monitor->traits, reply, TRAITS);
	get_attribute(monitor->start_ns, reply, START_NS);
	get_attribute(monitor->memory, reply, MEMORY);
	get_attribute(monitor->produced, reply, PRODUCED);
	get_attribute(monitor->lost, reply, LOST);
	get_attribute(monitor->untracked, reply, UNTRACKED);
	get_attribute(monitor->alerts_sent, reply, SENT);
	get_attribute(monitor->alerts_suppressed, reply, SUPPRESSED);
	nlmsg_for_each_attr(attribute, reply, GENL_HDRLEN, left)
		if (nla_type(attribute) == LATMON_NLA_RULE &&
		    monitor->rule_count < LATMON_MAX_RULES)
			nla_memcpy(&monitor->rules[monitor->rule_count++], attribute,
				   sizeof(*monitor->rules));
}

int status_read(struct status *status, struct error *error)
{
	const struct request request = {
		.purpose = "list the monitors",
		.capability = "CAP_PERFMON",
		.take = add_monitor,
		.context = status,
		.error = error,
	};

	*status = (struct status){};
	return ask(new_message(LATMON_NL_GET_MONITORS, NLM_F_DUMP), request);
}

static void take_defaults(void *context, struct nlmsghdr *reply)
{
	struct settings *settings = context;

	get_attribute(settings->config, reply, CONFIG);
	get_attribute(settings->cpus, reply, CPUS);
}

int defaults_read(struct settings *settings, struct error *error)
{
	const struct request request = {
		.purpose = "read the defaults",
		.capability = "CAP_PERFMON",
		.take = take_defaults,
		.context = settings,
		.error = error,
	};

	return ask(new_message(LATMON_NL_GET_DEFAULTS, 0), request);
}

static void put_time(struct nl_msg *message, enum latmon_nl_attribute type, uint64_t ns)
{
	if (ns != LATMON_NEVER)
		nla_put_u32(message, type, ns / NS_PER_US);
}

int defaults_write(const struct defaults_change *change, struct error *error)
{
	const struct request request = {
		.purpose = "set the defaults",
		.capability = "CAP_SYS_ADMIN",
		.error = error,
	};
	struct nl_msg *message = new_message(LATMON_NL_SET_DEFAULTS, 0);

	if (change->cpus)
		nla_put_string(message, LATMON_NLA_DEFAULT_CPUS, change->cpus);
	put_time(message, LATMON_NLA_DEFAULT_PERIOD_US, change->period_ns);
	put_time(message, LATMON_NLA_DEFAULT_THRESHOLD_US, change->threshold_ns);
	put_time(message, LATMON_NLA_DEFAULT_PREEMPTED_THRESHOLD_US,
		 change->preempted_threshold_ns);
	if (change->ring_size)
		nla_put_u32(message, LATMON_NLA_DEFAULT_RING_KB, change->ring_size >> 10);
	return ask(message, request);
}

static const struct symbol *find_symbol(void *context, uint64_t frame)
{
	struct alerts *alerts = context;
	struct latmon_symbol *found = &alerts->found;
	struct nlattr *attribute;
	int left;

	nlmsg_for_each_attr(attribute, alerts->message, GENL_HDRLEN, left) {
		if (nla_type(attribute) != LATMON_NLA_SYMBOL)
			continue;
		*found = (struct latmon_symbol){};
		nla_memcpy(found, attribute, sizeof(*found) - 1);
		if (found->frame == frame)
			return &alerts->symbol;
	}
	return NULL;
}

static int join_groups(struct nl_sock *socket, struct error *error)
{
	const int alerts = genl_ctrl_resolve_grp(socket, LATMON_NL_FAMILY, LATMON_NL_ALERTS);
	/* This one tells of the module's unloading, after which no alert would ever come. */
	const int families = genl_ctrl_resolve_grp(socket, "nlctrl", "notify");
	int result = MIN(alerts, families);

	if (result >= 0)
		result = nl_socket_set_buffer_size(socket, SOCKET_BUFFER_SIZE, 0);
	if (!result)
		result = nl_socket_add_memberships(socket, families, alerts, 0);
	if (result == -NLE_PERM)
		return netlink_no_permission(ALERTS_PURPOSE, "CAP_SYS_ADMIN", error);
	if (!result)
		result = nl_socket_set_nonblocking(socket);
	return result ? netlink_failed(result, ALERTS_PURPOSE, error) : 0;
}

int alerts_open(struct alerts **result, struct error *error)
{
	struct alerts *alerts = xcalloc(1, sizeof(*alerts));
	int err;

	live_names_init(&alerts->live, -1);
	alerts->live.names.symbol = find_symbol;
	alerts->symbol.function = alerts->found.function;
	alerts->symbol.module = alerts->found.module;
	err = netlink_open(&alerts->netlink, error) ?: join_groups(alerts->netlink.socket, error);
	if (err)
		alerts_close(alerts);
	else
		*result = alerts;
	return err;
}

void alerts_close(struct alerts *alerts)
{
	nl_socket_free(alerts->netlink.socket);
	live_names_clear(&alerts->live);
	free(alerts->message);
	free(alerts);
}

int alerts_fd(const struct alerts *alerts)
{
	return nl_socket_get_fd(alerts->netlink.socket);
}

static int read_alert(struct alerts *alerts, struct alert *alert, struct error *error)
{
	const struct nlattr *record =
		nlmsg_find_attr(alerts->message, GENL_HDRLEN, LATMON_NLA_RECORD) ?:
			nlmsg_find_attr(alerts->message, GENL_HDRLEN, LATMON_NLA_DELAY);
	const int err = netlink_check_version(alerts->message, error);

	if (err)
		return err;
	get_attribute(alert->monitor_id, alerts->message, ID);
	get_attribute(alert->suppressed, alerts->message, SUPPRESSED);
	alert->names = &alerts->live.names;
	if (!record)
		return 1;
	alert->record = (const void *)alerts->record;
	if (!record_is_valid(alert->record,
			     nla_memcpy(alerts->record, record, sizeof(alerts->record))))
		return error_set(error, EPROTO, "the module sent a malformed alert");
	for (unsigned int i = 0; i < outlier_cause_count(alert->record); i++)
		cause_restore((struct latmon_cause *)outlier_cause(alert->record, i));
	return 1;
}

static int report_unloading(struct error *error)
{
	return error_set(error, ENODEV,
			 "the latmon module was unloaded; load it, and run this again");
}

/* After an overrun, once the socket is empty. A reloaded family has another number. */
static int check_still_loaded(struct alerts *alerts, struct error *error)
{
	struct netlink fresh;
	int err;

	if (!alerts->may_have_missed)
		return 0;
	alerts->may_have_missed = false;
	err = netlink_open(&fresh, error);
	nl_socket_free(fresh.socket);
	if (err == -ENOENT || (!err && fresh.family != alerts->netlink.family))
		return report_unloading(error);
	return err;
}

/* Returns 0 for a message that is of no interest. */
static int read_message(struct alerts *alerts, struct alert *alert, struct error *error)
{
	struct nlmsghdr *message = alerts->message;
	const unsigned int command = genlmsg_hdr(message)->cmd;
	uint16_t family;

	if (message->nlmsg_type == alerts->netlink.family && command == LATMON_NL_ALERT)
		return read_alert(alerts, alert, error);
	if (message->nlmsg_type != GENL_ID_CTRL || command != CTRL_CMD_DELFAMILY)
		return 0;
	copy_attribute(&family, sizeof(family), message, CTRL_ATTR_FAMILY_ID);
	return family == alerts->netlink.family ? report_unloading(error) : 0;
}

int alerts_next(struct alerts *alerts, struct alert *alert, struct error *error)
{
	int result = 0;

	*alert = (struct alert){};
	while (!result) {
		unsigned char *buffer = NULL;
		struct sockaddr_nl sender;
		const int size = nl_recv(alerts->netlink.socket, &sender, &buffer, NULL);

		/* libnl has one code for both ENOBUFS and ENOMEM. */
		if (size == -NLE_NOMEM && errno == ENOBUFS) {
			alert->overrun = true;
			alerts->may_have_missed = true;
			return 1;
		}
		if (!size || size == -NLE_AGAIN)
			return check_still_loaded(alerts, error);
		if (size < 0)
			return netlink_failed(size, ALERTS_PURPOSE, error);
		free(alerts->message);
		alerts->message = (void *)buffer;
		if (!sender.nl_pid && nlmsg_ok(alerts->message, size) &&
		    genlmsg_valid_hdr(alerts->message, 0))
			result = read_message(alerts, alert, error);
	}
	return result;
}
