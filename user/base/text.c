// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <inttypes.h>
#include <langinfo.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "base/text.h"

#define ESCAPE_LENGTH 4

/* Not mbrtowc(), because files must be UTF-8 in any locale. */
unsigned int text_decode(const char *text, wchar_t *character)
{
	static const wchar_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	unsigned char lead = *text;
	unsigned int length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
	wchar_t value = lead & (0x7f >> length);

	*character = lead;
	if (lead < 0x80)
		return 1;
	if (lead < 0xc0 || lead > 0xf4)
		return 0;
	for (unsigned int i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		value = value << 6 | (text[i] & 0x3f);
	}
	if (value < smallest[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
		return 0;
	*character = value;
	return length;
}

/* Characters that reorder or hide text, though wcwidth() accepts them. */
static bool is_formatting(wchar_t c)
{
	return c == 0xad || c == 0x61c || c == 0xfeff || (c >= 0x200b && c <= 0x200f) ||
	       (c >= 0x2028 && c <= 0x202e) || (c >= 0x2060 && c <= 0x206f) ||
	       (c >= 0xfff9 && c <= 0xfffb) || (c >= 0xe0000 && c <= 0xe007f);
}

/* Negative for what a terminal must not get. */
static int shown_width(wchar_t character)
{
	if (character < 0x80)
		return character >= ' ' && character <= '~' ? 1 : -1;
	return text_is_utf8() && !is_formatting(character) ? wcwidth(character) : -1;
}

static int any_width(wchar_t character __maybe_unused)
{
	return 1;
}

/* Copies at most @columns, escaping what @width_of refuses. Returns whether all of it fitted. */
static bool copy(char *buffer, size_t size, const char *text, unsigned int columns,
		 int (*width_of)(wchar_t))
{
	while (*text) {
		wchar_t character;
		unsigned int length = text_decode(text, &character);
		int width = length ? width_of(character) : -1;
		unsigned int bytes = width < 0 ? ESCAPE_LENGTH : length;
		unsigned int taken = width < 0 ? ESCAPE_LENGTH : width;

		if (bytes >= size || taken > columns)
			break;
		if (width < 0)
			snprintf(buffer, size, "\\x%02x", (unsigned char)*text);
		else
			memcpy(buffer, text, length);
		text += width < 0 ? 1 : length;
		buffer += bytes;
		size -= bytes;
		columns -= taken;
	}
	*buffer = '\0';
	return !*text;
}

char *text_sanitize(char *buffer, size_t size, const char *text)
{
	copy(buffer, size, text, UINT_MAX, shown_width);
	return buffer;
}

char *text_to_utf8(char *buffer, size_t size, const char *text)
{
	copy(buffer, size, text, UINT_MAX, any_width);
	return buffer;
}

unsigned int text_width(const char *text)
{
	unsigned int columns = 0;

	while (*text) {
		wchar_t character;
		unsigned int length = text_decode(text, &character);
		int width = length ? shown_width(character) : -1;

		columns += width < 0 ? 1 : width;
		text += MAX(length, 1);
	}
	return columns;
}

char *text_fit(char *buffer, size_t size, const char *text, unsigned int columns)
{
	if (!copy(buffer, size, text, columns, shown_width) && columns) {
		copy(buffer, size, text, columns - 1, shown_width);
		text_append(buffer, size, "~");
	}
	text_append(buffer, size, "%*s", (int)(columns - text_width(buffer)), "");
	return buffer;
}

bool text_is_utf8(void)
{
	return !strcmp(nl_langinfo(CODESET), "UTF-8");
}

bool text_is_word(const char *text, const char *word)
{
	static const char blanks[] = " \t\r\n";
	size_t length = strlen(word);

	text += strspn(text, blanks);
	return !strncasecmp(text, word, length) && !text[length + strspn(text + length, blanks)];
}

void text_append(char *buffer, size_t size, const char *format, ...)
{
	size_t length = strlen(buffer);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(buffer + length, size - length, format, arguments);
	va_end(arguments);
}

struct printed_text text_printf(const char *format, ...)
{
	struct printed_text result;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(result.text, sizeof(result.text), format, arguments);
	va_end(arguments);
	return result;
}

struct count_text count_text(uint64_t count)
{
	struct count_text result = {};
	char digits[24], *next = result.text;
	int length = snprintf(digits, sizeof(digits), "%" PRIu64, count);

	for (int i = 0; i < length; i++) {
		if (i && (length - i) % 3 == 0)
			*next++ = ',';
		*next++ = digits[i];
	}
	return result;
}

const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

char *text_unescape(char *text)
{
	char *to = text;

	for (const char *from = text; *from; to++) {
		const bool escape = !strncmp(from, "\\x", 2) && isxdigit((unsigned char)from[2]) &&
				    isxdigit((unsigned char)from[3]);
		const unsigned long byte =
			escape ? strtoul((char[]){ from[2], from[3], '\0' }, NULL, 16) : 0;

		*to = (char)(byte ?: (unsigned char)*from);
		from += byte ? strlen("\\xNN") : 1;
	}
	*to = '\0';
	return text;
}
