// SPDX-License-Identifier: GPL-2.0
/* The lines that explain an outlier, kept so that a view can pick from them. */
#include "base/alloc.h"
#include "top/views/view.h"

/* The frames of a cause stand under its words, past its time and its share. */
#define MIN_CAUSE_INDENT 11

static void keep_line(void *context, enum line_role role, const char *text)
{
	struct explained *explained = context;
	unsigned int causes = 0, cause = 0;

	for (size_t i = 0; i < explained->count; i++)
		causes += explained->lines[i].role == LINE_CAUSE;
	if (role == LINE_CAUSE)
		cause = causes;
	else if (role == LINE_FRAME)
		cause = strspn(text, " ") >= MIN_CAUSE_INDENT ? causes - 1 : OWN_STACK;
	*array_append(explained->lines, explained->count) =
		(struct explained_line){ role, cause, xstrdup(text) };
}

struct explained explained_new(const struct scene *scene, const struct latmon_record *record)
{
	struct explained explained = {};

	explain_record(record, scene->model->names, keep_line, &explained);
	return explained;
}

const char *explained_find(const struct explained *explained, enum line_role role,
			   unsigned int cause)
{
	for (size_t i = 0; i < explained->count; i++) {
		const struct explained_line *line = &explained->lines[i];

		if (line->role == role && line->cause == cause)
			return line->text + strspn(line->text, " ");
	}
	return "";
}

const char *words_of_cause(const char *text)
{
	text += strcspn(text, "%");
	return text + strspn(text, "% ");
}

void explained_free(struct explained *explained)
{
	while (explained->count)
		free(explained->lines[--explained->count].text);
	free(explained->lines);
}
