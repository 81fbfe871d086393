// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "record/record.h"
#include "reports/page/html.h"

/* The assembler reads the files, from the top of the tree. user/page.mk tells make. */
#define FILE_BYTES(name) ".incbin \"user/reports/page/assets/" name "\"\n"
#define EMBED(symbol, files)                                                  \
	asm(".pushsection .rodata\n.global " #symbol "\n" #symbol ":\n" files \
	    ".byte 0\n.popsection")

EMBED(page_style, FILE_BYTES("page.css"));
EMBED(page_common, FILE_BYTES("elements.js") FILE_BYTES("table.js"));
/* clang-format off */
EMBED(page_report,
      FILE_BYTES("plot.js") FILE_BYTES("charts.js") FILE_BYTES("selection.js") FILE_BYTES("heat.js")
      FILE_BYTES("timeline.js") FILE_BYTES("outliers.js") FILE_BYTES("late.js") FILE_BYTES("flame.js")
      FILE_BYTES("tables.js") FILE_BYTES("calls.js") FILE_BYTES("finding.js") FILE_BYTES("report.js"));
/* clang-format on */
EMBED(page_diff, FILE_BYTES("diff.js"));

/* Nothing can be fetched, and the script cannot turn a string into markup even by mistake. */
#define POLICY                                                                        \
	"default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; " \
	"base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"

/* JSON has these characters only inside strings, where an escape means the same. */
static void write_escaped(FILE *out, const char *text, bool in_script)
{
	for (; *text; text++) {
		if (!strchr("<>&", *text))
			fputc(*text, out);
		else if (in_script)
			fprintf(out, "\\u%04x", *text);
		else
			fprintf(out, "&#%d;", *text);
	}
}

/* So that a role without a colour fails the build. */
#pragma GCC diagnostic error "-Wswitch"

/* One of those that page.css defines. Green is left for what is well. */
static const char *colour_of(enum latmon_cause_role role)
{
	switch (role) {
	case LATMON_ROLE_TASK:
		return "blue";
	case LATMON_ROLE_KERNEL:
		return "purple";
	case LATMON_ROLE_IRQS_OFF:
		return "brown";
	case LATMON_ROLE_IRQ:
		return "orange";
	case LATMON_ROLE_SOFTIRQ:
		return "teal";
	case LATMON_ROLE_LIMIT:
		return "red";
	case LATMON_ROLE_LOCK:
		return "pink";
	case LATMON_ROLE_STALL:
		return "olive";
	case LATMON_ROLE_NEUTRAL:
		break;
	}
	return "grey";
}

/* The class .cause-KEYWORD for each cause. */
static void write_cause_classes(FILE *out)
{
	for (unsigned int type = 0; type < CAUSE_TYPES; type++)
		fprintf(out, ".cause-%s { --tone: var(--%s); }\n", cause_name(type),
			colour_of(latmon_cause_info(type)->role));
}

void html_write(FILE *out, const char *title, const char *script, json_t *data)
{
	char *text = json_dumps(data, JSON_COMPACT | JSON_ENSURE_ASCII);

	fprintf(out,
		"<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
		"<meta http-equiv=\"Content-Security-Policy\" content=\"" POLICY "\">\n"
		"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
		"<title>%s</title>\n<style>\n%s",
		title, page_style);
	write_cause_classes(out);
	fprintf(out, "</style>\n<nav><b>%s</b></nav>\n<main>\n<h1>", title);
	write_escaped(out, json_string_value(json_object_get(data, "finding")), false);
	fputs("</h1>\n<noscript>The charts and tables need JavaScript.</noscript>\n</main>\n"
	      "<script type=\"application/json\" id=\"data\">",
	      out);
	write_escaped(out, text, true);
	fprintf(out, "</script>\n<script>\n'use strict';\n%s%s</script>\n</html>\n", page_common,
		script);
	free(text);
	json_decref(data);
}
