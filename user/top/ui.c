// SPDX-License-Identifier: GPL-2.0
#include "top/ui.h"

#include <errno.h>
#include <string.h>

#include "top/terminal.h"
#include "top/verdict.h"

#define FAR (INT32_MAX / 2)

static struct page new_page(const struct view *view)
{
	struct page page = { .view = view, .sort = view->ranked ? SORT_BY_RANK : 0 };

	while (view->sort && strcmp(view->columns[page.sort].title, view->sort))
		page.sort++;
	return page;
}

void ui_init(struct ui *ui, struct model *model)
{
	*ui = (struct ui){ .model = model, .interval_ns = NS_PER_S, .group = SUBJECT_TASK };
	for (int tab = 0; tab < tab_count; tab++)
		ui->tabs[tab] = new_page(tabs[tab]);
}

struct page *ui_page(struct ui *ui)
{
	return ui->depth ? &ui->opened[ui->depth - 1] : &ui->tabs[ui->tab];
}

struct scene ui_scene(struct ui *ui)
{
	return (struct scene){
		.model = ui->model,
		.window = ui->last_interval ? &ui->model->last : &ui->model->total,
		.page = ui_page(ui),
		.group = ui->group,
		/* From the total, so that the axes do not jump from frame to frame. */
		.scale = scale_for(&ui->model->total.stats),
	};
}

static void place_cursor(struct page *page, const struct table *table, int cursor)
{
	page->cursor = clamp(cursor, 0, (int)table->count - 1);
	if (table->count)
		page->cursor_key = table->rows[page->cursor].key;
}

static int find_cursor(const struct page *page, const struct table *table)
{
	for (size_t i = 0; page->following && i < table->count; i++)
		if (table->rows[i].key == page->cursor_key)
			return i;
	return page->cursor;
}

void ui_list(struct ui *ui)
{
	struct page *page = ui_page(ui);
	struct scene scene = ui_scene(ui);

	ui->table = (struct table){ page->view->columns, ui->table.rows, .scale = scene.scale,
				    .sort = page->sort, .reversed = page->reversed };
	if (!page->view->list)
		return;
	page->view->list(&scene, &ui->table);
	table_filter(&ui->table, page->filter);
	table_sort(&ui->table);
	place_cursor(page, &ui->table, find_cursor(page, &ui->table));
}

/* The row under the cursor, or NULL. */
static const struct row *ui_selection(struct ui *ui)
{
	return ui->table.count ? &ui->table.rows[ui_page(ui)->cursor] : NULL;
}

bool ui_has_tab(const struct ui *ui, int tab)
{
	return tab == ui->tab || !(tabs[tab]->needs & ~ui->model->setup.config.flags);
}

/* Leaves @depth pages open above the tab. */
static void close_pages(struct ui *ui, int depth)
{
	while (ui->depth > depth)
		outlier_put(ui->opened[--ui->depth].outlier);
}

void ui_show_tab(struct ui *ui, int tab)
{
	close_pages(ui, 0);
	ui->tab = tab;
}

/* Puts a page on top, in place of one of the same view and of all above that. */
static struct page *ui_open(struct ui *ui, const struct view *view)
{
	for (int depth = 0; depth < ui->depth; depth++)
		if (ui->opened[depth].view == view)
			close_pages(ui, depth);
	ui->opened[ui->depth++] = new_page(view);
	return ui_page(ui);
}

static void ui_move(struct ui *ui, int distance)
{
	struct page *page = ui_page(ui);

	if (page->view->document) {
		/* Only drawing finds its end. */
		page->scroll = clamp(page->scroll + distance, 0, INT16_MAX);
		return;
	}
	place_cursor(page, &ui->table, page->cursor + distance);
	/* At the top it stays with the newest or the worst, whichever that becomes. */
	page->following = page->cursor > 0;
}

static bool has_list(struct ui *ui)
{
	return ui_page(ui)->view->list;
}

static bool has_series(struct ui *ui)
{
	return ui_page(ui)->view->has_series;
}

