// SPDX-License-Identifier: GPL-2.0
/* Gathers the facts about a machine that several checks need. */
#include <errno.h>
#include <glob.h>
#include <libgen.h>
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

#include "base/alloc.h"
#include "doctor/doctor.h"
#include "source/module/monitor.h"

#define INSTALLED "/{updates/dkms,updates,extra,weak-updates,misc}/latmon.ko{,.xz,.zst,.gz}"

static void parse_modinfo(struct module_file *module, FILE *output)
{
	char line[512];

	while (fgets(line, sizeof(line), output)) {
		module->described |= sscanf(line, "vermagic: %127s", module->release) == 1;
		module->is_signed |= !strncmp(line, "sig_id:", strlen("sig_id:"));
		module->is_signed |= sscanf(line, "signer:%*[ ]%127[^\n]", module->signer) == 1;
	}
}

/*
 * Modules may be compressed, and their signatures are PKCS#7. modinfo reads all that; linking its
 * library instead would load libcrypto into every run of latmon. Returns whether it could be run.
 */
static bool run_modinfo(struct module_file *module)
{
	char *const argv[] = { (char[]){ "modinfo" }, module->path, NULL };
	/* An ordinary user's PATH may lack /sbin. */
	const char *program = access("/sbin/modinfo", X_OK) ? argv[0] : "/sbin/modinfo";
	struct pex_obj *process = pex_init(PEX_USE_PIPES, argv[0], NULL);
	FILE *output = NULL;
	int ignored;

	if (!pex_run(process, PEX_SEARCH, program, argv, NULL, "/dev/null", &ignored))
		output = pex_read_output(process, 0);
	if (output)
		parse_modinfo(module, output);
	pex_free(process);
	return output;
}

static int module_file_read(struct module_file *module, const char *path, struct error *error)
{
	*module = (struct module_file){};
	if (!realpath(path, module->path) || access(module->path, R_OK))
		return error_set(error, errno, "cannot read '%s': %m", path);
	if (run_modinfo(module) && !module->described)
		return error_set(error, ENOEXEC, "'%s' is not a kernel module", path);
	return 0;
}

bool module_file_is_foreign(const struct module_file *module, const char *release)
{
	return module->described && *release && strcmp(module->release, release) != 0;
}

static void consider(struct module_file *best, const char *path, bool installed,
		     const char *release)
{
	struct module_file module;
	struct error ignored;

	if (*best->path && !module_file_is_foreign(best, release))
		return;
	if (module_file_read(&module, path, &ignored))
		return;
	module.installed = installed;
	if (!*best->path || !module_file_is_foreign(&module, release))
		*best = module;
}

/* @kernels is a pattern for directories of /lib/modules. */
static void consider_installed(struct host *host, const char *kernels)
{
	struct machine_path pattern = {};
	glob_t found;

	for (const char *c = host->root; *c; c++)
		text_append(pattern.text, sizeof(pattern.text), *c == '/' ? "%c" : "\\%c", *c);
	text_append(pattern.text, sizeof(pattern.text), "/lib/modules/%s" INSTALLED, kernels);
	if (glob(pattern.text, GLOB_BRACE, NULL, &found))
		return;
	for (size_t i = 0; i < found.gl_pathc; i++)
		consider(&host->module, found.gl_pathv[i], true, host->release.text);
	globfree(&found);
}

/* Takes the first module for the running kernel, or else the first of all. */
static void find_module(struct host *host)
{
	const char *release = host->release.text;
	struct module_file *best = &host->module;
	char program[PATH_MAX];

	consider_installed(host, release);
	/* Where "make module" and "make run" leave it, seen from build/latmon. */
	if (!*host->root && realpath("/proc/self/exe", program)) {
		const char *build = dirname(program);

		consider(best, machine_path(build, "/../latmon.ko").text, false, release);
		consider(best, machine_path(build, "/kmod/%s/latmon.ko", release).text, false,
			 release);
	}
	if (!*best->path)
		consider_installed(host, "*");
}

static void read_topology(struct host *host)
{
	struct cpuset partitions;

	host_read_cpus(host, &host->online, CPU_DIRECTORY "/online");
	host_read_cpus(host, &host->tickless, CPU_DIRECTORY "/nohz_full");
	host_read_cpus(host, &host->isolated, CPU_DIRECTORY "/isolated");
	host_read_cpus(host, &partitions, "/sys/fs/cgroup/cpuset.cpus.isolated");
	cpuset_for_each(cpu, &partitions)
		cpuset_add(&host->isolated, cpu);
}

/* A monitor that is never started registers no probe. */
static void try_device(struct host *host)
{
	struct monitor *monitor = NULL;

	host->device_tried = true;
	host->device_errno = -monitor_open(&monitor, &host->device_error);
	monitor_close(monitor);
}

int host_init(struct host *host, const char *root, const char *module_path, struct error *error)
{
	if (*root && !machine_has(root, "/proc") && !machine_has(root, "/sys"))
		return error_set(error, ENOENT, "'%s' has neither proc nor sys in it", root);
	*host = (struct host){
		.root = root,
		.release = machine_read(root, "/proc/sys/kernel/osrelease"),
		.module_loaded = machine_has(root, "/sys/module/latmon"),
		.in_container = machine_has(root, "/.dockerenv") ||
				machine_has(root, "/run/.containerenv") ||
				machine_has(root, "/run/systemd/container"),
	};
	read_topology(host);
	if (!*root)
		try_device(host);
	if (module_path)
		return module_file_read(&host->module, module_path, error);
	find_module(host);
	return 0;
}

bool kernel_is_before(const char *release, unsigned long major, unsigned long minor)
{
	char *end;
	const unsigned long own_major = strtoul(release, &end, 10);

	if (*end != '.')
		return false;
	return own_major != major ? own_major < major : strtoul(end + 1, NULL, 10) < minor;
}

/* zlib reads plain files too. */
static gzFile open_configuration(const struct host *host, const char *release)
{
	const struct machine_path paths[] = {
		machine_path(host->root, "/proc/config.gz"), /* of the running kernel only */
		machine_path(host->root, "/boot/config-%s", release),
		machine_path(host->root, "/lib/modules/%s/config", release),
		machine_path(host->root, "/lib/modules/%s/build/.config", release),
	};
	gzFile file = NULL;

	for (size_t i = strcmp(release, host->release.text) ? 1 : 0; i < ARRAY_SIZE(paths); i++)
		file = file ?: gzopen(paths[i].text, "re");
	return file;
}

int kernel_option(const struct host *host, const char *release, const char *name)
{
	gzFile file = open_configuration(host, release);
	const struct printed_text wanted = text_printf("CONFIG_%s=y", name);
	char line[256];
	int found = -ENOENT;

	if (!file)
		return found;
	while (found != 1 && gzgets(file, line, sizeof(line)))
		found = !strncmp(line, wanted.text, strlen(wanted.text));
	gzclose(file);
	return found;
}
