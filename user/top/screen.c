// SPDX-License-Identifier: GPL-2.0
#include "top/screen.h"

#include <errno.h>
#include <unistd.h>

#include "top/terminal.h"

#define BATCH_HEIGHT  36
#define KEYS_PER_TURN 64

int screen_open(struct screen *screen, struct loop *loop, struct error *error)
{
	if (!terminal_open())
		return error_set(error, ENOTTY,
				 "cannot draw on this kind of terminal; set TERM, or use -b");
	screen->keys = loop_add_fd(loop, STDIN_FILENO, POLLIN);
	screen_show(screen);
	return 0;
}

void screen_show(struct screen *screen)
{
	draw_frame(&screen->canvas, COLS, LINES, &screen->ui);
	terminal_show(&screen->canvas);
	screen->stale = false;
}

void screen_read_keys(struct screen *screen)
{
	struct ui *ui = &screen->ui;

	if (loop_take_resize()) {
		terminal_resize();
		screen->stale = true;
	}
	ui->quit = screen->keys->revents & ~POLLIN;
	for (int turn = 0; screen->keys->revents && turn < KEYS_PER_TURN && !ui->quit; turn++) {
		const int key = terminal_read_key();

		if (key == ERR)
			return;
		handle_key(ui, key);
		screen->stale = true;
	}
}

int screen_print(struct screen *screen, struct error *error)
{
	draw_frame(&screen->canvas, screen->batch_width, BATCH_HEIGHT, &screen->ui);
	canvas_print(&screen->canvas, stdout);
	if (putchar('\n') == EOF || fflush(stdout))
		return error_set(error, errno, "cannot write to standard output: %m");
	return 0;
}
