// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/clock.h"
#include "options/child.h"

#define GRACE_NS       (2 * NS_PER_S)
#define GRACE_STEP_US  10000
#define STATUS_NOT_RUN 127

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

/* If the parent dies before the death signal is set, the gate closes instead. */
static _Noreturn void run_when_released(int gate, char **command, enum child_io io)
{
	sigset_t none;
	char go;
	int code;

	prctl(PR_SET_PDEATHSIG, SIGTERM);
	if (read(gate, &go, 1) != 1)
		_exit(STATUS_NOT_RUN);
	signal(SIGPIPE, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	if (!redirect(io))
		execvp(command[0], command);
	code = errno;
	send(gate, &code, sizeof(code), MSG_NOSIGNAL);
	_exit(STATUS_NOT_RUN);
}

int child_spawn(struct child *child, char **command, enum child_io io, struct error *error)
{
	struct sigaction action;
	int gate[2], err = 0;
	pid_t pid;

	/* Had we inherited SIG_IGN, the kernel would discard the child's status. */
	if (!sigaction(SIGCHLD, NULL, &action) && action.sa_handler == SIG_IGN)
		signal(SIGCHLD, SIG_DFL);
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, gate))
		return error_set(error, errno, "cannot start '%s': %m", command[0]);
	pid = fork();
	if (!pid) {
		close(gate[0]);
		run_when_released(gate[1], command, io);
	}
	if (pid < 0) {
		err = error_set(error, errno, "cannot start '%s': %m", command[0]);
		close(gate[0]);
	} else {
		*child = (struct child){ .pid = pid, .gate = gate[0], .name = command[0] };
	}
	close(gate[1]);
	return err;
}

static void close_gate(struct child *child)
{
	if (child->gate >= 0)
		close(child->gate);
	child->gate = -1;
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

	if (!child->pid)
		return 0;
	child->released_ns = monotonic_ns();
	send(child->gate, "", 1, MSG_NOSIGNAL);
	/* A successful exec closes the other end. */
	length = TEMP_FAILURE_RETRY(read(child->gate, &code, sizeof(code)));
	close_gate(child);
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
	close_gate(child);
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
