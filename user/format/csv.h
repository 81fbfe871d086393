/* SPDX-License-Identifier: GPL-2.0 */
/* CSV as in RFC 4180, in UTF-8. Write errors are left in the stream. */
#ifndef LATMON_FORMAT_CSV_H
#define LATMON_FORMAT_CSV_H

#include <stdio.h>

#include "base/base.h"

/* Start with { .out = stream }. */
struct csv {
	FILE *out;
	bool in_row;
};

/* A whole row of plain words that are separated by commas already: "tid,comm". */
void csv_header(struct csv *csv, const char *columns);

/*
 * Takes any bytes; NULL is an empty cell. Control characters and invalid UTF-8 become \xNN. What a
 * spreadsheet would run as a formula gets a leading apostrophe.
 */
void csv_text(struct csv *csv, const char *text);

void csv_number(struct csv *csv, uint64_t number);
void csv_decimal(struct csv *csv, double number); /* with four decimals */

/* Empty unless @known. */
void csv_number_if(struct csv *csv, bool known, uint64_t number);

/* Empty for UINT32_MAX, which stands for none. */
void csv_id(struct csv *csv, uint32_t id);

void csv_end_row(struct csv *csv);

#endif
