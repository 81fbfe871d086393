// SPDX-License-Identifier: GPL-2.0
/* From a name that was typed back to its cgroup. */
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>

#include "base/alloc.h"
#include "base/text.h"
#include "record/labels.h"

#define USUAL_MOUNT "/sys/fs/cgroup"
#define LIST_SIZE   360

/* How well a cgroup fits a name. Those below FIT_UNIT are only suggested. */
enum fit {
	FIT_NONE,
	FIT_OTHER_UNIT,
	FIT_WORKLOAD, /* a service, a container or a pod */
	FIT_SIMILAR,
	FIT_UNIT,
	FIT_SERVICE,
	FIT_SHORT_NAME,
	FIT_PATH
};

struct candidate {
	UT_hash_handle hh;
	char text[];
};

bool cgroup_is_within(const char *path, const char *ancestor)
{
	const size_t length = strcmp(ancestor, "/") ? strlen(ancestor) : 0;

	return !strncmp(path, ancestor, length) && (!path[length] || path[length] == '/');
}

static bool same_path(const char *name, const char *path)
{
	size_t length;

	if (cgroup_is_within(name, USUAL_MOUNT))
		name += strlen(USUAL_MOUNT);
	name += strspn(name, "/");
	path += strspn(path, "/");
	length = strlen(path);
	return !strncmp(name, path, length) && !name[length + strspn(name + length, "/")];
}

/* @plain is @name without its escapes. */
static enum fit fit_of(const char *name, const char *plain, const char *path,
		       const char *short_name)
{
	const bool whole = !strchr(short_name, '/');
	const size_t length = strlen(plain);

	if (same_path(name, path) || same_path(plain, path))
		return FIT_PATH;
	if (!strcmp(plain, short_name))
		return FIT_SHORT_NAME;
	if (whole && !strchr(plain, ':') && !strncmp(plain, short_name, length) &&
	    strrchr(short_name, '.') == short_name + length)
		return strcmp(short_name + length, ".service") ? FIT_UNIT : FIT_SERVICE;
	if (strcasestr(whole ? short_name : basename(short_name), basename(plain)))
		return FIT_SIMILAR;
	if (!whole)
		return FIT_NONE;
	return fnmatch("@(*.service|*:*)", short_name, FNM_EXTMATCH) ? FIT_OTHER_UNIT :
								       FIT_WORKLOAD;
}

static int by_text(const struct candidate *a, const struct candidate *b)
{
	return strcmp(a->text, b->text);
}

static int explain(const char *name, enum fit fit, struct candidate **candidates,
		   struct error *error)
{
	unsigned int left = HASH_COUNT(*candidates);
	char list[LIST_SIZE + sizeof(" and 4294967295 more")] = "";

	HASH_SORT(*candidates, by_text);
	for_each_entry(candidate, *candidates) {
		if (*list && strlen(list) + strlen(", ") + strlen(candidate->text) > LIST_SIZE)
			break;
		text_append(list, LIST_SIZE + 1, "%s%s", *list ? ", " : "", candidate->text);
		left--;
	}
	if (left)
		text_append(list, sizeof(list), " and %u more", left);
	if (fit >= FIT_UNIT)
		return error_set(error, ENOTUNIQ, "'%s' names several cgroups; give one of %s",
				 name, list);
	if (!*list)
		return error_set(error, ENOENT, "no cgroup is named '%s'; none is known", name);
	return error_set(error, ENOENT, "no cgroup is named '%s'; %s %s", name,
			 fit == FIT_SIMILAR ? "similar:" : "known:", list);
}

int cgroup_match(const char *name, const char *const *paths, size_t count, char **found,
		 struct error *error)
{
	char plain[PATH_MAX], path[PATH_MAX], short_name[PATH_MAX];
	struct candidate *candidates = NULL;
	enum fit best = FIT_NONE;
	int err = 0;

	if (!*name)
		return error_set(error, EINVAL, "the cgroup's name is empty");
	snprintf(plain, sizeof(plain), "%s", name);
	text_unescape(plain);
	for (size_t i = 0; i < count; i++) {
		snprintf(path, sizeof(path), "%s", paths[i]);
		for (char *end = strchr(path, '\0'); end; end = strrchr(path, '/')) {
			const char *ancestor = end == path ? "/" : path, *shown;
			enum fit fit;

			*end = '\0';
			cgroup_short_name(short_name, sizeof(short_name), ancestor);
			fit = fit_of(name, plain, ancestor, short_name);
			if (fit < best)
				continue;
			if (fit > best)
				hash_free_all(candidates);
			best = fit;
			shown = fit >= FIT_UNIT ? ancestor : short_name;
			hash_get(candidates, text, shown, strlen(shown));
		}
	}
	if (best >= FIT_UNIT && HASH_COUNT(candidates) == 1)
		*found = xstrdup(candidates->text);
	else
		err = explain(name, best, &candidates, error);
	hash_free_all(candidates);
	return err;
}
