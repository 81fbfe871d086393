// SPDX-License-Identifier: GPL-2.0
/* Puts one whole screen together: the status line, the tabs, a view and the footer. */
#include <string.h>

#include "top/ui.h"
#include "top/verdict.h"

#define DOCUMENT_HEIGHT	 1024
#define TABS_FROM_HEIGHT 8
#define SAMPLE_HEIGHT	 12 /* of a list that is not printed whole */

static void draw_counter(struct area *line, const char *name, uint64_t count, bool always)
{
	if (count || always)
		putf_right(line, count ? ROLE_WARNING : ROLE_FAINT, "  %s %s", name,
			   short_count(count).text);
}

static void draw_badge(struct area *line, enum role role, const char *text)
{
	put_right(line, role, text);
	cut_right(line, 1);
}

static void draw_setting(struct area *line, const char *name, const char *value)
{
	if (shown_width(line->canvas, name) + shown_width(line->canvas, value) + 3 > line->width) {
		cut_left(line, line->width);
		return;
	}
	putf(line, ROLE_FAINT, "  %s ", name);
	put(line, ROLE_TEXT, value);
}

static struct duration_text threshold_text(uint64_t ns)
{
	return ns == LATMON_NEVER ? (struct duration_text){ "off" } : duration_brief(ns);
}

static void draw_thresholds(struct area *line, const struct latmon_config *config)
{
	const uint64_t common_ns = config->threshold_ns[LATMON_KIND_WAKEUP];

	draw_setting(line, "threshold", threshold_text(common_ns).text);
	for (unsigned int kind = 0; kind < LATMON_ALL_KINDS; kind++) {
		const bool measured = kind_is_measured(config, kind);
		const uint64_t ns = measured ? LATMON_THRESHOLD(config, kind) : LATMON_NEVER;

		if (ns != common_ns)
			draw_setting(line, kind_name(kind), threshold_text(ns).text);
		if (measured && latmon_rt_threshold(config, kind) != ns)
			draw_setting(line, text_printf("RT %s", kind_name(kind)).text,
				     threshold_text(latmon_rt_threshold(config, kind)).text);
	}
}

static struct label file_label(const char *path)
{
	const char *slash = strrchr(path, '/');
	struct label label;

	text_sanitize(label.text, sizeof(label.text), slash ? slash + 1 : path);
	return label;
}

static void draw_settings(struct area line, const struct ui *ui)
{
	const struct setup *setup = &ui->model->setup;
	char cpus[32];

	if (ui->path)
		putf(&line, ROLE_STRONG, "  %s", file_label(ui->path).text);
	draw_setting(&line, "CPUs", cpuset_format(&setup->active, cpus, sizeof(cpus)));
	if (setup->filtered)
		draw_setting(&line, "tasks", "filtered");
	if (setup->other_monitors)
		draw_setting(&line, "other monitors", count_text(setup->other_monitors).text);
	if (!ui->model->file)
		draw_setting(&line, "every", duration_brief(ui->interval_ns).text);
	if (setup->config.deadline_ns)
		draw_setting(&line, "deadline", duration_brief(setup->config.deadline_ns).text);
	draw_thresholds(&line, &setup->config);
	draw_setting(&line, "period", threshold_text(setup->config.period_ns ?: LATMON_NEVER).text);
}

static uint64_t shown_span(struct ui *ui)
{
	const struct stats *shown = &ui_scene(ui).window->stats;
	const struct capture_info *file = ui->model->file;

	/* Its records can go on past its last interval. */
	if (file && file->description.start_ns)
		return model_age(ui->model, file->description.start_ns);
	return shown->end_ns - shown->start_ns;
}

/* The summary names it, unless something else comes first. */
static void draw_stuck(struct area *line, struct ui *ui)
{
	const struct outlier *stuck = verdict_stuck(ui->model);

	if (!stuck || (ui_page(ui)->view == &summary_view &&
		       stuck == verdict_of(ui->model, ui_scene(ui).window).first))
		return;
	draw_badge(line, ROLE_BADGE_LATE,
		   record_as_stall(stuck->record) ? " STALLED " :
		   record_as_cycle(stuck->record) ? " OVERDUE " :
						    " STARVED ");
}

/* From the right, in order of importance, as a narrow screen loses what is drawn last. */
static void draw_status(struct area line, struct ui *ui)
{
	const struct stats *total = &ui->model->total.stats;
	const struct capture_info *file = ui->model->file;

	if (ui->model->paused)
		draw_badge(&line, ROLE_BADGE_WARNING, " PAUSED ");
	if (file && file->cut)
		draw_badge(&line, ROLE_BADGE_WARNING, " CUT SHORT ");
	draw_counter(&line, "lost", total->total.lost, true);
	putf_right(&line, ROLE_STRONG, " %s %s", ui->last_interval ? "last" : "all",
		   short_span(shown_span(ui)).text);
	cut_right(&line, 1);
	draw_stuck(&line, ui);
	if (file && capture_outliers_only(file))
		put_right(&line, ROLE_WARNING, "  outliers only");
	draw_counter(&line, "failed CPUs", total->failed_cpus, false);
	draw_counter(&line, "untracked", total->untracked, false);
	draw_counter(&line, "thinned", ui->model->total.thinned, false);
	draw_counter(&line, "unexplained", total->total.unexplained, false);
	put_whole(&line, ROLE_TITLE, "latmon");
	draw_settings(line, ui);
}

/* With so many @spaces in each tab, around its key and its title. */
static int tabs_width(const struct ui *ui, int spaces)
{
	int width = 0;

	for (int tab = 0; tab < tab_count; tab++)
		if (ui_has_tab(ui, tab))
			width += strlen("1") + strlen(tabs[tab]->title) + spaces + 1;
	return width - 1;
}

