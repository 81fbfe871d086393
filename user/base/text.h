/* SPDX-License-Identifier: GPL-2.0 */
/* Making untrusted bytes, such as task names and paths, safe to show. */
#ifndef LATMON_BASE_TEXT_H
#define LATMON_BASE_TEXT_H

#include "base/base.h"

/* Room for @length bytes after text_sanitize(). */
#define TEXT_SAFE_SIZE(length) (4 * (length) + 1)

/*
 * Copies @text for a terminal. Control characters, invalid UTF-8, invisible or bidirectional
 * formatting, and whatever the locale cannot show become \xNN. Cuts between characters if
 * @size is too small. Returns @buffer.
 */
char *text_sanitize(char *buffer, size_t size, const char *text);

/* Copies @text as valid UTF-8, whatever the locale: only invalid bytes become \xNN. */
char *text_to_utf8(char *buffer, size_t size, const char *text);

/* Returns the length of the UTF-8 character at @text, or 0 if it is not well formed. */
unsigned int text_decode(const char *text, wchar_t *character);

/* Undoes \xNN in place, except for \x00. Returns @text. */
char *text_unescape(char *text);

/* The columns that sanitized text takes. */
unsigned int text_width(const char *text);

/* Sanitizes @text into exactly @columns: padded with spaces, or cut and ended with '~'. */
char *text_fit(char *buffer, size_t size, const char *text, unsigned int columns);

/* Whether the locale, as set by setlocale(), is UTF-8. */
bool text_is_utf8(void);

/* Whether @text is @word, in any case and between any blanks. */
bool text_is_word(const char *text, const char *word);

/* Appends to the string in @buffer, as far as it fits. */
void text_append(char *buffer, size_t size, const char *format, ...) __printf(3, 4);

/* Returned by value, so that text_printf(...).text can be an argument. Longer text is cut. */
struct printed_text {
	char text[1024];
};

struct printed_text text_printf(const char *format, ...) __printf(1, 2);

struct count_text {
	char text[28];
};

/* "1,234,567" */
struct count_text count_text(uint64_t count);

/* The ending of a noun after @count: "" or "s". */
const char *plural(uint64_t count);

#endif
