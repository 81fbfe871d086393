/* SPDX-License-Identifier: GPL-2.0 */
/* One self-contained page: the files of reports/page/assets/, around the JSON that they show. */
#ifndef LATMON_REPORTS_PAGE_HTML_H
#define LATMON_REPORTS_PAGE_HTML_H

#include <jansson.h>
#include <stdio.h>

/* Those files as strings: two for every page, and the script of each. */
extern const char page_style[], page_common[], page_report[], page_diff[];

/* Writes and releases @data, whose "finding" is the heading. */
void html_write(FILE *out, const char *title, const char *script, json_t *data);

#endif
