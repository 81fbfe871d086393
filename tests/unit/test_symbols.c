// SPDX-License-Identifier: GPL-2.0
/* Nothing here follows mappings through perf events; the guest tests do. */
#include <fcntl.h>
#include <unistd.h>

#include "cases.h"
#include "base/clock.h"
#include "base/duration.h"
#include "symbols/files.h"
#include "symbols/objects.h"
#include "symbols/processes.h"
#include "symbols/symbolizer.h"

#define SPACE 200

TEST(ranges_agree_with_a_painted_array)
{
	struct item {
		struct range range;
		int colour;
	} item;
	struct ranges ranges = { 0 }, copy = { 0 };
	int painted[SPACE] = { 0 };

	for (item.colour = 1; item.colour < 300; item.colour++) {
		item.range.start = random_below(SPACE);
		item.range.end = item.range.start + random_below(MIN(30, SPACE - item.range.start));
		for (uint64_t at = item.range.start; at < item.range.end; at++)
			painted[at] = item.colour;
		ranges_put(&ranges, &item.range, sizeof(item));
		ranges_put_all(&copy, &ranges, sizeof(item));
		for (uint64_t at = 0; at < SPACE; at++) {
			const struct item *found = ranges_find(&copy, at);

			assert_int_equal(found ? found->colour : 0, painted[at]);
		}
		ranges_clear(&copy);
	}
	ranges_clear(&ranges);
}

TEST(a_maps_line_gives_its_file_and_offset)
{
	char code[] = "7f00-8f00 r-xp 00002000 fd:01 42     /opt/my app (deleted)\n";
	char data[] = "7f00-8f00 rw-p 00002000 fd:01 42     /opt/app\n";
	char anonymous[] = "1000-2000 rwxp 00000000 00:00 0 ";
	struct mapping mapping;

	assert_true(mapping_parse(&mapping, code));
	assert_string_equal(mapping.path, "/opt/my app");
	assert_int_equal(0x7f10 - mapping.bias, 0x2010);
	assert_false(mapping_is_anonymous(&mapping));
	assert_false(mapping_parse(&mapping, data));
	assert_true(mapping_parse(&mapping, anonymous));
	assert_true(mapping_is_anonymous(&mapping));
}

static const char *jit_name(struct jit_map *map, int fd, const char *more, uint64_t address)
{
	const struct function *function;

	assert_int_equal(write(fd, more, strlen(more)), strlen(more));
	jit_map_read(map);
	function = functions_find(&map->functions, address);
	return function ? function->name : "";
}

TEST(a_jit_map_grows_and_its_last_entry_wins)
{
	struct jit_map map = { 0 };
	char path[32];
	int fd;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	fd = open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);
	jit_map_open(&map, getpid(), getpid());
	unlink(path);
	assert_string_equal(jit_name(&map, fd, "200 40 old\nrubbish\n0x100 0x10 a b\r\n", 0x10f),
			    "a b");
	assert_string_equal(jit_name(&map, fd, "210 10 ne", 0x210), "old");
	assert_string_equal(jit_name(&map, fd, "w\n", 0x210), "new");
	assert_string_equal(jit_name(&map, fd, "", 0x110), "");
	close(fd);
	jit_map_clear(&map);
}

TEST(a_jit_map_is_no_link_or_fifo)
{
	struct jit_map map = { 0 };
	char path[32];

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	assert_int_equal(mkfifo(path, 0600), 0);
	jit_map_open(&map, getpid(), getpid());
	unlink(path);
	assert_int_equal(symlink("/proc/self/exe", path), 0);
	jit_map_open(&map, getpid(), getpid());
	unlink(path);
	assert_null(map.file);
}

