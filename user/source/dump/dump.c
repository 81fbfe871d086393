// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "base/alloc.h"
#include "record/outlier_counts.h"
#include "source/dump/dump.h"
#include "source/dump/parser.h"

#define DUMP_SCHEMA 1
#define LINE_SIZE   (64 << 10)
#define DIGITS	    "0123456789"

/* Room for a boot log above the dump, yet a wrong file is refused quickly. */
#define MAX_PREAMBLE (16 << 20)

/* The header has no record type. */
#define LINE_START LATMON_RECORD_PAD

enum found {
	FOUND_END,
	FOUND_RECORD,
	FOUND_START,
	FOUND_NOTHING,
};

struct dump_line {
	bool ended;   /* by a line end, and not by the end of the file */
	bool clipped; /* it did not fit */
	size_t length;
	char text[LINE_SIZE];
};

struct dump {
	struct input *input;
	struct capture_info *info;
	bool begun;	 /* a line of latmon's has been found */
	bool has_causes; /* some wait of this run had them, so all have */
	struct capture_description start;
	struct dump_line line;
	struct dump_parser parser;
	struct outlier_counts counts;
};

static int refuse_byte(const struct dump *dump, int byte, struct error *error)
{
	return error_set(error, EILSEQ, "%s: byte %" PRIu64 " is %s",
			 dump->begun ? "the dump is not plain text" :
				       "not a latmon capture, nor a dump in plain text",
			 dump->input->position,
			 byte ? "a terminal escape; save dumps with 'cat /dev/latmon >FILE'" :
				"a zero, as in UTF-16; convert such a dump to UTF-8 with iconv");
}

/* Appends the text up to a line end. Returns the byte that ended it, 0 for none, or -errno. */
static int append_line(struct dump *dump, struct error *error)
{
	struct dump_line *line = &dump->line;
	int byte;

	while (dump->begun || dump->input->position < MAX_PREAMBLE) {
		byte = input_byte(dump->input);
		if (byte == '\n' || byte == '\r')
			return byte;
		if (byte == EOF)
			break;
		if (!byte || byte == '\x1b') {
			const int err = refuse_byte(dump, byte, error);

			return !byte && dump->begun && input_ends_in_zeros(dump->input) ? 0 : err;
		}
		/* The module writes only ASCII. Dropping the rest disposes of a byte order mark. */
		if (line->length + 1 == sizeof(line->text))
			line->clipped = true;
		else if ((byte >= ' ' && byte <= '~') || byte == '\t')
			line->text[line->length++] = (char)MAX(byte, ' ');
	}
	return input_check(dump->input, error);
}

/* Such as "[   12.345678]". No value of latmon's has one: spaces in names are escaped. */
static char *find_kernel_stamp(char *text)
{
	for (; (text = strchr(text, '[')); text++) {
		const char *at = text + 1 + strspn(text + 1, " ");

		at += strspn(at, DIGITS);
		if (*at == '.' && strspn(at + 1, DIGITS) == 6 && at[7] == ']' &&
		    (at[8] == ' ' || at[8] == '['))
			return text;
	}
	return NULL;
}

/* On a console, a kernel message can land in the middle of a line, which goes on after it. */
static bool drop_kernel_message(struct dump_line *line, size_t from)
{
	char *stamp = find_kernel_stamp(line->text + from);

	/* A logger may put such a stamp before each of latmon's own lines. */
	if (!stamp || (stamp == line->text && strstr(stamp, "type=")))
		return false;
	*stamp = '\0';
	line->length = stamp - line->text;
	return true;
}

/* Returns 1 with a line that is not empty, 0 at the end, or -errno. */
static int read_line(struct dump *dump, struct error *error)
{
	struct dump_line *line = &dump->line;
	int previous_end = 0;
	bool goes_on;

	line->length = 0;
	line->clipped = false;
	do {
		const size_t before = line->length;
		const int end = append_line(dump, error);
		const bool rest_of_crlf = previous_end == '\r' && line->length == before;

		if (end < 0)
			return end;
		line->text[line->length] = '\0';
		line->ended = end;
		goes_on = drop_kernel_message(line, before) || rest_of_crlf || !line->length;
		previous_end = end;
	} while (goes_on && line->ended);
	return line->length > 0;
}

/* With the first key, so that a command like "grep type=wait" is not taken for a damaged line. */
static bool opens_line(const char *text, unsigned int type)
{
	const struct latmon_layout *layout = latmon_layout_of(type);
	const char *name = layout ? layout->name : "start", *key = "schema";
	const size_t length = strlen(name);

	if (layout ? layout->not_in_dumps : type != LINE_START)
		return false;
	if (layout) {
		const struct latmon_field *first = latmon_field_next(layout, NULL, LATMON_IN_TEXT);

		key = latmon_field_precedes_time(first) ? first->key : "time_ns";
	}
	return !strncmp(text, name, length) && text[length] == ' ' &&
	       !strncmp(text + length + 1, key, strlen(key)) &&
	       text[length + 1 + strlen(key)] == '=';
}

