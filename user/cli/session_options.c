// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "cli/session.h"
#include "lib/duration.h"

#define MIN_INTERVAL_NS (10 * NS_PER_MS)

static int parse_top(void *target, const char *argument, struct error *error)
{
	struct session *session = target;

	return parse_number(argument, 0, UINT32_MAX, &session->row_limit, error);
}

static int parse_interval(void *target, const char *argument, struct error *error)
{
	struct session *session = target;
	uint64_t *ns = &session->interval_ns;
	int err = duration_parse(argument, ns, error);

	if (!err && *ns && *ns < MIN_INTERVAL_NS)
		return error_set(error, ERANGE, "'%s' is under %s", argument,
				 duration_brief(MIN_INTERVAL_NS).text);
	return err;
}

const struct option_spec periodic_options[] = {
	{ "top", 0, "N",
	  "list N rows of each table (default 20), or\n"
	  "0 for all; JSON always has all",
	  parse_top },
	{ "interval", 0, "T", "report every T, each time on that stretch alone", parse_interval },
	{},
};
