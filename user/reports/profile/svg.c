// SPDX-License-Identifier: GPL-2.0
/* Each frame is an <svg> of its own, which clips its name at any width of the window. */
#include "base/duration.h"
#include "base/text.h"
#include "reports/profile/svg.h"

#define ROW_HEIGHT 18
#define NARROWEST  2000 /* frames under this fraction of the whole are left out */
#define OUTLINED   0.5	/* percent; an outline would hide a narrower frame */
#define NAME_SIZE  1024

/* Colours are attributes, since some programs that show pictures ignore style sheets. */
static const char *const colours[][3] = {
	[FRAME_USER] = { "#f7c178", "#f9d29b", "#f3ae6b" },
	[FRAME_KERNEL] = { "#a6c8f5", "#bdd7f9", "#93bbee" },
	[FRAME_TASK] = { "#d4d8de", "#d4d8de", "#d4d8de" },
	[FRAME_CUT] = { "#e6e8eb", "#e6e8eb", "#e6e8eb" },
};

/* A click gives a frame the whole width. The picture is complete without this. */
static const char script[] =
	"const frames = [...document.querySelectorAll('svg svg')].map(node => ({ node,\n"
	"\tx: parseFloat(node.getAttribute('x')), width: parseFloat(node.getAttribute('width')) }));\n"
	"for (const zoom of frames) zoom.node.onclick = () => {\n"
	"\tconst place = x => Math.min(100, Math.max(0, 100 * (x - zoom.x) / zoom.width));\n"
	"\tfor (const { node, x, width } of frames) {\n"
	"\t\tnode.setAttribute('x', place(x) + '%');\n"
	"\t\tnode.setAttribute('width', place(x + width) - place(x) + '%');\n"
	"\t}\n"
	"};\n";

struct picture {
	FILE *out;
	const struct call_tree *tree;
	unsigned int top;   /* the row of the root */
	unsigned int depth; /* of the deepest frame */
};

/* XML has no way to write most control characters, so they become \xNN as on a terminal. */
static void write_text(FILE *out, const char *text)
{
	char safe[NAME_SIZE];

	for (text = text_sanitize(safe, sizeof(safe), text); *text; text++) {
		if (strchr("<>&", *text))
			fprintf(out, "&#%d;", *text);
		else
			fputc(*text, out);
	}
}

static void write_frame(void *context, const struct call_node *node)
{
	const struct picture *picture = context;
	const struct frame *frame = node->cost.frame;
	const struct weight total = node->cost.total, left = { .ns = node->left_ns };
	const double percent = 100 * call_tree_share(picture->tree, total);
	const size_t shade = hash_bytes(frame->name, strlen(frame->name)) % ARRAY_SIZE(*colours);
	FILE *out = picture->out;

	fprintf(out, "<svg x=\"%.6f%%\" y=\"%u\" width=\"%.6f%%\" height=\"%u\"><title>",
		100 * call_tree_share(picture->tree, left),
		(picture->top + node->depth) * ROW_HEIGHT, percent, ROW_HEIGHT);
	write_text(out, frame->name);
	if (*frame->module && !frame->is_library)
		write_text(out, text_printf(" (%s)", basename(frame->module)).text);
	fprintf(out, ": %s, %.2f%%</title>", duration_text(total.ns).text, percent);
	fprintf(out, "<rect width=\"100%%\" height=\"%u\" fill=\"%s\"%s/>", ROW_HEIGHT - 1,
		colours[frame->kind][shade], percent < OUTLINED ? "" : " stroke=\"#fff\"");
	fputs("<text x=\"4\" y=\"13\">", out);
	write_text(out, frame->name);
	fputs("</text></svg>\n", out);
}

static void note_depth(void *context, const struct call_node *node)
{
	struct picture *picture = context;

	picture->depth = MAX(picture->depth, node->depth);
}

/* Returns the number of lines that are not empty, and writes them unless @out is NULL. */
static unsigned int write_heading(FILE *out, const char *text)
{
	unsigned int rows = 0;

	for (int length; *(text += strspn(text, "\n")); text += length) {
		length = strcspn(text, "\n");
		rows++;
		if (!out)
			continue;
		fprintf(out, "<text x=\"4\" y=\"%u\"%s>", rows * ROW_HEIGHT,
			rows == 1 ? " font-size=\"15\" font-weight=\"bold\"" : "");
		write_text(out, text_printf("%.*s", length, text).text);
		fputs("</text>\n", out);
	}
	return rows;
}

void svg_write(FILE *out, const struct call_tree *tree, const char *heading)
{
	static const struct frame all = { .kind = FRAME_TASK, .name = "all", .module = "" };
	const uint64_t least_ns = tree->root.total.ns / NARROWEST;
	struct picture picture = { .out = out, .tree = tree };
	struct printed_text lines = text_printf("%s", heading);

	if (call_tree_walk(tree, least_ns, note_depth, &picture))
		text_append(lines.text, sizeof(lines.text),
			    "\nFrames under %s are left out; their time stays in their callers",
			    duration_text(least_ns).text);
	picture.top = write_heading(NULL, lines.text) + 1;
	fprintf(out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"100%%\" height=\"%u\"\n"
		"font-family=\"sans-serif\" font-size=\"12\">\n<title>latmon %s</title>\n"
		"<style>svg svg { cursor: pointer; }</style>\n"
		"<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
		(picture.top + picture.depth + 2) * ROW_HEIGHT, subset_name(tree->subset));
	write_heading(out, lines.text);
	if (tree->root.total.ns)
		write_frame(&picture,
			    &(struct call_node){ .cost = { &all, .total = tree->root.total } });
	call_tree_walk(tree, least_ns, write_frame, &picture);
	fprintf(out, "<script>\n%s</script>\n</svg>\n", script);
}