static void draw_tabs(struct area line, struct ui *ui)
{
	const int padding = tabs_width(ui, 3) <= line.width;
	const bool titles = tabs_width(ui, 0) <= line.width;
	const int gap = !titles || tabs_width(ui, 1) <= line.width;

	for (int tab = 0; tab < tab_count; tab++) {
		bool current = tab == ui->tab;

		if (!ui_has_tab(ui, tab))
			continue;
		putf(&line, current ? ROLE_BADGE : ROLE_KEY, "%*c", 1 + padding, TAB_KEYS[tab]);
		if (titles || current)
			putf(&line, current ? ROLE_BADGE : ROLE_TEXT, "%*s%s%*s", gap, "",
			     tabs[tab]->title, padding, "");
		cut_left(&line, 1);
	}
}

static void draw_keys(struct area line, struct ui *ui)
{
	for (const struct binding *binding = bindings; binding->act; binding++) {
		int length;

		if (!binding->footer || (binding->applies && !binding->applies(ui)))
			continue;
		length = strcspn(binding->label, " ");
		if (length + 1 + (int)strlen(binding->footer) > line.width)
			return;
		putf(&line, ROLE_KEY, "%.*s ", length, binding->label);
		put(&line, ROLE_TEXT, binding->footer);
		cut_left(&line, 2);
	}
}

static void draw_prompt(struct area line, const struct ui *ui)
{
	const char *typed = ui->typed;

	putf(&line, ROLE_TITLE, "%s: ", ui->prompt.label);
	/* Its end is the part being typed. */
	while (*typed && shown_width(line.canvas, typed) >= line.width)
		typed++;
	put(&line, ROLE_STRONG, typed);
	area_select(cut_left(&line, 1));
	cut_left(&line, 2);
	put_right(&line, ROLE_FAINT, "; Esc cancels");
	put_right(&line, ROLE_FAINT, ui->prompt.hint);
}

/* Takes what it needs from the bottom of @area: keys, or a prompt, and any message. */
static void draw_footer(struct area *area, struct ui *ui)
{
	const char *message = ui->message.message;

	if (ui->prompt.label)
		draw_prompt(cut_bottom(area, 1), ui);
	else
		draw_keys(cut_bottom(area, area->height > 3), ui);
	if (*message) {
		int width = shown_width(area->canvas, message);
		/* One row to spare, as words do not fill a row. */
		struct area room = cut_bottom(
			area, width <= area->width ? 1 : width / MAX(area->width, 1) + 2);

		put_wrapped(&room, ui->good_news ? ROLE_GOOD : ROLE_LATE, message);
	}
}

/* Says at the right of @line which part is shown, unless all is. */
static void draw_position(struct area *line, int first, int shown, int count)
{
	if (count > shown && shown > 0)
		putf_right(line, ROLE_FAINT, " %d-%d of %d", first + 1, first + shown, count);
}

static void draw_document(struct area area, struct ui *ui, const struct scene *scene)
{
	struct canvas sheet = { .unicode = area.canvas->unicode };
	struct page *page = ui_page(ui);
	struct area rest, text, heading = cut_top(&area, 1);

	canvas_resize(&sheet, area.width, DOCUMENT_HEIGHT);
	rest = text = canvas_area(&sheet);
	page->view->draw(scene, &rest);
	text.height = rest.y;
	area_copy(heading, cut_top(&text, 1));
	page->scroll = clamp(page->scroll, 0, text.height - area.height);
	ui->page_height = area.height;
	draw_position(&heading, page->scroll, area.height, text.height);
	cut_top(&text, page->scroll);
	area_copy(area, text);
	free(sheet.cells);
}

/* @heading is the rule above the list. */
static void draw_list(struct area area, struct area heading, struct ui *ui)
{
	struct page *page = ui_page(ui);
	const int count = ui->table.count;

	ui->page_height = area.height - 1;
	page->scroll = MIN(page->scroll, MIN(page->cursor, count - ui->page_height));
	page->scroll = MAX(0, MAX(page->scroll, page->cursor - ui->page_height + 1));
	draw_position(&heading, page->scroll, ui->page_height, count);
	if (*page->filter)
		putf_right(&heading, ROLE_WARNING, " filter: %s", page->filter);
	if (count)
		draw_table(area, &ui->table, page->scroll, ui->batch ? -1 : page->cursor);
	else
		put(&area, ROLE_FAINT, *page->filter ? "No row matches." : page->view->empty);
}

static void draw_page(struct area area, struct ui *ui, const struct scene *scene)
{
	const struct view *view = scene->page->view;
	const struct area whole = area;

	if (view->has_series && view->heading)
		draw_heading(&area,
			     text_printf("%s %s", series_title(scene->page->series), view->heading)
				     .text);
	else if (view->heading)
		draw_heading(&area, view->heading);
	if (view->draw)
		view->draw(scene, &area);
	if (view->list && area.height)
		draw_list(area, area_at(whole, 0, view->fills_screen ? area.y - whole.y - 1 : 0),
			  ui);
}

void draw_frame(struct canvas *canvas, int width, int height, struct ui *ui)
{
	struct scene scene = ui_scene(ui);
	struct area area;

	ui_list(ui);
	scene.row_count = ui->table.count;
	if (ui->batch)
		height += scene.page->view->fills_screen ? SAMPLE_HEIGHT : ui->table.count;
	canvas_resize(canvas, width, height);
	area = canvas_area(canvas);
	draw_status(cut_top(&area, 1), ui);
	if (!ui->batch) {
		draw_tabs(cut_top(&area, height >= TABS_FROM_HEIGHT), ui);
		draw_footer(&area, ui);
	}
	if (scene.page->view->document)
		draw_document(area, ui, &scene);
	else
		draw_page(area, ui, &scene);
}