TEST(a_file_that_changed_since_it_was_mapped_is_refused)
{
	char path[] = "/tmp/latmon-test.XXXXXX";
	const int fd = mkstemp(path), root = open_root_of(0);
	struct mapping same = { .path = path, .seen_ns = record_clock_ns() + NS_PER_MS };
	struct mapping earlier, other;
	struct stat status;
	int opened[3];

	fstat(fd, &status);
	same.device = status.st_dev;
	same.inode = status.st_ino;
	earlier = same;
	earlier.seen_ns -= 10 * NS_PER_S;
	other = same;
	other.inode++;
	opened[0] = open_mapped_path(root, false, &same);
	opened[1] = open_mapped_path(root, false, &earlier);
	opened[2] = open_mapped_path(root, false, &other);
	unlink(path);
	assert_true(opened[0] >= 0 && opened[1] < 0 && opened[2] < 0);
}

TEST(names_are_demangled_and_bounded)
{
	char growing[512] = "_Z1fI1AIiiE";

	assert_string_equal(demangle("_ZN5audio5MixerIfE3runEi").text, "audio::Mixer<float>::run");
	assert_string_equal(demangle("_ZN4core3fmt5write17h0123456789abcdefE").text,
			    "core::fmt::write");
	assert_string_equal(demangle("memcpy@@GLIBC_2.14").text, "memcpy");
	/* Each argument is twice the one before. */
	for (const char *id = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *id; id++)
		sprintf(strchr(growing, '\0'), "S0_IS%c_S%c_E", *id, *id);
	sprintf(strchr(growing, '\0'), "Evv");
	assert_int_equal(strlen(demangle(growing).text), SYMBOL_NAME_SIZE - 1);
}

struct own_sample {
	struct latmon_sample sample;
	__u64 frames[3];
};

static struct symbolizer *symbolizer;
static struct own_sample delivered;
static unsigned int delivered_types;

static int deliver(void *context __maybe_unused, const struct latmon_record *record)
{
	const struct user_frames *hook = symbolizer_frames(symbolizer);

	delivered_types = 10 * delivered_types + record->type;
	if (!record_as_sample(record))
		return 0;
	memcpy(&delivered, record, sizeof(delivered));
	hook->rewrite(hook->context, &delivered.sample, delivered.frames);
	return 0;
}

TEST(records_keep_their_order_and_a_walk_into_data_is_cut)
{
	const struct own_sample own = {
		.sample = { .header = { LATMON_RECORD_SAMPLE, sizeof(own), 0 },
			    .time_ns = record_clock_ns(),
			    .task = { .tid = getpid(), .pid = getpid() },
			    .user = { sizeof(own.sample), ARRAY_SIZE(own.frames) } },
		.frames = { (uintptr_t)deliver + 1, (uintptr_t)&delivered, (uintptr_t)deliver },
	};
	const struct latmon_lost lost = { .header = { LATMON_RECORD_LOST, sizeof(lost), 0 } };
	struct error error;

	assert_int_equal(symbolizer_open(&symbolizer, deliver, NULL, &error), 0);
	assert_int_equal(symbolizer_offer(symbolizer, &own.sample.header), 0);
	assert_int_equal(symbolizer_offer(symbolizer, &lost.header), 0);
	assert_int_equal(symbolizer_flush(symbolizer), 0);
	assert_int_equal(delivered_types, 10 * LATMON_RECORD_SAMPLE + LATMON_RECORD_LOST);
	assert_int_equal(delivered.sample.user.depth, 1);
	assert_int_equal(delivered.sample.flags, LATMON_SAMPLE_USER_CUT);
	assert_string_equal(
		symbolizer_frames(symbolizer)->symbol(NULL, *delivered.frames)->function,
		"deliver");
	symbolizer_close(symbolizer);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ranges_agree_with_a_painted_array),
		cmocka_unit_test(a_maps_line_gives_its_file_and_offset),
		cmocka_unit_test(a_jit_map_grows_and_its_last_entry_wins),
		cmocka_unit_test(a_jit_map_is_no_link_or_fifo),
		cmocka_unit_test(a_file_that_changed_since_it_was_mapped_is_refused),
		cmocka_unit_test(names_are_demangled_and_bounded),
		cmocka_unit_test(records_keep_their_order_and_a_walk_into_data_is_cut),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
