// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <pprof.pb-c.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/text.h"
#include "reports/profile/export.h"

#define FOLDED_NAME_SIZE 2048
#define GZIP_WRAPPER	 16 /* added to the window's bits */
#define MEMORY_LEVEL	 8  /* zlib's default */

/* The format has no escapes, and takes a leaf such as "worker 3" to end in a second count. */
static char *fold_frame(char *name, const struct frame *frame)
{
	char *space;

	text_sanitize(name, FOLDED_NAME_SIZE - strlen("_[k]"), frame->name);
	for (char *at = name; (at = strchr(at, ';'));)
		*at = ':';
	space = strrchr(name, ' ');
	if (space && !space[1 + strspn(space + 1, "0123456789.")])
		*space = '_';
	return stpcpy(strchr(name, '\0'), frame->kind == FRAME_KERNEL ? "_[k]" : "");
}

struct folding {
	FILE *out;
	char *ends[CALL_PATH_MAX + 1]; /* of the line down to each depth, after its semicolon */
	char line[(CALL_PATH_MAX + 1) * FOLDED_NAME_SIZE];
};

static void fold_node(void *context, const struct call_node *node)
{
	struct folding *folding = context;
	char *end = fold_frame(folding->ends[node->depth - 1], node->cost.frame);

	if (node->cost.self.ns)
		fprintf(folding->out, "%s %" PRIu64 "\n", folding->line, node->cost.self.ns);
	*end = ';';
	folding->ends[node->depth] = end + 1;
}

void folded_write(FILE *out, const struct call_tree *tree)
{
	struct folding *folding = xcalloc(1, sizeof(*folding));

	folding->out = out;
	folding->ends[0] = folding->line;
	if (tree->cpu != LATMON_NONE)
		folding->ends[0] += sprintf(folding->line, "cpu%" PRIu32 ";", tree->cpu);
	call_tree_walk(tree, 0, fold_node, folding);
	free(folding);
}

struct numbered {
	uint64_t number; /* from 1, in order of appearance */
	UT_hash_handle hh;
	char key[];
};

/*
 * Protobuf messages that follow each other read as one, with their lists joined. So each string,
 * function and sample is written as a Profile of its own, as soon as it is needed.
 */
struct pprof {
	ProtobufCBuffer buffer; /* first, for append() */
	FILE *out;
	z_stream gzip;
	struct numbered *strings, *mappings;
	enum subset subset;
	bool *frame_written;
	size_t frame_count;
};

static void write_gzip(struct pprof *writer, const uint8_t *data, size_t size, int flush)
{
	unsigned char block[4096];

	writer->gzip.next_in = data;
	writer->gzip.avail_in = size;
	do {
		writer->gzip.next_out = block;
		writer->gzip.avail_out = sizeof(block);
		deflate(&writer->gzip, flush);
		fwrite(block, 1, sizeof(block) - writer->gzip.avail_out, writer->out);
	} while (!writer->gzip.avail_out);
}

static void append(ProtobufCBuffer *buffer, size_t size, const uint8_t *data)
{
	write_gzip((struct pprof *)buffer, data, size, Z_NO_FLUSH);
}

/* @part needs no PPROF__PROFILE__INIT, as all its defaults are 0. */
static void write_part(struct pprof *writer, Pprof__Profile part)
{
	part.base.descriptor = &pprof__profile__descriptor;
	pprof__profile__pack_to_buffer(&part, &writer->buffer);
}

static int64_t string_index(struct pprof *writer, const char *raw)
{
	char safe[TEXT_SAFE_SIZE(1024)];
	char *text = text_sanitize(safe, sizeof(safe), raw);
	struct numbered *string = hash_get(writer->strings, key, text, strlen(text) + 1);

	if (!string->number) {
		string->number = HASH_COUNT(writer->strings);
		write_part(writer, (Pprof__Profile){ .n_strings = 1, .strings = &text });
	}
	return string->number - 1;
}

static uint64_t mapping_id(struct pprof *writer, const struct frame *frame)
{
	const char *fallback = frame->kind == FRAME_KERNEL ? "[kernel]" : "[unknown]";
	const int64_t key[] = { string_index(writer, *frame->module ? frame->module : fallback),
				string_index(writer, frame->build_id) };
	struct numbered *known = hash_get(writer->mappings, key, key, sizeof(key));
	Pprof__Mapping mapping = PPROF__MAPPING__INIT, *list = &mapping;

	if (known->number)
		return known->number;
	mapping.id = known->number = HASH_COUNT(writer->mappings);
	mapping.file = key[0];
	mapping.build_id = key[1];
	mapping.has_functions = true;
	write_part(writer, (Pprof__Profile){ .n_mappings = 1, .mappings = &list });
	return mapping.id;
}

