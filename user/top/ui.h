/* SPDX-License-Identifier: GPL-2.0 */
/* Where the user is, what they are typing, and what each key does. */
#ifndef LATMON_TOP_UI_H
#define LATMON_TOP_UI_H

#include "top/views/view.h"

#define MAX_DEPTH   3 /* worst outliers, an explanation and help, each at most once */
#define PROMPT_SIZE 256

struct ui;

/* What the screen can ask of the monitor. A refusal changes nothing. A file has none. */
struct controls {
	int (*choose_cpus)(struct ui *ui, const char *list, struct error *error);
	int (*set_threshold)(struct ui *ui, const char *time, struct error *error);
	void (*reset)(struct ui *ui);
	/* Says in @outcome where the capture went, or why it did not. */
	int (*save)(struct ui *ui, struct error *outcome);
};

struct prompt {
	int key;
	const char *label;
	const char *hint;
	bool as_typed; /* it is answered after every key */
	int (*answer)(struct ui *ui, const char *text, struct error *error);
};

struct ui {
	struct model *model;
	struct controls controls;
	bool batch; /* nobody is at the keys */
	bool quit;
	bool last_interval; /* and not since the start */
	uint64_t interval_ns;
	enum subject_type group; /* what a row of tasks stands for: a task, process or cgroup */
	const char *path;	 /* of the file, if it shows one */

	struct page tabs[MAX_TABS];
	int tab;
	struct page opened[MAX_DEPTH];
	int depth;
	struct table table; /* of the top page */
	int page_height;    /* how far it moves for PgDn */

	struct prompt prompt; /* being answered, if it has a label */
	char typed[PROMPT_SIZE];
	struct error message; /* shown until the next key, unless empty */
	bool good_news;	      /* the message is no failure */
};

/* One table of keys drives their actions, the help and the footer. */
struct binding {
	int keys[3];	    /* up to the first 0 */
	const char *label;  /* the footer shows its first word */
	const char *help;   /* NULL if the binding before tells of this one too */
	const char *footer; /* or NULL */
	void (*act)(struct ui *ui, int argument);
	int argument;
	bool (*applies)(struct ui *ui); /* NULL for always */
};

/* In the footer's order. Ends with one that has no action. */
extern const struct binding bindings[];

void ui_init(struct ui *ui, struct model *model);

struct page *ui_page(struct ui *ui);
struct scene ui_scene(struct ui *ui);
/* Makes @ui->table anew from the model, and puts the cursor on one of them. */
void ui_list(struct ui *ui);
/* Whether it is on the bar, and Left and Right stop at it. */
bool ui_has_tab(const struct ui *ui, int tab);
void ui_show_tab(struct ui *ui, int tab);

/* Takes what terminal_read_key() gives. */
void handle_key(struct ui *ui, int key);

/* frame.c: one whole screen. In batch mode a list makes it as high as it needs. */
void draw_frame(struct canvas *canvas, int width, int height, struct ui *ui);

#endif
