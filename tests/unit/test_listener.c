// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "cases.h"
#include "serve/http.h"

TEST(addresses_are_read_as_people_type_them)
{
	static const char *const cases[][2] = {
		{ "10.1.2.3:80", "10.1.2.3:80" },   { " 10.1.2.3:080\r\n", "10.1.2.3:80" },
		{ "9747", "127.0.0.1:9747" },	    { "LocalHost:1", "127.0.0.1:1" },
		{ "[0::1]:65535", "[::1]:65535" },  { ":9747", "[::]:9747" },
		{ "0.0.0.0:9747", "0.0.0.0:9747" }, { "*:0", "[::]:0" },
	};
	struct listen_address address;
	struct error error;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_int_equal(listen_address_parse(&address, cases[i][0], &error), 0);
		assert_string_equal(listen_address_text(&address).text, cases[i][1]);
	}
}

TEST(what_is_not_an_address_is_refused)
{
	static const char *const cases[] = {
		"",	    ":",	   "10.1.2.3",	  "10.1.2.3:",	   "10.1.2.3:65536",
		":-1",	    ":80x",	   ":4294967376", "::1:80",	   "[::1]",
		"[::1:80",  "[]:80",	   "[:80",	  "[10.1.2.3]:80", "10.1.2.256:80",
		"guest:80", "10.1.2.3 80", "http://:80",  "0:80",	   "10.1:80",
	};
	struct listen_address address;
	struct error error;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		if (listen_address_parse(&address, cases[i], &error) != -EINVAL)
			fail_msg("'%s' was taken", cases[i]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(addresses_are_read_as_people_type_them),
		cmocka_unit_test(what_is_not_an_address_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
