/* SPDX-License-Identifier: GPL-2.0 */
/* Building and writing JSON. Each function takes its arguments' references, and returns one. */
#ifndef LATMON_FORMAT_JSON_H
#define LATMON_FORMAT_JSON_H

#include <jansson.h>
#include <stdio.h>

#include "base/base.h"

/* These three return their first argument. */
json_t *json_append(json_t *array, json_t *value);
json_t *json_put(json_t *object, const char *key, json_t *value);
json_t *json_join(json_t *object, json_t *more);

/* A callback that appends @text to the json_t * that @array points to. */
void json_append_text(void *array, const char *text);

json_t *json_integer_if(bool known, uint64_t value);

/* Takes any bytes. NULL and the empty string give null. */
json_t *json_text(const char *text);

/* Writes one line of ASCII, or none for null. */
void json_write_line(FILE *out, json_t *value);

#endif
