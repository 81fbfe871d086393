// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fnmatch.h>

#include "base/text.h"
#include "format/format.h"

static const struct {
	const char *name;
	const char *files; /* an fnmatch() pattern for the names of its files, or NULL */
} known_formats[FORMAT_COUNT] = {
	[FORMAT_TEXT] = { "text", "*.txt" },
	[FORMAT_JSON] = { "json", "*.json?(l)" },
	[FORMAT_CSV] = { "csv", "*.csv" },
	[FORMAT_HTML] = { "html", "*.htm?(l)" },
	[FORMAT_FOLDED] = { "folded", "*.folded" },
	[FORMAT_PPROF] = { "pprof", "*.@(pprof|pb.gz)" },
	[FORMAT_SVG] = { "svg", "*.svg" },
	[FORMAT_CHROME] = { "chrome", NULL },
	[FORMAT_HGRM] = { "hgrm", "*.hgrm" },
	[FORMAT_CYCLICTEST] = { "cyclictest", NULL },
};

const char *format_name(enum format format)
{
	return known_formats[format].name;
}

enum format format_of_path(const char *path)
{
	for (enum format format = 0; format < FORMAT_COUNT; format++)
		if (known_formats[format].files &&
		    !fnmatch(known_formats[format].files, path, FNM_EXTMATCH | FNM_CASEFOLD))
			return format;
	return FORMAT_COUNT;
}

char *format_list(char *buffer, size_t size, unsigned int formats)
{
	*buffer = '\0';
	for (enum format format = 0; format < FORMAT_COUNT; format++)
		if (formats & FORMAT_BIT(format))
			text_append(buffer, size, "%s%s", *buffer ? ", " : "", format_name(format));
	return buffer;
}

int format_parse(const char *text, unsigned int formats, enum format *format, struct error *error)
{
	char list[128];

	for (enum format known = 0; known < FORMAT_COUNT; known++) {
		if ((formats & FORMAT_BIT(known)) && text_is_word(text, format_name(known))) {
			*format = known;
			return 0;
		}
	}
	return error_set(error, EINVAL, "'%.64s' is not one of: %s", text,
			 format_list(list, sizeof(list), formats));
}
