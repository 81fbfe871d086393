// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/outfile.h"
#include "cli/report_files.h"
#include "source/capture/blocks.h"

static struct outfile output;

static int parse_output(void *target, const char *argument, struct error *error)
{
	return parse_text(target, strcmp(argument, "-") ? argument : NULL, error);
}

const struct option_spec output_options[] = {
	{ "output", 'o', "FILE", "write to FILE instead of standard output", parse_output },
	{},
};

int input_file_blame(const struct input_file *input, int err, struct error *error)
{
	const struct error cause = *error;

	return error_set(error, -err, "%.200s: %s", input->fd ? input->path : "standard input",
			 cause.message);
}

/* Puts a temporary file, which has no name, in the place of a pipe. */
static int spool(const struct input_file *input, struct error *error)
{
	const char *directory = getenv("TMPDIR") ?: "/var/tmp";
	const int fd = open(directory, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
	FILE *copy = fd < 0 ? tmpfile() : fdopen(fd, "w");
	char buffer[1 << 16];
	ssize_t length = -1;
	int err = 0;

	while (copy && (length = read(input->fd, buffer, sizeof(buffer))) > 0 &&
	       fwrite(buffer, length, 1, copy))
		;
	if (length || fflush(copy) || dup2(fileno(copy), input->fd) < 0 ||
	    lseek(input->fd, 0, SEEK_SET))
		err = error_set(error, errno, "cannot copy it to %.200s, to read it twice: %m",
				directory);
	if (copy)
		fclose(copy);
	return err;
}

/* Reads it once, to find the names and times that are asked for. */
static int open_part(const struct input_file *input, struct capture **capture, struct error *error)
{
	int err = S_ISREG(input->status.st_mode) ? 0 : spool(input, error);
	const off_t start = lseek(input->fd, 0, SEEK_CUR);
	struct narrower *narrower = NULL;
	struct capture *whole = NULL;

	err = err ?: capture_open(&whole, input->fd, error);
	err = err ?: narrower_open(&narrower, input->narrowing, capture_source(whole), error);
	capture_close(whole);
	if (!err && lseek(input->fd, start, SEEK_SET) < 0)
		err = error_set(error, errno, "cannot read it twice: %m");
	err = err ?: capture_open(capture, input->fd, error);
	if (err)
		narrower_close(narrower);
	else
		capture_narrow(*capture, narrower);
	return err;
}

int input_file_open(struct input_file *input, struct capture **capture, struct error *error)
{
	int err;

	input->fd =
		strcmp(input->path, "-") ? open(input->path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
	if (input->fd < 0 || fstat(input->fd, &input->status))
		return error_set(error, errno, "cannot open %.200s: %m", input->path);
	err = input->narrowing ? open_part(input, capture, error) :
				 capture_open(capture, input->fd, error);
	return err ? input_file_blame(input, err, error) : 0;
}

/* An old report is replaced, but a capture cannot be made again. */
static bool is_precious(const char *path, const struct input_file *input)
{
	struct stat status;
	char start[16];
	ssize_t length;
	int fd;

	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return false;
	if (input && status.st_dev == input->status.st_dev && status.st_ino == input->status.st_ino)
		return true;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	length = read(fd, start, sizeof(start));
	close(fd);
	return length > 0 && block_has_signature(start, length);
}

int output_format_settle(enum format *format, bool json, const char *path, struct error *error)
{
	if (json && *format != FORMAT_COUNT && *format != FORMAT_JSON)
		return error_set(error, EINVAL, "--json contradicts --format %s",
				 format_name(*format));
	if (json)
		*format = FORMAT_JSON;
	else if (*format == FORMAT_COUNT && path)
		*format = format_of_path(path);
	return 0;
}

static void remove_draft_and_end(int number)
{
	unlink(output.draft);
	signal(number, SIG_DFL);
	raise(number);
}

static void catch_fatal_signals(void)
{
	static const int fatal[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU };

	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++)
		if (signal(fatal[i], remove_draft_and_end) == SIG_IGN)
			signal(fatal[i], SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
}

int output_file_open(FILE **out, const char *path, const struct input_file *input,
		     struct error *error)
{
	int err, fd;

	*out = path ? NULL : stdout;
	if (!path)
		return 0;
	if (is_precious(path, input))
		return error_set(error, EEXIST,
				 "%.200s is a recording, which a report never replaces", path);
	catch_fatal_signals();
	err = outfile_open(&output, path, error);
	if (err)
		return err;
	fd = dup(output.fd);
	*out = fd < 0 ? NULL : fdopen(fd, "w");
	if (*out)
		return 0;
	err = error_set(error, errno, "cannot write %.200s: %m", path);
	outfile_close(&output);
	return err;
}

int output_file_close(FILE *out, int err, struct error *error)
{
	if (!out)
		return err;
	err = err ?: flush_stream(out, error);
	if (out == stdout)
		return err;
	if (fclose(out) && !err)
		err = error_set(error, errno, "cannot write the output: %m");
	err = err ?: outfile_commit(&output, error);
	outfile_close(&output);
	return err;
}

void print_warning(void *context __maybe_unused, const char *text)
{
	print_notice("warning: %s", text);
}
