// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "reports/page/texts.h"

#define MAX_NAME 160

/* Cuts a string between UTF-8 characters. */
static json_t *clip(json_t *string)
{
	const char *text = json_string_value(string);
	char clipped[MAX_NAME + sizeof("...")];
	int length = MAX_NAME;

	if (json_string_length(string) <= MAX_NAME)
		return string;
	while ((text[length] & 0xc0) == 0x80)
		length--;
	snprintf(clipped, sizeof(clipped), "%.*s...", length, text);
	json_string_set(string, clipped);
	return string;
}

json_t *json_name(const char *text)
{
	return clip(json_text(text));
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the views' documents. */
json_t *json_slim(json_t *value)
{
	json_object_del(value, "buckets");
	for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
		if (strcmp(json_object_iter_key(at), "remedy") != 0)
			json_slim(json_object_iter_value(at));
	for (size_t i = 0; i < json_array_size(value); i++)
		json_slim(json_array_get(value, i));
	return clip(value);
}

json_t *json_name_number(json_t *numbers, const char *name)
{
	json_t *text = json_name(name);
	const char *key = json_string_value(text) ?: "";
	json_t *number = json_object_get(numbers, key);

	if (!number) {
		number = json_integer((json_int_t)json_object_size(numbers));
		json_put(numbers, key, number);
	}
	json_decref(text);
	return json_incref(number);
}

json_t *json_of_names(json_t *numbers)
{
	json_t *names = json_array();

	for (void *at = json_object_iter(numbers); at; at = json_object_iter_next(numbers, at))
		json_append(names, json_string(json_object_iter_key(at)));
	json_decref(numbers);
	return names;
}
