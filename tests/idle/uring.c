// SPDX-License-Identifier: GPL-2.0
/* It waits for each request in io_uring_enter(), which the kernel counts as waiting for I/O. */
#include <err.h>
#include <linux/io_uring.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static void *map(int ring, size_t size, off_t offset)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, ring, offset);

	if (memory == MAP_FAILED)
		err(1, "mapping the ring");
	return memory;
}

int main(void)
{
	struct io_uring_params params = {};
	const int ring = (int)syscall(SYS_io_uring_setup, 1, &params);
	char *queues = map(ring, getpagesize(), IORING_OFF_SQ_RING), byte;
	struct io_uring_sqe *entry = map(ring, sizeof(*entry), IORING_OFF_SQES);

	for (unsigned int count = 1;; count++) {
		/* Every other read goes to a worker thread of the kernel's. */
		*entry = (struct io_uring_sqe){ .opcode = IORING_OP_READ,
						.flags = count % 2 ? IOSQE_ASYNC : 0,
						.addr = (uintptr_t)&byte,
						.len = 1 };
		byte = 0;
		*(_Atomic unsigned int *)(queues + params.sq_off.tail) = count;
		if (syscall(SYS_io_uring_enter, ring, 1, 1, IORING_ENTER_GETEVENTS, NULL, 0) != 1 ||
		    !byte)
			errx(1, "no request came");
		*(_Atomic unsigned int *)(queues + params.cq_off.head) = count;
		puts("done");
		fflush(stdout);
	}
}