/* A frame is one function and one location, with the same id. They are written at its first use. */
static uint64_t location_id(struct pprof *writer, const struct frame *frame)
{
	const uint64_t id = frame->index + 1;
	Pprof__Line line = PPROF__LINE__INIT, *lines = &line;
	Pprof__Function function = PPROF__FUNCTION__INIT, *functions = &function;
	Pprof__Location location = PPROF__LOCATION__INIT, *locations = &location;

	if (writer->frame_written[frame->index])
		return id;
	writer->frame_written[frame->index] = true;
	function.id = location.id = line.function_id = id;
	function.name = string_index(writer, frame->name);
	location.mapping_id = frame_is_code(frame) ? mapping_id(writer, frame) : 0;
	location.address = frame->address;
	location.n_lines = 1;
	location.lines = &lines;
	write_part(writer, (Pprof__Profile){ .n_functions = 1,
					     .functions = &functions,
					     .n_locations = 1,
					     .locations = &locations });
	return id;
}

static Pprof__Label text_label(struct pprof *writer, const char *key, const char *text)
{
	Pprof__Label label = PPROF__LABEL__INIT;

	label.key = string_index(writer, key);
	label.text = string_index(writer, text);
	return label;
}

/* As text, because pprof drops a label whose number is 0. */
static Pprof__Label id_label(struct pprof *writer, const char *key, uint32_t id)
{
	return text_label(writer, key,
			  id == LATMON_NONE ? "none" : text_printf("%" PRIu32, id).text);
}

static void write_sample(struct pprof *writer, const struct profile *profile,
			 const struct profile_stack *stack)
{
	Pprof__Label cpu = id_label(writer, "cpu", stack->key.cpu);
	Pprof__Label pid = id_label(writer, "pid", stack->key.pid);
	Pprof__Label tid = id_label(writer, "tid", stack->key.tid);
	Pprof__Label comm =
		text_label(writer, "comm", profile->frames[stack_frame(stack, 0)]->name);
	Pprof__Label *labels[] = { &cpu, &pid, &tid, &comm };
	int64_t values[] = { stack->weight.samples, stack->weight.ns };
	uint64_t locations[CALL_PATH_MAX];
	Pprof__Sample sample = PPROF__SAMPLE__INIT, *samples = &sample;

	for (unsigned int i = stack->depth - 1; i > 0; i--)
		locations[sample.n_location_ids++] =
			location_id(writer, profile->frames[stack_frame(stack, i)]);
	sample.location_ids = locations;
	sample.n_values = ARRAY_SIZE(values);
	sample.values = values;
	sample.n_labels = ARRAY_SIZE(labels);
	sample.labels = labels;
	write_part(writer, (Pprof__Profile){ .n_samples = 1, .samples = &samples });
}

static Pprof__Quantity quantity(struct pprof *writer, const char *name, const char *unit)
{
	Pprof__Quantity result = PPROF__QUANTITY__INIT;

	result.name = string_index(writer, name);
	result.unit = string_index(writer, unit);
	return result;
}

static void write_header(struct pprof *writer, const struct capture_info *info)
{
	const bool is_cpu_time =
		writer->subset == SUBSET_ALL || writer->subset == SUBSET_AFTER_WAKEUP;
	Pprof__Quantity count = quantity(writer, "samples", "count");
	Pprof__Quantity cpu = quantity(writer, "cpu", "nanoseconds");
	Pprof__Quantity time = is_cpu_time ? cpu : quantity(writer, "delay", "nanoseconds");
	Pprof__Quantity *types[] = { &count, &time };
	Pprof__Profile part = PPROF__PROFILE__INIT;

	part.n_sample_types = ARRAY_SIZE(types);
	part.sample_types = types;
	part.time_ns = info->description.realtime_ns;
	part.duration_ns = info->end_ns - MIN(info->end_ns, info->description.start_ns);
	part.period_type = &cpu;
	part.period = info->period_ns;
	write_part(writer, part);
}

struct pprof *pprof_open(FILE *out, enum subset subset)
{
	struct pprof *writer = xcalloc(1, sizeof(*writer));

	*writer = (struct pprof){ .buffer = { append }, .out = out, .subset = subset };
	if (deflateInit2(&writer->gzip, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + GZIP_WRAPPER,
			 MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
		xmalloc_failed(0);
	return writer;
}

void pprof_take_stacks(struct pprof *writer, struct profile *profile)
{
	string_index(writer, "");
	while (writer->frame_count < profile->frame_count)
		array_append(writer->frame_written, writer->frame_count);
	for (size_t i = 0; i < profile->stack_count; i++) {
		const struct profile_stack *stack = profile->stacks[i];

		if (stack->key.subset == writer->subset && !stack_is_apart(stack))
			write_sample(writer, profile, stack);
	}
	profile_drop_stacks(profile);
}

void pprof_finish(struct pprof *writer, const struct capture_info *info)
{
	write_header(writer, info);
	write_gzip(writer, NULL, 0, Z_FINISH);
}

void pprof_free(struct pprof *writer)
{
	deflateEnd(&writer->gzip);
	hash_free_all(writer->strings);
	hash_free_all(writer->mappings);
	free(writer->frame_written);
	free(writer);
}