/* Finds the last opening in the line. One before it belongs to a line that lost its end. */
static char *find_opening(struct dump *dump, enum latmon_record_type *found)
{
	char *start = NULL;

	for (char *at = dump->line.text; (at = strstr(at, "type=")); at++) {
		for (unsigned int type = 0; type < LATMON_RECORD_USER; type++) {
			if (!opens_line(at + strlen("type="), type))
				continue;
			dump->info->skipped += !!start;
			*found = type;
			start = at;
		}
	}
	return start;
}

static int parse_start(struct dump *dump, char *line, struct error *error)
{
	const uint64_t schema = dump_parse_start(&dump->parser, line, &dump->start);

	if (schema > DUMP_SCHEMA)
		return error_set(error, EPROTONOSUPPORT,
				 "the dump has schema %" PRIu64
				 " and this latmon reads schema %d; use a newer latmon",
				 schema, DUMP_SCHEMA);
	dump->has_causes = false;
	return FOUND_START;
}

static int parse_record(struct dump *dump, char *line, enum latmon_record_type type)
{
	struct dump_parser *parser = &dump->parser;
	const struct latmon_wait *wait = &parser->record.wait;

	dump_parse_record(parser, line, type);
	if (record_as_delay(&wait->header) && !parser->damaged) {
		dump->has_causes |= wait->cause_count;
		parser->damaged =
			record_delay(&wait->header) && dump->has_causes && !wait->cause_count;
	}
	return FOUND_RECORD;
}

/* Returns an enum found, or -errno. */
static int parse_line(struct dump *dump, struct error *error)
{
	const struct dump_line *line = &dump->line;
	enum latmon_record_type type = LINE_START;
	char *start = find_opening(dump, &type);
	int found;

	if (!start) {
		dump->info->cut |=
			!line->ended &&
			!strncmp(line->text, "type=", MIN(line->length, strlen("type=")));
		return FOUND_NOTHING;
	}
	found = type == LINE_START ? parse_start(dump, start, error) :
				     parse_record(dump, start, type);
	if (found < 0 || !(dump->parser.damaged || line->clipped)) {
		dump->info->unended = !line->ended;
		dump->begun = true;
		return found;
	}
	dump->info->skipped += line->ended;
	dump->info->cut |= !line->ended;
	return FOUND_NOTHING;
}

static int find_next(struct dump *dump, struct error *error)
{
	int found = FOUND_NOTHING;

	while (found == FOUND_NOTHING) {
		const int result = read_line(dump, error);

		if (result <= 0)
			return result ?: FOUND_END;
		found = parse_line(dump, error);
	}
	return found;
}

/* For the output of tail(1) or grep(1). */
static void describe_without_header(struct dump *dump)
{
	const struct latmon_record *first = &dump->parser.record.header;

	dump->info->headless = true;
	dump->info->description.start_ns =
		record_time(first) - MIN(record_delay(first), record_time(first));
}

int dump_open(struct dump **dump, struct input *input, struct capture_info *info,
	      struct name_store *names, struct error *error)
{
	int found;

	*dump = xcalloc(1, sizeof(**dump));
	(*dump)->input = input;
	(*dump)->info = info;
	(*dump)->parser.names = names;
	info->is_dump = true;
	found = find_next(*dump, error);
	if (found == FOUND_START)
		info->description = (*dump)->start;
	else if (found == FOUND_RECORD)
		describe_without_header(*dump);
	else if (found == FOUND_END && (info->skipped || info->cut))
		return error_set(
			error, EBADMSG,
			"the dump has no whole line; if a terminal wrapped them, save it with 'cat /dev/latmon >FILE'");
	else if (found == FOUND_END)
		return error_set(error, EINVAL,
				 "not a latmon capture, nor the output of 'cat /dev/latmon'");
	return MIN(found, 0);
}

static int deliver_record(struct dump *dump, const struct sink *sink)
{
	const struct latmon_record *record = &dump->parser.record.header;
	struct capture_info *info = dump->info;

	if (info->headless && !info->period_ns && record_as_tick(record)) {
		info->period_ns = record_as_tick(record)->period_ns;
		info->description.config.period_ns = info->period_ns;
	}
	if (info->headless && record_as_delay(record))
		info->description.config.flags |= kind_flag(record_as_delay(record)->kind);
	outlier_counts_add(&dump->counts, record);
	return sink->record(sink->context, record);
}

int dump_read(struct dump *dump, const struct sink *sink, struct error *error)
{
	struct capture_info *info = dump->info;
	int found, err = info->headless ? deliver_record(dump, sink) : 0;

	while (!err && (found = find_next(dump, error)) != FOUND_END) {
		info->restarts += found == FOUND_START;
		err = found == FOUND_RECORD ? deliver_record(dump, sink) : MIN(found, 0);
	}
	if (err)
		return err;
	cpuset_for_each(cpu, &info->description.cpus)
		outlier_counts_add_cpu(&dump->counts, cpu);
	dump->counts.interval.snapshot = (struct latmon_snapshot){
		.size = sizeof(struct latmon_snapshot),
		.start_ns = info->description.start_ns,
		.end_ns = info->end_ns,
	};
	return sink->interval(sink->context, &dump->counts.interval);
}

void dump_close(struct dump *dump)
{
	outlier_counts_clear(&dump->counts);
	free(dump);
}
