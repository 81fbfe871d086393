/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A grid of character cells. Views draw into it, and it is then shown through curses or
 * printed, so both give the same frames and a view can be tested without a terminal.
 */
#ifndef LATMON_TOP_CANVAS_H
#define LATMON_TOP_CANVAS_H

#include <stdio.h>
#include <wchar.h>

#include "base/text.h"

/* What a cell is for. Only the terminal knows which colour that means. */
enum role {
	ROLE_TEXT,
	ROLE_FAINT,
	ROLE_STRONG,
	ROLE_TITLE,
	ROLE_KEY,
	ROLE_BAR,
	ROLE_GOOD,
	ROLE_WARNING,
	ROLE_LATE,
	ROLE_BADGE,
	ROLE_BADGE_GOOD,
	ROLE_BADGE_WARNING,
	ROLE_BADGE_LATE,
	ROLE_HEAT_1,
	ROLE_HEAT_2,
	ROLE_HEAT_3,
	ROLE_HEAT_4,
	ROLE_CAUSE, /* plus an enum latmon_cause_role */
};

struct cell {
	wchar_t ch; /* 0 in the right half of a wide character */
	uint8_t role;
	bool selected;
};

struct canvas {
	int width;
	int height;
	bool unicode; /* the locale is UTF-8; otherwise every cell holds ASCII */
	struct cell *cells;
};

/* A rectangle of a canvas, which may be empty. Nothing is ever drawn outside it. */
struct area {
	struct canvas *canvas;
	int x;
	int y;
	int width;
	int height;
};

/* Also blanks it. The caller frees @canvas->cells in the end. */
void canvas_resize(struct canvas *canvas, int width, int height);
struct area canvas_area(struct canvas *canvas);
/* Writes it as plain text, without the blanks that end its lines and the frame. */
void canvas_print(const struct canvas *canvas, FILE *out);

/* These split off a part, or as much of it as there is, and leave the rest in @area. */
struct area cut_top(struct area *area, int height);
struct area cut_bottom(struct area *area, int height);
struct area cut_left(struct area *area, int width);
struct area cut_right(struct area *area, int width);

/* The rest of row @y of @area, from column @x on. */
struct area area_at(struct area area, int x, int y);
void area_select(struct area area);
/* Copies as much as fits of @from, which is as wide as @to. */
void area_copy(struct area to, struct area from);

int shown_width(const struct canvas *canvas, const char *text);

/*
 * These write UTF-8 at the left of @line's first row and take the room used from it. Whatever
 * cannot be shown safely becomes '?'. Text that is too long ends in an ellipsis, never
 * within a number, and uses up the line.
 */
void put(struct area *line, enum role role, const char *text);
void put_repeated(struct area *line, enum role role, const char *glyph, int count);

/* These write all of the text or none of it; the second does so at the right. */
bool put_whole(struct area *line, enum role role, const char *text);
void put_right(struct area *line, enum role role, const char *text);

#define putf(line, role, ...)	    put(line, role, text_printf(__VA_ARGS__).text)
#define putf_right(line, role, ...) put_right(line, role, text_printf(__VA_ARGS__).text)

/* Wraps @text at spaces, and takes the rows used from @area. */
void put_wrapped(struct area *area, enum role role, const char *text);
/* Likewise, beside a margin of @width with @label in it. */
void put_labelled(struct area *area, int width, enum role role, const char *label,
		  const char *text);

#endif
