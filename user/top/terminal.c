// SPDX-License-Identifier: GPL-2.0
#include "top/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/yield.h"
#include "options/messages.h"
#include "record/record.h"

#define ESCAPE_DELAY_MS 50
#define MANY_CELLS	200
#define ROLES		((short)ARRAY_SIZE(styles))
#define DEFAULT		(-1)

/* Colours are middling ones, which show on dark and on light backgrounds. */
static const struct style {
	short basic; /* of 8 colours */
	short rich;  /* of 256 */
	attr_t coloured;
	attr_t plain;
} styles[] = {
	[ROLE_TEXT] = { DEFAULT, DEFAULT, A_NORMAL, A_NORMAL },
	[ROLE_FAINT] = { DEFAULT, 244, A_NORMAL, A_NORMAL },
	[ROLE_STRONG] = { DEFAULT, DEFAULT, A_BOLD, A_BOLD },
	[ROLE_TITLE] = { COLOR_CYAN, 39, A_BOLD, A_BOLD },
	[ROLE_KEY] = { COLOR_CYAN, 39, A_NORMAL, A_BOLD },
	[ROLE_BAR] = { COLOR_CYAN, 37, A_NORMAL, A_NORMAL },
	[ROLE_GOOD] = { COLOR_GREEN, 71, A_NORMAL, A_NORMAL },
	[ROLE_WARNING] = { COLOR_YELLOW, 178, A_BOLD, A_BOLD },
	[ROLE_LATE] = { COLOR_RED, 203, A_BOLD, A_BOLD },
	[ROLE_BADGE] = { COLOR_CYAN, 39, A_REVERSE | A_BOLD, A_REVERSE },
	[ROLE_BADGE_GOOD] = { COLOR_GREEN, 71, A_REVERSE | A_BOLD, A_REVERSE },
	[ROLE_BADGE_WARNING] = { COLOR_YELLOW, 178, A_REVERSE | A_BOLD, A_REVERSE },
	[ROLE_BADGE_LATE] = { COLOR_RED, 203, A_REVERSE | A_BOLD, A_REVERSE },
	[ROLE_HEAT_1] = { COLOR_BLUE, 69, A_NORMAL, A_NORMAL },
	[ROLE_HEAT_2] = { COLOR_CYAN, 38, A_NORMAL, A_NORMAL },
	[ROLE_HEAT_3] = { COLOR_GREEN, 78, A_NORMAL, A_NORMAL },
	[ROLE_HEAT_4] = { COLOR_YELLOW, 185, A_NORMAL, A_NORMAL },
	[ROLE_CAUSE + LATMON_ROLE_NEUTRAL] = { DEFAULT, 244, A_NORMAL, A_NORMAL },
	[ROLE_CAUSE + LATMON_ROLE_TASK] = { COLOR_YELLOW, 172, A_NORMAL, A_NORMAL },
	[ROLE_CAUSE + LATMON_ROLE_KERNEL] = { COLOR_MAGENTA, 170, A_NORMAL, A_NORMAL },
	[ROLE_CAUSE + LATMON_ROLE_IRQS_OFF] = { COLOR_MAGENTA, 170, A_NORMAL, A_NORMAL },
	[ROLE_CAUSE + LATMON_ROLE_IRQ] = { COLOR_BLUE, 69, A_NORMAL, A_NORMAL },
	[ROLE_CAUSE + LATMON_ROLE_SOFTIRQ] = { COLOR_BLUE, 69, A_NORMAL, A_NORMAL },
	[ROLE_CAUSE + LATMON_ROLE_LIMIT] = { COLOR_MAGENTA, 141, A_NORMAL, A_NORMAL },
	[ROLE_CAUSE + LATMON_ROLE_LOCK] = { COLOR_RED, 168, A_NORMAL, A_NORMAL },
	[ROLE_CAUSE + LATMON_ROLE_STALL] = { COLOR_CYAN, 37, A_NORMAL, A_NORMAL },
};

static SCREEN *screen;
static bool coloured;

static bool start_colours(void)
{
	const char *no_colour = getenv("NO_COLOR");

	if ((no_colour && *no_colour) || !has_colors())
		return false;
	if (start_color() == ERR || use_default_colors() == ERR || COLOR_PAIRS <= ROLES)
		return false;
	for (short role = 0; role < ROLES; role++)
		init_pair(role + 1, COLORS >= 256 ? styles[role].rich : styles[role].basic,
			  DEFAULT);
	return true;
}

/* xmalloc_failed() has written its message to the screen that endwin() takes away. */
static void restore_without_memory(void)
{
	if (!screen)
		return;
	terminal_close();
	print_notice("out of memory");
}

bool terminal_open(void)
{
	screen = newterm(NULL, stdout, stdin);
	if (!screen)
		return false;
	if (!tigetstr("cup")) {
		terminal_close();
		return false;
	}
	xatexit(restore_without_memory);
	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, TRUE);
	nodelay(stdscr, TRUE);
	set_escdelay(ESCAPE_DELAY_MS);
	coloured = start_colours();
	return true;
}

void terminal_close(void)
{
	if (!screen)
		return;
	endwin();
	delscreen(screen);
	screen = NULL;
}

void terminal_resize(void)
{
	struct winsize size;

	if (!ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) && size.ws_row && size.ws_col)
		resize_term(size.ws_row, size.ws_col);
	clearok(curscr, TRUE);
}

static void show_cell(const struct cell *cell, int x, int y)
{
	const short role = cell->role < ROLES ? cell->role : ROLE_FAINT;
	const struct style *style = &styles[role];
	const wchar_t text[] = { cell->ch, L'\0' };
	cchar_t styled;

	if (cell->selected)
		setcchar(&styled, text, A_REVERSE, 0, NULL);
	else if (coloured)
		setcchar(&styled, text, style->coloured, role + 1, NULL);
	else
		setcchar(&styled, text, style->plain, 0, NULL);
	mvadd_wch(y, x, &styled);
}

void terminal_show(const struct canvas *canvas)
{
	static unsigned int shown_before;
	const struct cell *cell = canvas->cells;
	unsigned int shown = 0;

	yield_cpu();
	erase();
	for (int y = 0; y < canvas->height; y++)
		for (int x = 0; x < canvas->width; x++, cell++)
			if (cell->ch && (cell->ch != L' ' || cell->selected || cell->role)) {
				show_cell(cell, x, y);
				shown++;
			}
	wnoutrefresh(stdscr);
	yield_cpu();
	/* Filling the screen takes over a millisecond. Else the timer would only add interrupts. */
	if (shown > shown_before + MANY_CELLS)
		yield_often(doupdate);
	else
		doupdate();
	shown_before = shown;
}

int terminal_read_key(void)
{
	int key = getch();

	/* Ctrl-L repaints what another program has written over. */
	if (key == '\f')
		clearok(curscr, TRUE);
	if (key == KEY_ENTER || key == '\r')
		return '\n';
	return key == KEY_BACKSPACE || key == '\b' ? KEY_DEL : key;
}
