// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "options/child.h"

#define GRACE_NS       (2 * NS_PER_S)
#define GRACE_STEP_US  10000
#define STATUS_NOT_RUN 127

static bool is_executable(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISREG(status.st_mode) && !access(path, X_OK);
}

/* As execvp() searches, for which an empty entry is the current directory. */
static bool is_on_path(const char *program)
{
	for (const char *entry = getenv("PATH") ?: "/bin:/usr/bin";; entry++) {
		const int length = (int)strcspn(entry, ":");
		char path[PATH_MAX];

		snprintf(path, sizeof(path), "%.*s%s/%s", length, entry, length ? "" : ".",
			 program);
		if (is_executable(path))
			return true;
		entry += length;
		if (!*entry)
			return false;
	}
}

bool program_exists(const char *program)
{
	return strchr(program, '/') ? is_executable(program) : is_on_path(program);
}

static int redirect(enum child_io io)
{
	int null;

	if (io == CHILD_IO_SHARED)
		return 0;
	if (io == CHILD_IO_STDERR)
		return dup2(STDERR_FILENO, STDOUT_FILENO) < 0 ? -1 : 0;
	null = open("/dev/null", O_RDWR | O_CLOEXEC);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (null < 0 || dup2(null, fd) < 0)
			return -1;
	return 0;
}

/* If the parent dies before the death signal is set, the socket closes instead. */
static _Noreturn void run_when_released(int fd, char **command, enum child_io io)
{
	sigset_t none;
	char go;
	int code;

	prctl(PR_SET_PDEATHSIG, SIGTERM);
	if (read(fd, &go, 1) != 1)
		_exit(STATUS_NOT_RUN);
	signal(SIGPIPE, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	if (!redirect(io))
		execvp(command[0], command);
	code = errno;
	send(fd, &code, sizeof(code), MSG_NOSIGNAL);
	_exit(STATUS_NOT_RUN);
}

int child_spawn(struct child *child, char **command, enum child_io io, struct error *error)
{
	struct sigaction action;
	int sockets[2], err = 0;
	pid_t pid;

	/* Had we inherited SIG_IGN, the kernel would discard the child's status. */
	if (!sigaction(SIGCHLD, NULL, &action) && action.sa_handler == SIG_IGN)
		signal(SIGCHLD, SIG_DFL);
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets))
		return error_set(error, errno, "cannot start '%s': %m", command[0]);
	pid = fork();
	if (!pid) {
		close(sockets[0]);
		run_when_released(sockets[1], command, io);
	}
	if (pid < 0) {
		err = error_set(error, errno, "cannot start '%s': %m", command[0]);
		close(sockets[0]);
	} else {
		*child = (struct child){ .pid = pid, .socket = sockets[0], .name = command[0] };
	}
	close(sockets[1]);
	return err;
}

static void close_socket(struct child *child)
{
	if (child->socket >= 0)
		close(child->socket);
	child->socket = -1;
}

static bool reap(struct child *child, int flags)
{
	if (child->pid && TEMP_FAILURE_RETRY(waitpid(child->pid, &child->status, flags)))
		child->pid = 0;
	return !child->pid;
}

int child_release(struct child *child, struct error *error)
{
	ssize_t length;
	int code;

	if (!child->pid || child->socket < 0)
		return 0;
	child->released_ns = monotonic_ns();
	send(child->socket, "", 1, MSG_NOSIGNAL);
	/* A successful exec closes the other end. */
	length = TEMP_FAILURE_RETRY(read(child->socket, &code, sizeof(code)));
	close_socket(child);
	if (length != sizeof(code))
		return 0;
	reap(child, 0);
	child->exec_failed = true;
	return error_set(error, code, "cannot run '%s': %m", child->name);
}

bool child_has_ended(struct child *child)
{
	return child->name && reap(child, WNOHANG);
}

void child_grant_grace(bool (*is_running)(void *context), void *context)
{
	const uint64_t deadline_ns = monotonic_ns() + GRACE_NS;

	while (is_running(context) && monotonic_ns() < deadline_ns)
		usleep(GRACE_STEP_US);
}

static bool is_unreaped(void *child)
{
	return !reap(child, WNOHANG);
}

bool child_linger(struct child *child)
{
	child_grant_grace(is_unreaped, child);
	return !child->pid;
}

void child_terminate(struct child *child)
{
	if (reap(child, WNOHANG))
		return;
	close_socket(child);
	kill(child->pid, SIGTERM);
	kill(child->pid, SIGCONT);
	if (child_linger(child))
		return;
	kill(child->pid, SIGKILL);
	/* A starved task cannot even die, so this wait is bounded too. */
	child_linger(child);
	child->pid = 0;
}

bool child_failed(const struct child *child, struct error *error)
{
	int status = child->status;

	if (WIFSIGNALED(status))
		error_set(error, ECHILD, "'%s' was ended by signal %d (%s)", child->name,
			  WTERMSIG(status), strsignal(WTERMSIG(status)));
	else if (status)
		error_set(error, ECHILD, "'%s' exited with status %d", child->name,
			  WEXITSTATUS(status));
	return status;
}
