// SPDX-License-Identifier: GPL-2.0
#include <locale.h>
#include <wchar.h>

#include "record/labels.h"
#include "cases.h"
#include "base/text.h"

#define ID "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

TEST(what_could_steer_a_terminal_is_escaped)
{
	static const char *const names[][2] = {
		{ "a\nb\033[2J\x7f", "a\\x0ab\\x1b[2J\\x7f" },
		{ "\xc2\x9b", "\\xc2\\x9b" },
		{ "\xe2\x80\xae", "\\xe2\\x80\\xae" },
		{ "\xc0\xaf\xed\xa0\x80", "\\xc0\\xaf\\xed\\xa0\\x80" },
		{ "cut\xe6\x97", "cut\\xe6\\x97" },
		{ "žluť 日本 <b>%n", "žluť 日本 <b>%n" },
	};
	char safe[64];

	assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		assert_string_equal(text_sanitize(safe, sizeof(safe), names[i][0]), names[i][1]);
	assert_string_equal(text_fit(safe, sizeof(safe), "日本語", 4), "日~ ");
	setlocale(LC_CTYPE, "C");
	assert_string_equal(text_sanitize(safe, sizeof(safe), "ž"), "\\xc5\\xbe");
	assert_string_equal(text_to_utf8(safe, sizeof(safe), "ž\n\xff"), "ž\n\\xff");
}

TEST(any_name_fills_its_columns_by_the_c_librarys_count)
{
	assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
	for (int round = 0; round < 20000; round++) {
		unsigned int columns = random_below(40);
		char name[16], fitted[128];
		wchar_t wide[128];

		random_name(name, 1 + random_below(sizeof(name)));
		text_fit(fitted, sizeof(fitted), name, columns);
		assert_in_range(mbstowcs(wide, fitted, ARRAY_SIZE(wide)), 0, ARRAY_SIZE(wide) - 1);
		assert_int_equal(wcswidth(wide, ARRAY_SIZE(wide)), columns);
	}
}

TEST(a_small_buffer_is_cut_between_characters)
{
	assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
	for (size_t size = 1; size < 16; size++) {
		char *safe = malloc(size);

		text_sanitize(safe, size, "日\x01本語");
		assert_in_range(mbstowcs(NULL, safe, 0), 0, size - 1);
		free(safe);
	}
}

TEST(counts_are_grouped_in_thousands)
{
	assert_string_equal(count_text(999).text, "999");
	assert_string_equal(count_text(UINT64_MAX).text, "18,446,744,073,709,551,615");
}

TEST(cgroups_get_the_names_that_people_know)
{
	static const char *const paths[][2] = {
		{ "/", "/" },
		{ "/a/child", "/a/child" },
		{ "/system.slice/my\\x2dapp.service", "my-app.service" },
		{ "/system.slice/udev.service/worker", "udev.service/worker" },
		{ "/odd\\x2.service", "odd\\x2.service" },
		{ "/system.slice/docker-" ID ".scope", "docker:0123456789ab" },
		{ "/docker/" ID "/init.scope", "docker:0123456789ab/init.scope" },
		{ "/machine.slice/libpod-" ID ".scope", "podman:0123456789ab" },
		{ "/kubepods.slice/crio-" ID ".scope", "crio:0123456789ab" },
		{ "/kubepods.slice/cri-containerd-" ID ".scope", "containerd:0123456789ab" },
		{ "/kubepods/pod1b2c3d4e-0000-1111-2222-333344445555/" ID, "k8s:0123456789ab" },
		{ "/kubepods.slice/kubepods-pod1b2c3d4e_0000_1111_2222_333344445555.slice",
		  "pod:1b2c3d4e" },
		{ "/lxc.payload.web", "lxc:web" },
	};
	char name[128];

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		bool container = cgroup_short_name(name, sizeof(name), paths[i][0]);

		assert_string_equal(name, paths[i][1]);
		assert_int_equal(container, !!strchr(name, ':'));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(what_could_steer_a_terminal_is_escaped),
		cmocka_unit_test(any_name_fills_its_columns_by_the_c_librarys_count),
		cmocka_unit_test(a_small_buffer_is_cut_between_characters),
		cmocka_unit_test(counts_are_grouped_in_thousands),
		cmocka_unit_test(cgroups_get_the_names_that_people_know),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
