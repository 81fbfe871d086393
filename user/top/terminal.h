/* SPDX-License-Identifier: GPL-2.0 */
/* Shows a canvas and reads keys. Nothing else in latmon-top calls curses. */
#ifndef LATMON_TOP_TERMINAL_H
#define LATMON_TOP_TERMINAL_H

#define NCURSES_WIDECHAR 1
#include <curses.h>

#include "top/canvas.h"

#define KEY_DEL	       0x7f
#define KEY_ESCAPE     0x1b
#define KEY_CLEAR_LINE 0x15 /* Ctrl-U */

/* Returns false, with the terminal untouched, if its type is unknown or too simple. */
bool terminal_open(void);
void terminal_close(void); /* if it is open */

/* Sets COLS and LINES to the terminal's present size, after SIGWINCH. */
void terminal_resize(void);
void terminal_show(const struct canvas *canvas);

/* A byte, a KEY_* of curses, or ERR if no key is waiting. Enter is '\n' and Backspace KEY_DEL. */
int terminal_read_key(void);

#endif
