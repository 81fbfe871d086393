// SPDX-License-Identifier: GPL-2.0
/* The paths are as systemd, Docker and the kubelet make them. */
#include <errno.h>
#include <stdio.h>

#include "cases.h"
#include "record/labels.h"

#define ID     "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define DOCKER "/system.slice/docker-" ID ".scope"
#define POD    "/kubepods.slice/kubepods-pod1b2c3d4e_0000_4000_8000_0123456789ab.slice"
#define USER   "/user.slice/user-1000.slice/user@1000.service"

static const char *const paths[] = {
	"/system.slice/redis.service",
	"/system.slice/redis.socket",
	"/system.slice/redis-sentinel.service/workers",
	"/system.slice/dbus.service",
	USER "/session.slice/dbus.service",
	"/system.slice/my\\x2dapp.scope",
	"/system.slice/batch.service",
	"/batch/night",
	DOCKER "/init.scope",
	POD "/cri-containerd-" ID ".scope",
};

TEST(each_name_finds_its_cgroup)
{
	static const char *const cases[][2] = {
		{ "redis.service", "/system.slice/redis.service" },
		{ "redis", "/system.slice/redis.service" },
		{ "redis.socket", "/system.slice/redis.socket" },
		{ "redis-sentinel", "/system.slice/redis-sentinel.service" },
		{ "redis-sentinel.service/workers",
		  "/system.slice/redis-sentinel.service/workers" },
		{ "my-app", "/system.slice/my\\x2dapp.scope" },
		{ "my\\x2dapp.scope", "/system.slice/my\\x2dapp.scope" },
		{ "docker:0123456789ab", DOCKER },
		{ "pod:1b2c3d4e", POD },
		{ "containerd:0123456789ab", POD "/cri-containerd-" ID ".scope" },
		{ "batch", "/batch" },
		{ "/sys/fs/cgroup/batch/night/", "/batch/night" },
		{ "/system.slice/dbus.service", "/system.slice/dbus.service" },
		{ "/", "/" },
	};
	struct error error;
	char *found;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		if (cgroup_match(cases[i][0], paths, ARRAY_SIZE(paths), &found, &error))
			fail_msg("%s", error.message);
		assert_string_equal(found, cases[i][1]);
		free(found);
	}
}

static struct error refusal(const char *name, const char *const *among, size_t count, int code)
{
	struct error error;
	char *found;

	assert_int_equal(cgroup_match(name, among, count, &found, &error), -code);
	return error;
}

#define assert_refused(name, code, words) \
	assert_mentions(refusal(name, paths, ARRAY_SIZE(paths), code).message, words)

TEST(an_unknown_or_ambiguous_name_lists_what_would_match)
{
	assert_refused("dbus", ENOTUNIQ,
		       "one of /system.slice/dbus.service, " USER "/session.slice/dbus.service");
	assert_refused("Redi", ENOENT, ": redis-sentinel.service, redis.service, redis.socket");
	assert_refused("docker:0123", ENOENT, "similar: docker:0123456789ab");
	assert_refused("/redis.service", ENOENT, "similar: redis.service");
	assert_refused("nginx\033", ENOENT, "'nginx\\x1b'; known: batch.service, containerd:");
	assert_refused("", EINVAL, "empty");
	assert_mentions(refusal("a", NULL, 0, ENOENT).message, "none is known");
}

TEST(a_long_list_says_how_many_it_leaves_out)
{
	char texts[100][32];
	const char *many[100];

	for (int i = 0; i < 100; i++) {
		snprintf(texts[i], sizeof(texts[i]), "/web-%02d.service", i);
		many[i] = texts[i];
	}
	assert_mentions(refusal("web", many, 100, ENOENT).message, "web-21.service and 78 more");
}

TEST(a_sibling_with_a_longer_name_is_not_within)
{
	assert_true(cgroup_is_within("/a", "/a") && cgroup_is_within("/a/b", "/a"));
	assert_true(cgroup_is_within("/a", "/") && cgroup_is_within("/", "/"));
	assert_false(cgroup_is_within("/ab", "/a") || cgroup_is_within("/a", "/a/b"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_name_finds_its_cgroup),
		cmocka_unit_test(an_unknown_or_ambiguous_name_lists_what_would_match),
		cmocka_unit_test(a_long_list_says_how_many_it_leaves_out),
		cmocka_unit_test(a_sibling_with_a_longer_name_is_not_within),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
