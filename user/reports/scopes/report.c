// SPDX-License-Identifier: GPL-2.0
/* A program's marked scopes, grouped by shape. */
#include "base/duration.h"
#include "base/text.h"
#include "reports/culprits/report.h"
#include "reports/scopes/scopes.h"

#define NAME_COLUMNS 34
#define MAX_INDENT   14

struct scopes_state {
	const struct view_env *env;
	struct scopes *scopes;
};

static const double percents[] = { 50, 90, 99, 100 };

static const char *const metric_names[SCOPE_METRICS] = {
	[SCOPE_TOTAL] = "total",
	[SCOPE_SELF] = "self",
	[SCOPE_RUNNING] = "running",
	[SCOPE_WAITING] = "waiting",
	[SCOPE_ASLEEP] = "asleep",
	[SCOPE_UNKNOWN] = "unknown",
	[SCOPE_FROM_ROOT_START] = "from_root_start",
	[SCOPE_FROM_PARENT_START] = "from_parent_start",
	[SCOPE_TO_ROOT_END] = "to_root_end",
	[SCOPE_TO_PARENT_END] = "to_parent_end",
	[SCOPE_SINCE_IMPORTANT] = "since_important",
};

/* Leaves out what is always zero, or the same as another line. */
static bool says_something(const struct scope_row *row, enum scope_metric metric)
{
	const struct hist_totals *totals = &row->hist[metric].totals;

	switch (metric) {
	case SCOPE_SELF:
		return totals->sum_ns != row->hist[SCOPE_TOTAL].totals.sum_ns;
	case SCOPE_FROM_PARENT_START:
	case SCOPE_TO_PARENT_END:
		return row->depth > 1;
	case SCOPE_SINCE_IMPORTANT:
		return totals->sum_ns != row->hist[SCOPE_FROM_ROOT_START].totals.sum_ns;
	default:
		return totals->max_ns;
	}
}

static void write_metric(FILE *out, const struct scope_row *row, enum scope_metric metric,
			 int indent)
{
	const struct hist_view view = hist_view(&row->hist[metric]);

	fprintf(out, "%*s%-*s", indent, "", NAME_COLUMNS - indent, metric_names[metric]);
	for (size_t i = 0; i < ARRAY_SIZE(percents); i++)
		fprintf(out, " %10s", duration_text(hist_percentile(view, percents[i])).text);
	fputc('\n', out);
}

static void write_row(FILE *out, const struct scope_row *row)
{
	const int indent = MIN(2 * row->depth, MAX_INDENT);
	char tag[TEXT_SAFE_SIZE(sizeof(row->location->tag))];
	char file[TEXT_SAFE_SIZE(sizeof(row->location->file))];

	fprintf(out, "%*s%s%s%s, count %s", indent, "",
		text_sanitize(tag, sizeof(tag), row->location->tag),
		row->instant ? ", instant" : "", row->important ? ", important" : "",
		count_text(row->count).text);
	if (row->location->line)
		fprintf(out, ", at %s:%u", text_sanitize(file, sizeof(file), row->location->file),
			row->location->line);
	fputc('\n', out);
	for (enum scope_metric metric = 0; metric < SCOPE_METRICS; metric++)
		if (says_something(row, metric))
			write_metric(out, row, metric, indent + 1);
	holders_write_text(out, indent + 1, &row->holders);
}

static void write_shape(FILE *out, const struct shape *shape, uint64_t start_ns)
{
	char key[160];

	fprintf(out, "\nShape %s", text_sanitize(key, sizeof(key), shape->key));
	if (!shape->rows->instant)
		fprintf(out, ", slowest at %.6f s",
			(double)earlier(shape->slowest_start_ns, start_ns) / NS_PER_S);
	if (!shape->rows->instant && shape->slowest_tid != LATMON_NONE)
		fprintf(out, " in thread %u", shape->slowest_tid);
	fprintf(out, "\n%*s %10s %10s %10s %10s\n", NAME_COLUMNS, "", "p50", "p90", "p99", "max");
	for (unsigned int i = 0; i < shape->row_count; i++)
		write_row(out, &shape->rows[i]);
}

static uint64_t slowest_of(const struct shape *shape)
{
	return shape->rows->hist[SCOPE_TOTAL].totals.max_ns;
}

static size_t rank_by_slowest(const struct shapes *shapes, size_t index)
{
	const uint64_t ours = slowest_of(shapes->list[index]);
	size_t rank = 0;

	for (size_t i = 0; i < shapes->count; i++)
		rank += slowest_of(shapes->list[i]) + (i < index) > ours;
	return rank;
}

static void write_count(FILE *out, uint64_t count, const char *what)
{
	if (count)
		fprintf(out, "%s: %s\n", what, count_text(count).text);
}

static void write_counts(FILE *out, const struct mark_counts *counts)
{
	fprintf(out, "Marks: %s\n", count_text(counts->marks).text);
	write_count(out, counts->lost,
		    "Marks lost, mostly to a full buffer, for which raise --ring-size");
	write_count(out, counts->unplaced, "Marks of threads that got no buffer");
	write_count(out, counts->damaged, "Marks that were overwritten by the program");
	write_count(out, counts->unended, "Scopes that were not seen to end");
	write_count(out, counts->unbegun, "Ends without a beginning");
	write_count(out, counts->oversized,
		    "Scopes too large or deep, whose inner scopes count as outermost");
}