static bool has_groups(struct ui *ui)
{
	return ui_page(ui)->view->grouped;
}

static bool is_live(struct ui *ui)
{
	return !ui->model->file;
}

static bool can_open(struct ui *ui)
{
	const struct row *row = ui_selection(ui);

	return row && (row->outlier || row->subject.type != SUBJECT_NONE);
}

static bool can_go_back(struct ui *ui)
{
	return ui->depth || *ui_page(ui)->filter;
}

static bool is_on_cpu(struct ui *ui)
{
	return is_live(ui) && ui_selection(ui) && ui_selection(ui)->subject.type == SUBJECT_CPU;
}

static struct outlier *worst_outlier(struct ui *ui)
{
	return verdict_of(ui->model, ui_scene(ui).window).first;
}

static bool can_explain_worst(struct ui *ui)
{
	return !ui_page(ui)->view->document && worst_outlier(ui);
}

static void quit(struct ui *ui, int argument __maybe_unused)
{
	ui->quit = true;
}

static void toggle_help(struct ui *ui, int argument __maybe_unused)
{
	if (ui_page(ui)->view == &help_view)
		close_pages(ui, ui->depth - 1);
	else
		ui_open(ui, &help_view);
}

static void explain_worst(struct ui *ui, int argument __maybe_unused)
{
	ui_open(ui, &explanation_view)->outlier = outlier_get(worst_outlier(ui));
}

static void open_row(struct ui *ui, int argument __maybe_unused)
{
	const struct row *row = ui_selection(ui);
	struct page *page;

	if (row->outlier) {
		ui_open(ui, &explanation_view)->outlier = outlier_get(row->outlier);
		return;
	}
	ui_page(ui)->following = true;
	page = ui_open(ui, &worst_view);
	page->subject = row->subject;
	snprintf(page->name, sizeof(page->name), "%s", row->texts[0]);
}

static void go_back(struct ui *ui, int argument __maybe_unused)
{
	if (*ui_page(ui)->filter)
		ui_page(ui)->filter[0] = '\0';
	else
		close_pages(ui, ui->depth - 1);
}

static void turn_page(struct ui *ui, int direction)
{
	ui_move(ui, direction * MAX(ui->page_height, 1));
}

static void next_tab(struct ui *ui, int direction)
{
	int tab = ui->tab;

	do {
		tab = (tab + tab_count + direction) % tab_count;
	} while (!ui_has_tab(ui, tab));
	ui_show_tab(ui, tab);
}

static void next_series(struct ui *ui, int argument __maybe_unused)
{
	struct page *page = ui_page(ui);

	do {
		page->series = (page->series + 1) % LATMON_ALL_SERIES;
	} while (!page->view->has_series(page->series) ||
		 !series_is_measured(&ui->model->setup.config, page->series));
}

static void next_group(struct ui *ui, int argument __maybe_unused)
{
	ui->group = ui->group == SUBJECT_CGROUP ? SUBJECT_TASK : ui->group + 1;
	ui_move(ui, -FAR);
}

/* Direction 0 reverses the order. */
static void change_sort(struct ui *ui, int direction)
{
	struct page *page = ui_page(ui);
	const struct column *columns = page->view->columns;
	const int first = page->view->ranked ? SORT_BY_RANK : 0;
	int end = 0;

	while (columns[end].title && columns[end].type != COLUMN_HISTOGRAM)
		end++;
	page->sort += direction;
	if (page->sort < first)
		page->sort = end - 1;
	else if (page->sort >= end)
		page->sort = first;
	page->reversed = !direction && !page->reversed;
	ui_move(ui, -FAR);
}

static int answer_filter(struct ui *ui, const char *text, struct error *error)
{
	struct page *page = ui_page(ui);

	if (strlen(text) >= sizeof(page->filter))
		return error_set(error, E2BIG, "a filter has at most %d bytes", FILTER_SIZE - 1);
	memcpy(page->filter, text, strlen(text) + 1);
	return 0;
}

