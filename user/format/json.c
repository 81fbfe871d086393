// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <stdlib.h>

#include "base/text.h"
#include "format/json.h"

json_t *json_append(json_t *array, json_t *value)
{
	json_array_append_new(array, value);
	return array;
}

json_t *json_put(json_t *object, const char *key, json_t *value)
{
	json_object_set_new(object, key, value);
	return object;
}

json_t *json_join(json_t *object, json_t *more)
{
	json_object_update_new(object, more);
	return object;
}

void json_append_text(void *array, const char *text)
{
	json_append(*(json_t **)array, json_text(text));
}

json_t *json_integer_if(bool known, uint64_t value)
{
	return known ? json_integer(value) : json_null();
}

json_t *json_text(const char *text)
{
	char valid[TEXT_SAFE_SIZE(PATH_MAX)];

	return text && *text ? json_string(text_to_utf8(valid, sizeof(valid), text)) : json_null();
}

void json_write_line(FILE *out, json_t *value)
{
	/* ASCII, so that no name can send C1 controls or bidirectional marks to a terminal. */
	char *line = json_dumps(value, JSON_COMPACT | JSON_ENSURE_ASCII);

	if (line)
		fprintf(out, "%s\n", line);
	free(line);
	json_decref(value);
}
