/* SPDX-License-Identifier: GPL-2.0 */
/* The output formats, by name. */
#ifndef LATMON_FORMAT_FORMAT_H
#define LATMON_FORMAT_FORMAT_H

#include "base/error.h"

enum format {
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_CSV,
	FORMAT_HTML,
	FORMAT_FOLDED,
	FORMAT_PPROF,
	FORMAT_SVG,
	FORMAT_CHROME,
	FORMAT_HGRM,
	FORMAT_CYCLICTEST,
	FORMAT_COUNT,
};

#define FORMAT_BIT(format) (1U << (format))
#define FORMATS_TABULAR	   (FORMAT_BIT(FORMAT_TEXT) | FORMAT_BIT(FORMAT_JSON) | FORMAT_BIT(FORMAT_CSV))

const char *format_name(enum format format);

/* The format that the ending of a file's name stands for, or FORMAT_COUNT. */
enum format format_of_path(const char *path);

/* Writes the FORMAT_BIT()s in @formats as "text, json, csv". Returns @buffer. */
char *format_list(char *buffer, size_t size, unsigned int formats);

/* Accepts the name of one of @formats. An error lists them. */
int format_parse(const char *text, unsigned int formats, enum format *format, struct error *error);

#endif
