/* SPDX-License-Identifier: GPL-2.0 */
/* Keeping the page's texts small, however long and frequent its names are. */
#ifndef LATMON_REPORTS_PAGE_TEXTS_H
#define LATMON_REPORTS_PAGE_TEXTS_H

#include "format/json.h"

/* As json_text(), but cut to the length of a name. */
json_t *json_name(const char *text);

/* Takes the buckets out of @value, cuts its long names, and returns it. */
json_t *json_slim(json_t *value);

/* The number of @name in @numbers, an object whose keys are in the order of their numbers. */
json_t *json_name_number(json_t *numbers, const char *name);

/* Releases @numbers, and gives its names by number. */
json_t *json_of_names(json_t *numbers);

#endif
