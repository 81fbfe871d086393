// SPDX-License-Identifier: GPL-2.0
#include "top/session.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "lib/clock.h"
#include "lib/text.h"
#include "top/frame.h"
#include "top/input.h"
#include "top/keys.h"
#include "top/terminal.h"

#define BATCH_HEIGHT  36
#define KEYS_PER_TURN 64

/*
 * Snapshots between frames catch a task that is starved for less than an interval. Where they
 * are dear, as with hundreds of CPUs, they get no more than a twentieth of the time.
 */
#define GLANCE_NS    (200 * NS_PER_MS)
#define GLANCE_SHARE 20

int session_catch_signals(struct session *session, struct error *error)
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGCHLD, SIGWINCH };
	sigset_t signals;

	sigemptyset(&signals);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		struct sigaction action;

		/* Under nohup, a hangup must stay ignored. */
		sigaction(numbers[i], NULL, &action);
		if (numbers[i] != SIGHUP || action.sa_handler != SIG_IGN)
			sigaddset(&signals, numbers[i]);
	}
	sigprocmask(SIG_BLOCK, &signals, NULL);
	session->signal_fd = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
	return session->signal_fd < 0 ? error_set(error, errno, "cannot catch signals: %m") : 0;
}

static void read_signals(struct session *session)
{
	struct signalfd_siginfo info;

	while (read(session->signal_fd, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGCHLD) {
			session->ended |= child_has_ended(&session->child);
		} else if (info.ssi_signo != SIGWINCH) {
			session->ended = true;
		} else if (!session->ui.batch) {
			terminal_resize();
			session->stale = true;
		}
	}
}

static void read_keys(struct session *session)
{
	for (int turn = 0; turn < KEYS_PER_TURN && !session->ui.quit; turn++) {
		int key = terminal_read_key();

		if (key == INPUT_NONE)
			return;
		handle_key(&session->ui, key);
		session->stale = true;
	}
}

static int print_frame(struct session *session, struct error *error)
{
	if (draw_frame(&session->canvas, session->batch_width, BATCH_HEIGHT, &session->ui))
		return error_no_memory(error);
	canvas_print(&session->canvas, stdout);
	if (putchar('\n') == EOF || fflush(stdout))
		return error_set(error, errno, "cannot write to standard output: %m");
	return 0;
}

static int show_frame(struct session *session, struct error *error)
{
	int width, height;

	terminal_size(&width, &height);
	if (draw_frame(&session->canvas, width, height, &session->ui))
		return error_no_memory(error);
	terminal_show(&session->canvas);
	session->stale = false;
	return 0;
}

static int glance(struct session *session, struct error *error)
{
	const struct model *model = session->source.model;
	uint64_t before_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	int err;

	session->stale |= model_starved(model) || ui_page(&session->ui)->view->live;
	err = source_snapshot(&session->source, error);
	session->stale |= !!model_starved(model);
	session->glance_ns =
		monotonic_ns() +
		MAX(GLANCE_NS, GLANCE_SHARE * (clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns));
	return err;
}

static int end_interval(struct session *session, struct error *error)
{
	struct source *source = &session->source;
	int result = glance(session, error) ?: source_read_setup(source, error);

	/* The outliers that the snapshot has counted belong in this frame. */
	if (!result)
		result = source_drain(source, error);
	if (result < 0 || source->model->paused)
		return MIN(result, 0);
	if (model_publish(source->model))
		return error_no_memory(error);
	session->stale = true;
	return session->ui.batch ? print_frame(session, error) : 0;
}

/*
 * When a starvation ends that the figures on the screen do not cover, the frame comes early. Else
 * the verdict would go from STARVED back to ON TIME.
 */
static int look_between_frames(struct session *session, struct error *error)
{
	const struct scene scene = ui_scene(&session->ui);
	const struct outlier *starved = model_starved(scene.model);
	const bool uncovered =
		starved && record_delay(starved->record) >= stats_worst(&scene.window->stats);
	int err = glance(session, error);

	if (err || !uncovered || model_starved(scene.model))
		return err;
	session->frame_ns = monotonic_ns();
	return end_interval(session, error);
}

