// SPDX-License-Identifier: GPL-2.0
#include <sys/utsname.h>

#include "base/clock.h"
#include "base/text.h"
#include "source/module/machine.h"
#include "source/module/reader.h"

#define append(field, ...) text_append(field, sizeof(field), __VA_ARGS__)

static void describe_machine(struct capture_description *description)
{
	struct utsname name;

	if (uname(&name))
		return;
	append(description->host, "%s", name.nodename);
	append(description->kernel, "%s", name.release);
	append(description->architecture, "%s", name.machine);
	append(description->preemption, "%s", machine_preemption("", name.version).text);
}

static bool selects_all_cpus(const struct settings *settings)
{
	struct cpuset others;

	cpuset_read(&others, "possible");
	if (settings->all_cpus || !cpuset_count(&others))
		return settings->all_cpus;
	cpuset_subtract(&others, &settings->cpus);
	return !cpuset_count(&others);
}

int capture_describe(struct capture_description *description, struct monitor *monitor,
		     const struct settings *settings, char *const *command, uint64_t start_ns,
		     struct error *error)
{
	*description = (struct capture_description){
		.start_ns = start_ns,
		.realtime_ns = wall_time_ns(start_ns),
		.config = settings->config,
		.all_cpus = selects_all_cpus(settings),
		.recorder = LATMON_VERSION,
	};
	describe_machine(description);
	for (unsigned int i = 0; i < settings->rule_count; i++)
		rule_describe(description->filter, sizeof(description->filter),
			      &settings->rules[i]);
	traits_describe(description->filter, sizeof(description->filter), &settings->traits);
	for (char *const *word = command; word && *word; word++)
		append(description->command, "%s%s", word == command ? "" : " ", *word);
	return monitor_get_cpus(monitor, LATMON_CPUS_SEEN, &description->cpus, error);
}

static int deliver_interval(const struct module_reader *reader, const struct interval *interval)
{
	if (reader->stall_names)
		namer_rewrite_interval(reader->namer, interval,
				       &reader->source->info.description.config, reader->stopped);
	return source_deliver_interval(reader->source, reader->sink, interval);
}

int module_read_begin(const struct module_reader *reader, bool with_interval)
{
	struct capture_info *info = &reader->source->info;
	struct capture_description *description = &info->description;
	const struct interval *first = NULL;
	int err;

	err = monitor_get_cpus(reader->monitor, LATMON_CPUS_SEEN, &description->cpus,
			       reader->error);
	if (!err && with_interval)
		err = monitor_snapshot(reader->monitor, &first, reader->error);
	if (err)
		return err;
	description->start_ns = first ? first->snapshot.start_ns : record_clock_ns();
	description->realtime_ns = wall_time_ns(description->start_ns);
	info->clock = clock_record_of(description->start_ns, description->realtime_ns);
	err = source_begin(reader->sink);
	return err || !first ? err : deliver_interval(reader, first);
}

int module_read_interval(const struct module_reader *reader)
{
	const struct interval *interval;
	const int err = monitor_snapshot(reader->monitor, &interval, reader->error);

	return err ?: deliver_interval(reader, interval);
}

static int deliver(void *context, const struct latmon_record *record)
{
	const struct module_reader *reader = context;

	fail_over_add_record(&reader->source->fail_over, record, reader->source->names);
	return reader->sink->record(reader->sink->context, record);
}

static int deliver_with_clock(void *context, const struct latmon_record *record)
{
	const struct module_reader *reader = context;
	struct clock_record *clock = &reader->source->info.clock;
	const struct sink *sink = reader->sink;
	int err = 0;

	if (wall_clock_stepped(clock, record))
		err = sink->record(sink->context, &clock->header);
	return err ?: deliver(context, record);
}

int module_read_records(struct module_reader *reader, int limit, bool with_clock)
{
	const struct sink *sink = reader->sink;
	const bool judges = reader->source->fail_over.judges;
	const record_handler handler = with_clock ? deliver_with_clock :
				       judges	  ? deliver :
						    sink->record;
	void *context = with_clock || judges ? reader : sink->context;

	if (reader->stall_names != NAME_ALL_STALLS)
		return monitor_drain(reader->monitor, limit, handler, context, reader->error);
	reader->namer->deliver = handler;
	reader->namer->context = context;
	return namer_poll(reader->namer) ?:
		       monitor_drain(reader->monitor, limit, namer_offer, reader->namer,
				     reader->error);
}