static void ask(struct ui *ui, int key)
{
	const struct prompt prompts[] = {
		{ 'c', "CPUs", "such as 0-3,8 or all", false, ui->controls.choose_cpus },
		{ 't', "Threshold", "such as 500us or 2ms", false, ui->controls.set_threshold },
		{ '/', "Filter", "part of a name", true, answer_filter },
	};

	for (size_t i = 0; i < ARRAY_SIZE(prompts); i++)
		if (prompts[i].key == key)
			ui->prompt = prompts[i];
	ui->typed[0] = '\0';
	if (ui->prompt.as_typed)
		ui->prompt.answer(ui, ui->typed, &ui->message);
}

static void toggle_cpu(struct ui *ui, int argument __maybe_unused)
{
	struct cpuset cpus = ui->model->setup.selected;
	unsigned int cpu = ui_selection(ui)->subject.id;
	char list[CPUSET_TEXT_SIZE];

	if (cpuset_has(&ui->model->setup.active, cpu) &&
	    cpuset_count(&ui->model->setup.active) == 1) {
		error_set(&ui->message, EINVAL, "CPU %u is the only one being measured", cpu);
		return;
	}
	if (cpuset_has(&cpus, cpu))
		cpuset_remove(&cpus, cpu);
	else
		cpuset_add(&cpus, cpu);
	ui->controls.choose_cpus(ui, cpuset_format(&cpus, list, sizeof(list)), &ui->message);
}

static void toggle_window(struct ui *ui, int argument __maybe_unused)
{
	ui->last_interval = !ui->last_interval;
}

static void toggle_pause(struct ui *ui, int argument __maybe_unused)
{
	ui->model->paused = !ui->model->paused;
}

static void change_interval(struct ui *ui, int direction)
{
	static const unsigned int steps_ms[] = { 100, 200, 500, 1000, 2000, 5000, 10000, 60000 };
	const int count = ARRAY_SIZE(steps_ms);

	for (int i = direction > 0 ? 0 : count - 1; i >= 0 && i < count; i += direction) {
		uint64_t ns = steps_ms[i] * NS_PER_MS;

		if (direction > 0 ? ns > ui->interval_ns : ns < ui->interval_ns) {
			ui->interval_ns = ns;
			return;
		}
	}
}

static void reset(struct ui *ui, int argument __maybe_unused)
{
	ui->controls.reset(ui);
}

static void save(struct ui *ui, int argument __maybe_unused)
{
	ui->good_news = !ui->controls.save(ui, &ui->message);
}

