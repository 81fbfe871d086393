// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <limits.h>
#include <string.h>

#include "base/text.h"
#include "format/csv.h"

#define ROW_END "\r\n"

static void begin_cell(struct csv *csv)
{
	if (csv->in_row)
		fputc(',', csv->out);
	csv->in_row = true;
}

void csv_header(struct csv *csv, const char *columns)
{
	fputs(columns, csv->out);
	csv_end_row(csv);
}

/* Some spreadsheets trim spaces before they look. */
static bool looks_like_formula(const char *text)
{
	text += strspn(text, " ");
	return *text && strchr("=+-@", *text);
}

static void write_escaped(FILE *out, const char *text)
{
	for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
		if (at[0] == 0xc2 && at[1] < 0xa0) /* a C1 control */
			fprintf(out, "\\xc2\\x%02x", *++at);
		else if (*at < ' ' || *at == 0x7f)
			fprintf(out, "\\x%02x", *at);
		else if (*at == '"')
			fputs("\"\"", out);
		else
			fputc(*at, out);
	}
}

void csv_text(struct csv *csv, const char *text)
{
	char valid[TEXT_SAFE_SIZE(PATH_MAX)];
	const char *quote;

	begin_cell(csv);
	text_to_utf8(valid, sizeof(valid), text ?: "");
	/* Spreadsheets in many locales split at semicolons. */
	quote = strpbrk(valid, ",;\"") ? "\"" : "";
	fprintf(csv->out, "%s%s", quote, looks_like_formula(valid) ? "'" : "");
	write_escaped(csv->out, valid);
	fputs(quote, csv->out);
}

void csv_number_if(struct csv *csv, bool known, uint64_t number)
{
	begin_cell(csv);
	if (known)
		fprintf(csv->out, "%" PRIu64, number);
}

void csv_number(struct csv *csv, uint64_t number)
{
	csv_number_if(csv, true, number);
}

void csv_decimal(struct csv *csv, double number)
{
	begin_cell(csv);
	fprintf(csv->out, "%.4f", number);
}

void csv_id(struct csv *csv, uint32_t id)
{
	csv_number_if(csv, id != UINT32_MAX, id);
}

void csv_end_row(struct csv *csv)
{
	fputs(ROW_END, csv->out);
	csv->in_row = false;
}
