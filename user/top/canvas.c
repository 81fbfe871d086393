// SPDX-License-Identifier: GPL-2.0
#include "top/canvas.h"

#include "base/alloc.h"

/* Views always draw with these characters; other locales get the stand-in for each. */
static const wchar_t glyphs[] = L"▁▂▃▄▅▆▇█░▒▓■─│·…▲▼›├└";
static const char stand_ins[] = "..::||##.+*#-|-~^v>|`";

void canvas_resize(struct canvas *canvas, int width, int height)
{
	const size_t count = (size_t)width * height;

	canvas->cells = xrealloc(canvas->cells, count * sizeof(*canvas->cells));
	canvas->width = width;
	canvas->height = height;
	for (size_t i = 0; i < count; i++)
		canvas->cells[i] = (struct cell){ .ch = L' ' };
}

struct area canvas_area(struct canvas *canvas)
{
	return (struct area){ canvas, 0, 0, canvas->width, canvas->height };
}

static int used_width(const struct canvas *canvas, int y)
{
	int width = canvas->width;

	while (width && canvas->cells[y * canvas->width + width - 1].ch == L' ')
		width--;
	return width;
}

void canvas_print(const struct canvas *canvas, FILE *out)
{
	int height = canvas->height;

	while (height && !used_width(canvas, height - 1))
		height--;
	for (int y = 0; y < height; y++) {
		const struct cell *cell = &canvas->cells[y * canvas->width];

		for (int left = used_width(canvas, y); left; left--, cell++) {
			if (cell->ch >= 0x80)
				fprintf(out, "%lc", (wint_t)cell->ch);
			else if (cell->ch)
				fputc(cell->ch, out);
		}
		fputc('\n', out);
	}
}

struct area cut_top(struct area *area, int height)
{
	struct area part = *area;

	part.height = clamp(height, 0, area->height);
	area->y += part.height;
	area->height -= part.height;
	return part;
}

struct area cut_bottom(struct area *area, int height)
{
	struct area part = *area;

	*area = cut_top(&part, part.height - height);
	return part;
}

struct area cut_left(struct area *area, int width)
{
	struct area part = *area;

	part.width = clamp(width, 0, area->width);
	area->x += part.width;
	area->width -= part.width;
	return part;
}

struct area cut_right(struct area *area, int width)
{
	struct area part = *area;

	*area = cut_left(&part, part.width - width);
	return part;
}

struct area area_at(struct area area, int x, int y)
{
	cut_left(&area, x);
	cut_top(&area, y);
	return cut_top(&area, 1);
}

static struct cell *first_cell(const struct area *area)
{
	return &area->canvas->cells[area->y * area->canvas->width + area->x];
}

void area_select(struct area area)
{
	for (; area.height; cut_top(&area, 1))
		for (int x = 0; x < area.width; x++)
			first_cell(&area)[x].selected = true;
}

void area_copy(struct area to, struct area from)
{
	for (; to.height && from.height; cut_top(&to, 1), cut_top(&from, 1))
		memcpy(first_cell(&to), first_cell(&from), to.width * sizeof(struct cell));
}

/* Steps over one character. What it returns is one or two columns wide. */
static wchar_t next_char(const struct canvas *canvas, const char **text)
{
	wchar_t ch;
	const unsigned int length = text_decode(*text, &ch);

	*text += MAX(length, 1);
	if (length > 1 && !canvas->unicode)
		return wcschr(glyphs, ch) ? stand_ins[wcschr(glyphs, ch) - glyphs] : L'?';
	return length && wcwidth(ch) > 0 ? ch : L'?';
}

int shown_width(const struct canvas *canvas, const char *text)
{
	int width = 0;

	while (*text)
		width += wcwidth(next_char(canvas, &text));
	return width;
}

/* The end of the longest start of @text that fits in @width columns. */
static const char *fitting_end(const struct canvas *canvas, const char *text, int width)
{
	for (const char *next = text; *text; text = next) {
		width -= wcwidth(next_char(canvas, &next));
		if (width < 0)
			break;
	}
	return text;
}

static void put_span(struct area *line, enum role role, const char *text, const char *end)
{
	while (text < end) {
		wchar_t ch = next_char(line->canvas, &text);
		struct area room = cut_left(line, wcwidth(ch));

		for (int x = 0; room.height && x < room.width; x++)
			first_cell(&room)[x] = (struct cell){ .ch = x ? 0 : ch, .role = role };
	}
}

bool put_whole(struct area *line, enum role role, const char *text)
{
	if (shown_width(line->canvas, text) > line->width)
		return false;
	put_span(line, role, text, text + strlen(text));
	return true;
}

void put(struct area *line, enum role role, const char *text)
{
	const char *end;

	if (put_whole(line, role, text))
		return;
	end = fitting_end(line->canvas, text, line->width - 1);
	while (end > text && strchr("0123456789.", end[-1]))
		end--;
	put_span(line, role, text, end);
	put_whole(line, role, "…");
	cut_left(line, line->width);
}

void put_repeated(struct area *line, enum role role, const char *glyph, int count)
{
	while (count-- > 0)
		put_whole(line, role, glyph);
}

void put_right(struct area *line, enum role role, const char *text)
{
	const int width = shown_width(line->canvas, text);
	struct area room = cut_right(line, width <= line->width ? width : 0);

	put_whole(&room, role, text);
}

void put_wrapped(struct area *area, enum role role, const char *text)
{
	while (*text && area->height) {
		struct area line = cut_top(area, 1);
		const char *end = fitting_end(line.canvas, text, line.width);

		if (*end)
			end = memrchr(text, ' ', end - text + 1);
		if (!end || !area->height) {
			put(&line, role, text);
			end = strchrnul(text, ' ');
		} else {
			put_span(&line, role, text, end);
		}
		text = end + strspn(end, " ");
	}
}

void put_labelled(struct area *area, int width, enum role role, const char *label, const char *text)
{
	struct area column = *area, margin = cut_left(&column, width);

	put(&margin, role, label);
	put_wrapped(&column, ROLE_TEXT, text);
	cut_top(area, column.y - area->y);
}