/* clang-format off */
const struct binding bindings[] = {
	{ { 'q', 'Q' }, "q", "quit", "quit", quit, 0, NULL },
	{ { '?', 'h', KEY_F(1) }, "? h F1", "this help", "help", toggle_help, 0, NULL },
	{ { KEY_ESCAPE, KEY_DEL }, "Esc", "go back, or clear the filter", "back",
	  go_back, 0, can_go_back },
	{ { '\n' }, "Enter", "explain a row's delay, or list its worst outliers", "open",
	  open_row, 0, can_open },
	{ { 'x' }, "x", "in the CPUs view, switch the selected CPU on or off", "on/off",
	  toggle_cpu, 0, is_on_cpu },
	{ { 's' }, "s", "show the next series: wakeup, preempted, timer, tick, stall", "series",
	  next_series, 0, has_series },
	{ { 'w' }, "w", "explain the delay that the verdict names", "why",
	  explain_worst, 0, can_explain_worst },
	{ { 'b' }, "b", "group the tasks by thread, process or cgroup", "group",
	  next_group, 0, has_groups },
	{ { 'S' }, "S", "save the last minute's outliers as a capture", "save", save, 0, is_live },
	{ { ' ' }, "Space", "pause the screen; measuring goes on", "pause",
	  toggle_pause, 0, is_live },
	{ { 'i' }, "i", "show the last interval, or everything since the start", "window",
	  toggle_window, 0, is_live },
	{ { 'c', 'C' }, "c", "choose the CPUs to measure", "CPUs", ask, 'c', is_live },
	{ { '/' }, "/", "filter the rows", "filter", ask, '/', has_list },
	{ { '>', '.' }, "<> R", "sort by another column, or reverse the order", "sort",
	  change_sort, 1, has_list },
	{ { '<', ',' }, NULL, NULL, NULL, change_sort, -1, has_list },
	{ { 'R' }, NULL, NULL, NULL, change_sort, 0, has_list },
	{ { 'r' }, "r", "reset: forget all figures and outliers", "reset", reset, 0, is_live },
	{ { 't' }, "t", "set the threshold for outliers", "threshold", ask, 't', is_live },
	{ { '+', '=' }, "+-", "lengthen or shorten the interval", "interval",
	  change_interval, 1, is_live },
	{ { '-' }, NULL, NULL, NULL, change_interval, -1, is_live },
	{ {}, "1-9 0", "go to a view", NULL, ui_show_tab, 0, NULL }, /* see handle_key() */
	{ { '\t', KEY_RIGHT }, "Left Right Tab", "go to the previous or the next view", NULL,
	  next_tab, 1, NULL },
	{ { KEY_BTAB, KEY_LEFT }, NULL, NULL, NULL, next_tab, -1, NULL },
	{ { KEY_DOWN, 'j' }, "Up Down k j", "move; also PgUp, PgDn, Home or g, End or G", NULL,
	  ui_move, 1, NULL },
	{ { KEY_UP, 'k' }, NULL, NULL, NULL, ui_move, -1, NULL },
	{ { KEY_NPAGE }, NULL, NULL, NULL, turn_page, 1, NULL },
	{ { KEY_PPAGE }, NULL, NULL, NULL, turn_page, -1, NULL },
	{ { KEY_END, 'G' }, NULL, NULL, NULL, ui_move, FAR, NULL },
	{ { KEY_HOME, 'g' }, NULL, NULL, NULL, ui_move, -FAR, NULL },
	{},
};
/* clang-format on */

static const struct binding *find_binding(int key)
{
	for (const struct binding *binding = bindings; binding->act; binding++)
		for (size_t i = 0; i < ARRAY_SIZE(binding->keys) && binding->keys[i]; i++)
			if (binding->keys[i] == key)
				return binding;
	return NULL;
}

static void edit(char *text, int key)
{
	size_t length = strlen(text);

	if (key == KEY_ESCAPE || key == KEY_CLEAR_LINE) {
		length = 0;
	} else if (key == KEY_DEL) {
		/* A character is its first byte and those that continue it. */
		while (length && (text[--length] & 0xc0) == 0x80)
			;
	} else if (key >= ' ' && key <= UINT8_MAX && length < PROMPT_SIZE - 1) {
		text[length++] = key;
	}
	text[length] = '\0';
}

/* A refused answer stays in the line to be mended, and @ui->message says why. */
static void prompt_key(struct ui *ui, int key)
{
	int err = 0;

	edit(ui->typed, key);
	if (key == '\n' || ui->prompt.as_typed)
		err = ui->prompt.answer(ui, ui->typed, &ui->message);
	if (key == KEY_ESCAPE || (key == '\n' && !err))
		ui->prompt.label = NULL;
}

void handle_key(struct ui *ui, int key)
{
	static const char tab_keys[] = TAB_KEYS;
	const struct binding *binding = find_binding(key);
	const char *tab_key = key <= UINT8_MAX ? memchr(tab_keys, key, tab_count) : NULL;

	ui->message.message[0] = '\0';
	ui->good_news = false;
	if (ui->prompt.label) {
		prompt_key(ui, key);
	} else if (binding) {
		ui_list(ui);
		if (!binding->applies || binding->applies(ui))
			binding->act(ui, binding->argument);
	} else if (tab_key) {
		ui_list(ui);
		ui_show_tab(ui, tab_key - tab_keys);
	}
}