static uint64_t frame_due_ns(const struct session *session)
{
	bool blank = !session->ui.batch && !session->frames && !session->frame_limit;

	return session->frame_ns + MIN(session->ui.interval_ns, blank ? GLANCE_NS : UINT64_MAX);
}

static uint64_t end_due_ns(const struct session *session)
{
	return session->duration_ns ? session->start_ns + session->duration_ns : UINT64_MAX;
}

static uint64_t glance_due_ns(const struct session *session)
{
	return session->ui.batch || session->ui.model->paused ? UINT64_MAX : session->glance_ns;
}

static int keep_time(struct session *session, struct error *error)
{
	uint64_t now_ns = monotonic_ns(), due_ns = frame_due_ns(session);

	session->ended |= now_ns >= end_due_ns(session);
	if (session->ended)
		return 0;
	if (now_ns < due_ns)
		return now_ns >= glance_due_ns(session) ? look_between_frames(session, error) : 0;
	/* Frames keep their rhythm, but those that a stall skipped are not made up for. */
	session->frame_ns = now_ns - due_ns < session->ui.interval_ns / 2 ? due_ns : now_ns;
	if (!session->ui.model->paused && ++session->frames == session->frame_limit) {
		session->ended = true;
		return 0;
	}
	return end_interval(session, error);
}

static int wait_and_read(struct session *session, struct error *error)
{
	enum {
		SIGNALS,
		RECORDS,
		KEYS
	};
	struct pollfd fds[] = {
		[SIGNALS] = { .fd = session->signal_fd, .events = POLLIN },
		[RECORDS] = { .fd = monitor_fd(session->source.monitor), .events = POLLIN },
		[KEYS] = { .fd = session->ui.batch ? -1 : STDIN_FILENO, .events = POLLIN },
	};
	uint64_t due_ns = MIN(frame_due_ns(session), end_due_ns(session)), now_ns = monotonic_ns();

	due_ns = MAX(now_ns, MIN(due_ns, glance_due_ns(session)));
	if (poll(fds, ARRAY_SIZE(fds), howmany(due_ns - now_ns, NS_PER_MS)) < 0 && errno != EINTR)
		return error_set(error, errno, "cannot poll: %m");
	if (fds[SIGNALS].revents)
		read_signals(session);
	if (fds[KEYS].revents & ~POLLIN)
		session->ui.quit = true;
	else if (fds[KEYS].revents)
		read_keys(session);
	return fds[RECORDS].revents ? source_drain(&session->source, error) : 0;
}

static int loop(struct session *session, struct error *error)
{
	int result = 0;

	session->stale = true;
	session->start_ns = session->frame_ns = monotonic_ns();
	session->glance_ns = session->start_ns + GLANCE_NS;
	while (result >= 0 && !session->ended && !session->ui.quit) {
		if (session->stale && !session->ui.batch)
			result = show_frame(session, error);
		if (result >= 0)
			result = wait_and_read(session, error);
		if (result >= 0 && !session->ui.quit)
			result = keep_time(session, error);
	}
	return MIN(result, 0);
}

/* Unless the user asked to leave, the result stays behind as text. */
static int finish(struct session *session, struct error *error)
{
	int err;

	if (session->ui.quit)
		return source_snapshot(&session->source, error);
	session->ui.model->paused = false;
	session->ui.batch = true;
	ui_show_tab(&session->ui, session->ui.tab);
	err = source_finish(&session->source, error);
	if (!err && model_publish(session->ui.model))
		err = error_no_memory(error);
	return err ?: print_frame(session, error);
}

int top_session_run(struct session *session, struct error *error)
{
	int err = source_read_setup(&session->source, error);

	if (err)
		return err;
	if (!session->ui.batch && !terminal_open())
		return error_set(error, ENOTTY,
				 "cannot draw on this kind of terminal; set TERM, or use -b");
	session->canvas.unicode = text_is_utf8();
	err = loop(session, error);
	if (!session->ui.batch)
		terminal_close();
	err = err ?: finish(session, error);
	canvas_free(&session->canvas);
	return err;
}
