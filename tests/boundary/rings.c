// SPDX-License-Identifier: GPL-2.0
/* Mapping the rings, reading them, and lying about how far. */
#include "fuzz.h"

/* No record is larger, so a writer has touched nothing this far past the head. */
#define MAX_RECORD_SIZE LATMON_MIN_RING_SIZE

struct mapping {
	void *address;
	size_t size;
};

/* The address is NULL if it was refused. */
static struct mapping map(struct file *file, uint64_t offset, size_t size, int protection,
			  int flags)
{
	const bool is_ring = offset % LATMON_MMAP_STRIDE;
	void *address;
	const int error = try_mmap(file->fd, offset, size, protection, flags, &address);

	/* Another worker may have put a monitor with a smaller ring in its place. */
	worker.spoilt |= !worker.alone;
	tally(is_ring ? CALL_MAP_RING : CALL_MAP_READER, error);
	if (worker.alone) {
		require(file->was_read ? error : error != EBUSY);
		file->was_mapped |= !error;
	}
	require(error || !is_ring || !(protection & PROT_WRITE));
	return (struct mapping){ error ? NULL : address, size };
}

static void unmap(struct mapping mapping)
{
	require(!mapping.address || !munmap(mapping.address, mapping.size));
}

static size_t ring_mapping_size(const struct file *file)
{
	return getpagesize() + get_config(file->fd).ring_size;
}

static struct mapping map_data(struct file *file, unsigned int cpu)
{
	return map(file, LATMON_MMAP_RING(cpu), ring_mapping_size(file), PROT_READ, MAP_SHARED);
}

static struct mapping map_reader(struct file *file, unsigned int cpu)
{
	return map(file, LATMON_MMAP_READER(cpu), getpagesize(), PROT_READ | PROT_WRITE,
		   MAP_SHARED);
}

/* The latest mapping is kept, and so outlives its descriptor. */
void fuzz_mmap(struct file *file)
{
	static _Thread_local struct mapping kept;
	const uint64_t cpu = PICK(0, 1, 2, CPUS, 8191, 8192), page = getpagesize();
	const bool is_ring = one_in(2);
	const size_t right_size = is_ring ? ring_mapping_size(file) : page;
	const size_t size = spoil(4) ? PICK(0, 1, right_size + 1, 1 << 29) : right_size;
	const uint64_t shift = spoil(4) ? page * PICK(1, 255, 257, below(1 << 16)) : 0;
	const int flags = spoil(4) ? MAP_PRIVATE : MAP_SHARED | PICK(0, MAP_POPULATE, MAP_LOCKED);
	const int protection = PICK(PROT_NONE, PROT_READ, PROT_WRITE, PROT_READ | PROT_WRITE);

	if (kept.address && !mprotect(kept.address, kept.size, PROT_READ))
		(void)*(const volatile char *)(kept.address + kept.size - 1);
	unmap(kept);
	kept = map(file, (is_ring ? LATMON_MMAP_RING(cpu) : LATMON_MMAP_READER(cpu)) + shift, size,
		   protection, flags);
}

static uint64_t head_of(const struct latmon_ring_header *header)
{
	return __atomic_load_n(&header->head, __ATOMIC_ACQUIRE);
}

static void set_tail(struct latmon_ring_reader *reader, uint64_t tail)
{
	__atomic_store_n(&reader->tail, tail, __ATOMIC_RELEASE);
}

static void check_header(const struct latmon_ring_header *header, unsigned int cpu)
{
	const void *data = (const void *)header + header->data_offset;

	require(header->version == LATMON_RING_VERSION && header->cpu == cpu);
	require(is_zero(header->reserved, sizeof(header->reserved)));
	require(is_zero(header + 1, data - (const void *)(header + 1)));
}

static void check_unwritten_half(int fd, const struct latmon_ring_header *header)
{
	const size_t half = header->data_size / 2;
	const bool zero = is_zero((const void *)header + header->data_offset + half, half);

	/* The head stays before records that wait for their causes, until a snapshot. */
	require(zero || !CALL(fd, SNAPSHOT,
			      &(struct latmon_snapshot){ .size = sizeof(struct latmon_snapshot) }));
	require(zero || head_of(header) + MAX_RECORD_SIZE > half);
}

static void check_records(const struct latmon_ring_header *header, uint64_t tail, enum sight sight)
{
	const uint64_t head = head_of(header);

	require(head - tail <= header->data_size);
	if (head != tail)
		saw(sight);
	while (tail != head) {
		const size_t offset = tail & (header->data_size - 1);
		const struct latmon_record *record =
			(const void *)header + header->data_offset + offset;

		check_record(record, header->data_size - offset);
		require(record->cpu == header->cpu && record->size <= head - tail);
		saw(SAW_RECORD + record->type);
		tail += record->size;
	}
}

static void check_overwriting(int fd, const struct latmon_ring_header *header)
{
	const int error = CALL(fd, FREEZE, NULL);

	require(!error || error == EALREADY);
	check_records(header, header->oldest, SAW_OVERWRITING);
	require(!CALL(fd, THAW, NULL));
}

/* Whatever the tail was before, records come whole again once it is honest. */
static void check_dropping(struct file *file, const struct latmon_ring_header *header)
{
	const struct mapping reader = map_reader(file, header->cpu);
	const uint64_t tail = head_of(header);

	if (!reader.address)
		return;
	require(is_zero(reader.address + sizeof(uint64_t), reader.size - sizeof(uint64_t)));
	set_tail(reader.address, tail);
	if (one_in(4))
		fuzz_one_ioctl(file, IOCTL(SET_CONFIG));
	make_records(file);
	check_records(header, tail, SAW_DROPPING);
	unmap(reader);
}

void check_ring(struct file *file)
{
	const unsigned int cpu = below(2);
	const struct mapping ring = map_data(file, cpu);

	/* Another worker could move the tail, or thaw the ring, in the middle of a record. */
	if (ring.address && worker.alone) {
		check_header(ring.address, cpu);
		check_unwritten_half(file->fd, ring.address);
		if (get_config(file->fd).flags & LATMON_CONFIG_OVERWRITE)
			check_overwriting(file->fd, ring.address);
		else
			check_dropping(file, ring.address);
	}
	unmap(ring);
}

static void scribble(struct file *file, const struct latmon_ring_header *header,
		     struct latmon_ring_reader *reader)
{
	for (int i = 0; i < 8; i++) {
		const uint64_t head = head_of(header), size = header->data_size;
		const uint64_t near = PICK(head, head - size, head - below(size), head + size, 0);

		set_tail(reader, one_in(4) ? any_number() : near + below(17) - 8);
		fuzz_poll(file);
		require(head_of(header) >= head && !(head % 8));
	}
	saw(SAW_NONSENSE_TAIL);
}

void fuzz_tail(struct file *file)
{
	const unsigned int cpu = below(2);
	const struct mapping ring = map_data(file, cpu), reader = map_reader(file, cpu);

	if (ring.address && reader.address)
		scribble(file, ring.address, reader.address);
	unmap(ring);
	unmap(reader);
}

void tamper_with_ring(struct file *file)
{
	const struct mapping ring = map_data(file, below(2));

	if (ring.address)
		tamper(file->fd, ring.address, ring.size);
}