void scopes_write_text(FILE *out, const struct scopes *scopes, size_t limit)
{
	const struct shapes *shapes = &scopes->shapes;
	size_t hidden = 0;

	write_counts(out, &scopes->nesting.counts);
	for (size_t i = 0; i < shapes->count; i++) {
		if (!limit || i < limit || rank_by_slowest(shapes, i) < limit)
			write_shape(out, shapes->list[i], scopes->threads.start_ns);
		else
			hidden++;
	}
	if (hidden)
		fprintf(out, "\nand %s more; --top 0 lists them all\n", count_text(hidden).text);
}

static void write_csv_metric(struct csv *csv, const struct shape *shape,
			     const struct scope_row *row, enum scope_metric metric)
{
	const struct hist_view view = hist_view(&row->hist[metric]);

	csv_text(csv, shape->key);
	csv_text(csv, row->path);
	csv_text(csv, row->location->file);
	csv_number(csv, row->location->line);
	csv_text(csv, metric_names[metric]);
	csv_number(csv, row->count);
	csv_number_if(csv, view.totals.count, view.totals.sum_ns);
	for (size_t i = 0; i < ARRAY_SIZE(percents); i++)
		csv_number_if(csv, view.totals.count, hist_percentile(view, percents[i]));
	holders_write_csv(csv, metric == SCOPE_WAITING ? &row->holders : &(struct holders){});
	csv_end_row(csv);
}

/* A line for each metric of each row. */
static void write_csv(FILE *out, const struct scopes *scopes)
{
	struct csv csv = { .out = out };

	csv_header(
		&csv,
		"shape,path,file,line,metric,count,sum_ns,p50_ns,p90_ns,p99_ns,max_ns," HOLDERS_COLUMNS);
	for (size_t i = 0; i < scopes->shapes.count; i++) {
		const struct shape *shape = scopes->shapes.list[i];

		for (const struct scope_row *row = shape->rows;
		     row < shape->rows + shape->row_count; row++)
			for (enum scope_metric metric = 0; metric < SCOPE_METRICS; metric++)
				if (metric == SCOPE_TOTAL || row->hist[metric].totals.count)
					write_csv_metric(&csv, shape, row, metric);
	}
}

static json_t *json_of_row(const struct scope_row *row, const struct names *names)
{
	json_t *object = json_put(json_object(), "path", json_text(row->path));

	json_put(object, "tag", json_text(row->location->tag));
	json_put(object, "file", json_text(row->location->file));
	json_put(object, "line", json_integer(row->location->line));
	json_put(object, "depth", json_integer(row->depth));
	json_put(object, "instant", json_boolean(row->instant));
	json_put(object, "important", json_boolean(row->important));
	json_put(object, "count", json_integer(row->count));
	for (enum scope_metric metric = 0; metric < SCOPE_METRICS; metric++)
		json_put(object, metric_names[metric], json_of_hist(hist_view(&row->hist[metric])));
	return json_with_holders(object, &row->holders, names);
}

static json_t *json_of_shape(const struct shape *shape, const struct names *names)
{
	json_t *object = json_put(json_object(), "shape", json_text(shape->key));
	json_t *rows = json_array();

	for (unsigned int i = 0; i < shape->row_count; i++)
		json_append(rows, json_of_row(&shape->rows[i], names));
	json_put(object, "truncated", json_boolean(shape->truncated));
	json_put(object, "slowest_start_ns", json_integer(shape->slowest_start_ns));
	json_put(object, "slowest_tid", json_of_id(shape->slowest_tid));
	return json_put(object, "rows", rows);
}

static json_t *to_json(void *context)
{
	const struct scopes_state *state = context;
	struct scopes *scopes = state->scopes;
	const struct mark_counts *counts = &scopes->nesting.counts;
	json_t *object = json_pack("{si}", "schema", JSON_SCHEMA), *shapes = json_array();

	scopes_finish(scopes);
	for (size_t i = 0; i < scopes->shapes.count; i++)
		json_append(shapes, json_of_shape(scopes->shapes.list[i], state->env->names));
	json_put(object, "marks", json_integer(counts->marks));
	json_put(object, "lost_marks", json_integer(counts->lost));
	json_put(object, "unplaced_marks", json_integer(counts->unplaced));
	json_put(object, "damaged_marks", json_integer(counts->damaged));
	json_put(object, "unended", json_integer(counts->unended));
	json_put(object, "unbegun", json_integer(counts->unbegun));
	json_put(object, "oversized", json_integer(counts->oversized));
	return json_put(object, "shapes", shapes);
}

static void *create(const struct view_env *env)
{
	struct scopes_state *state = xmalloc(sizeof(*state));

	*state = (struct scopes_state){ env, scopes_new(env->info->description.start_ns) };
	return state;
}

static void add_record(void *context, const struct latmon_record *record)
{
	const struct scopes_state *state = context;

	scopes_add(state->scopes, record);
}

static int finish(void *context, struct error *error __maybe_unused)
{
	const struct scopes_state *state = context;
	const struct view_env *env = state->env;

	scopes_finish(state->scopes);
	if (env->format == FORMAT_CSV)
		write_csv(env->out, state->scopes);
	else
		scopes_write_text(env->out, state->scopes, env->row_limit);
	return 0;
}

static void destroy(void *context)
{
	struct scopes_state *state = context;

	scopes_free(state->scopes);
	free(state);
}

const struct view scopes_view = {
	.name = "scopes",
	.summary = "a program's marked scopes, and who delayed them",
	.formats = FORMATS_TABULAR,
	.needs = CAPTURE_SCOPES,
	.records = HOLDER_RECORDS | MARK_RECORDS,
	.takes_top = true,
	.create = create,
	.add_record = add_record,
	.json = to_json,
	.finish = finish,
	.destroy = destroy,
};
