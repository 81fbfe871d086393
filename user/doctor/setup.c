// SPDX-License-Identifier: GPL-2.0
/* Whether the module can be built, signed and loaded here, and whether its device opens. */
#include <dirent.h>
#include <errno.h>
#include <latmon/uapi.h>
#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "doctor/doctor.h"

#define OLDEST_MAJOR 5
#define OLDEST_MINOR 10
#define HEADERS	     "/lib/modules/%s/build"

#define REFUSAL \
	"Even for root, loading fails with 'Key was rejected by service' or 'Operation not permitted'."

/* Those that kmod/compat.h insists on, and MODULES. */
static const char *missing_option(const struct host *host, const char *release)
{
	static const char *const needed[] = {
		"MODULES", "64BIT", "SMP",	  "TRACEPOINTS", "HIGH_RES_TIMERS",
		"CGROUPS", "NET",   "RT_MUTEXES", "GLOB",
	};

	for (size_t i = 0; i < ARRAY_SIZE(needed); i++)
		if (!kernel_option(host, release, needed[i]))
			return needed[i];
	return NULL;
}

/* Why dkms.conf skips the kernel @release on @host; empty if it does not. */
static struct printed_text obstacle(const struct host *host, const char *release)
{
	const int on_arm64 = kernel_option(host, host->release.text, "ARM64");
	const char *missing = missing_option(host, release);

	if (kernel_is_before(release, OLDEST_MAJOR, OLDEST_MINOR))
		return text_printf("is too old");
	if (missing)
		return text_printf("was built without CONFIG_%s", missing);
	if (on_arm64 >= 0 && !kernel_option(host, release, on_arm64 ? "ARM64" : "X86_64"))
		return text_printf("is for another architecture");
	return (struct printed_text){};
}

static bool is_unsupported(const struct host *host)
{
	return !host->module_loaded && obstacle(host, host->release.text).text[0];
}

static void check_other_kernels(const struct host *host, struct finding *finding)
{
	DIR *directory = opendir(machine_path(host->root, "/lib/modules").text);
	const struct dirent *entry;

	if (!directory)
		return;
	while ((entry = readdir(directory))) {
		const char *release = entry->d_name;

		if (!strcmp(release, host->release.text) || !host_has(host, HEADERS, release) ||
		    !obstacle(host, release).text[0])
			continue;
		finding->level = LEVEL_ADVICE;
		finding->why = "The module cannot be built for such a kernel, so DKMS skips it.";
		text_append(finding->summary, sizeof(finding->summary), "; the installed %s %s",
			    release, obstacle(host, release).text);
	}
	closedir(directory);
}

static void check_kernel(const struct host *host, struct finding *finding)
{
	const char *release = host->release.text;

	if (!host->release.known) {
		conclude(finding, LEVEL_UNKNOWN, "/proc/sys/kernel/osrelease cannot be read");
	} else if (is_unsupported(host)) {
		conclude(finding, LEVEL_PROBLEM, "%s %s", release, obstacle(host, release).text);
		finding->why = "The module cannot be built for it, so DKMS skips it.";
		suggest(finding, "boot a distribution's Linux %d.%d or later for x86-64 or arm64",
			OLDEST_MAJOR, OLDEST_MINOR);
	} else {
		conclude(finding, LEVEL_OK, "%s", release);
		check_other_kernels(host, finding);
	}
}

static bool needs_building(const struct host *host)
{
	return !host->module_loaded &&
	       (!*host->module.path || module_file_is_foreign(&host->module, host->release.text));
}

static void check_headers(const struct host *host, struct finding *finding)
{
	const char *release = host->release.text;

	if (!host->release.known || host->in_container) {
		conclude(finding, LEVEL_UNKNOWN, "the kernel's files cannot be seen from here");
		return;
	}
	if (host_has(host, HEADERS "/Makefile", release)) {
		conclude(finding, LEVEL_OK, HEADERS, release);
		return;
	}
	conclude(finding, needs_building(host) ? LEVEL_PROBLEM : LEVEL_ADVICE,
		 "no headers for this kernel in " HEADERS, release);
	finding->why = "The module cannot be built or rebuilt without them.";
	if (host_has(host, "/etc/debian_version"))
		suggest(finding, "sudo apt-get install linux-headers-%s", release);
	else if (host_has(host, "/etc/redhat-release"))
		suggest(finding, "sudo dnf install kernel-devel-%s", release);
	else
		suggest(finding, "install your distribution's headers for %s", release);
}

static void check_loaded_version(const struct host *host, struct finding *finding)
{
	const struct machine_line version = host_read(host, "/sys/module/latmon/version");

	if (!version.known) {
		conclude(finding, LEVEL_UNKNOWN, "loaded, but its version cannot be read");
	} else if (!strcmp(version.text, LATMON_VERSION)) {
		conclude(finding, LEVEL_OK, "%s is loaded", version.text);
	} else {
		conclude(finding, LEVEL_ADVICE, "%s is loaded, but this program is " LATMON_VERSION,
			 version.text);
		finding->why =
			"What only the newer one knows will not work. An upgrade leaves the old module loaded.";
		suggest(finding, "sudo rmmod latmon && sudo modprobe latmon");
	}
}

static void report_unbuilt(const struct host *host, struct finding *finding)
{
	const struct module_file *module = &host->module;

	if (*module->path)
		conclude(finding, LEVEL_PROBLEM, "built for another kernel, %s: %s",
			 module->release, module->path);
	else
		conclude(finding, LEVEL_PROBLEM, "not loaded, and not built for this kernel");
	finding->why = "Each kernel needs its own build of the module.";
	if (host_has(host, "/usr/src/latmon-" LATMON_VERSION))
		suggest(finding, "sudo dkms install latmon/" LATMON_VERSION);
	else
		suggest(finding,
			"sudo make install  # in latmon's sources; or install latmon-dkms");
	suggest(finding, "sudo modprobe latmon");
}

static void report_unloaded(const struct module_file *module, struct finding *finding)
{
	conclude(finding, LEVEL_PROBLEM, "built but not loaded: %s", module->path);
	finding->why = "The module does the measuring.";
	if (module->installed)
		suggest(finding, "sudo modprobe latmon");
	else if (strchr(module->path, '\''))
		suggest(finding, "give that file to 'sudo insmod'");
	else
		suggest(finding, "sudo insmod '%s'", module->path);
}

static void check_module(const struct host *host, struct finding *finding)
{
	if (host->module_loaded) {
		check_loaded_version(host, finding);
	} else if (host->device_tried && !host->device_errno) {
		conclude(finding, LEVEL_UNKNOWN, "it answers, but /sys/module does not show it");
	} else if (host->in_container) {
		conclude(finding, LEVEL_PROBLEM, "not loaded, and this is a container");
		finding->why = "A container uses its host's kernel and modules.";
		suggest(finding, "latmon doctor  # on the host");
	} else if (host_read(host, "/proc/sys/kernel/modules_disabled").text[0] == '1') {
		conclude(finding, LEVEL_PROBLEM, "not loaded, and kernel.modules_disabled is set");
		finding->why = "No module can be loaded until the next boot.";
		suggest(finding,
			"echo latmon | sudo tee /etc/modules-load.d/latmon.conf  # and reboot");
	} else if (is_unsupported(host)) {
		conclude(finding, LEVEL_PROBLEM, "not loaded, and cannot be built for this kernel");
		finding->why = "The module does the measuring.";
		suggest(finding, "boot another kernel");
	} else if (needs_building(host)) {
		report_unbuilt(host, finding);
	} else {
		report_unloaded(&host->module, finding);
	}
}

/* Whether the kernel has a certificate named @signer: 1, 0, or -EACCES, as only root sees any. */
static int has_certificate(const char *root, const char *signer)
{
	FILE *keys = fopen(machine_path(root, "/proc/keys").text, "re");
	char line[512];
	int found = -EACCES;

	if (!keys)
		return found;
	while (found != 1 && fgets(line, sizeof(line), keys))
		if (strstr(line, " asymmetri"))
			found = !!strstr(line, text_printf(" %s: ", signer).text);
	fclose(keys);
	return found;
}

static void suggest_enrolment(const struct host *host, struct finding *finding)
{
	const char *ubuntu = "/var/lib/shim-signed/mok/MOK.der";

	suggest(finding, "sudo mokutil --import %s  # or your own certificate",
		machine_has(host->root, ubuntu) ? ubuntu : "/var/lib/dkms/mok.pub");
	suggest(finding, "reboot, and confirm the key at the console");
}

/* A module that is loaded already keeps working. */
static enum level level_of_refusal(const struct host *host)
{
	return host->module_loaded ? LEVEL_ADVICE : LEVEL_PROBLEM;
}

static void check_key(const struct host *host, const char *enforcer, struct finding *finding)
{
	const char *signer = host->module.signer;
	const int found = *signer ? has_certificate(host->root, signer) : -ENOKEY;

	if (found == 1) {
		conclude(finding, LEVEL_OK, "enforced by %s; the kernel has a key named '%s'",
			 enforcer, signer);
		if (host->module_loaded)
			return;
		finding->why =
			"If loading says 'Key was rejected by service', that is another key of the same name.";
	} else if (found == 0) {
		conclude(finding, level_of_refusal(host),
			 "enforced by %s, and the module's key '%s' is not enrolled", enforcer,
			 signer);
		finding->why = REFUSAL;
	} else {
		conclude(finding, LEVEL_UNKNOWN, "enforced by %s; the module is signed, but %s",
			 enforcer,
			 *signer ? "only root sees which keys are enrolled" :
				   "modinfo does not say by whom");
		finding->why =
			"If loading says 'Key was rejected by service', its key is not enrolled.";
	}
	suggest_enrolment(host, finding);
}

static void check_enforced(const struct host *host, const char *enforcer, struct finding *finding)
{
	if (host->module.is_signed) {
		check_key(host, enforcer, finding);
		return;
	}
	finding->why = REFUSAL;
	if (host->module.described) {
		conclude(finding, level_of_refusal(host),
			 "enforced by %s, and the module is unsigned", enforcer);
	} else {
		conclude(finding, LEVEL_UNKNOWN, "enforced by %s; %s", enforcer,
			 *host->module.path ? "modinfo is needed to read the module's" :
					      "there is no module file to look at");
		finding->why =
			"The kernel loads only modules that are signed with an enrolled key.";
	}
	suggest(finding, "install the module through DKMS, which signs it, or use sign-file");
	suggest_enrolment(host, finding);
}

static void check_signature(const struct host *host, struct finding *finding)
{
	const char *enforcer = machine_signature_enforcer(host->root);

	if (enforcer)
		check_enforced(host, enforcer, finding);
	else if (host_read(host, "/sys/module/module/parameters/sig_enforce").known ||
		 !kernel_option(host, host->release.text, "MODULE_SIG"))
		conclude(finding, LEVEL_OK, "not enforced");
	else
		conclude(finding, LEVEL_UNKNOWN, "the kernel does not show whether it needs one");
}

static void check_lockdown(const struct host *host, struct finding *finding)
{
	const struct machine_line mode = machine_lockdown(host->root);

	if (!strcmp(mode.text, "confidentiality")) {
		conclude(finding, LEVEL_ADVICE, "confidentiality, which hides kernel stacks");
		finding->why =
			"Delays and their causes are still measured, but not where in the kernel they arose.";
		suggest(finding, "boot with lockdown=integrity");
	} else if (mode.known) {
		conclude(finding, LEVEL_OK, "%s, which allows kernel stacks", mode.text);
	} else if (!kernel_option(host, host->release.text, "SECURITY_LOCKDOWN_LSM")) {
		conclude(finding, LEVEL_OK, "not in this kernel");
	} else {
		conclude(finding, LEVEL_UNKNOWN, "/sys/kernel/security/lockdown cannot be read");
	}
}

/* The first namespace maps every id to itself, in one range. */
static bool in_user_namespace(const char *root)
{
	const char *path = "/proc/self/uid_map";

	return machine_has(root, path) && !strstr(machine_read(root, path).text, " 4294967295");
}

static void check_permission(const struct host *host, struct finding *finding)
{
	const struct machine_line effective =
		machine_field(host->root, "/proc/self/status", "CapEff:");
	const uint64_t sufficient = 1ULL << CAP_PERFMON | 1ULL << CAP_SYS_ADMIN;

	if (!host->device_tried)
		return;
	if (host->device_errno && in_user_namespace(host->root)) {
		conclude(finding, LEVEL_PROBLEM, "this process is in a user namespace");
		finding->why =
			"Its capabilities, even root's, do not reach the whole machine, as latmon does.";
		suggest(finding, "run latmon on the host, with --cgroup to watch a container");
	} else if (!effective.known) {
		conclude(finding, LEVEL_UNKNOWN, "/proc/self/status cannot be read");
	} else if (!(strtoull(effective.text, NULL, 16) & sufficient)) {
		conclude(finding, LEVEL_PROBLEM,
			 "this process has neither CAP_PERFMON nor CAP_SYS_ADMIN");
		finding->why = "latmon sees every task on the machine, so it needs one of them.";
		suggest(finding,
			host->in_container ?
				"start the container with --cap-add PERFMON" :
				"run it with sudo, or as a service with AmbientCapabilities=CAP_PERFMON");
	} else {
		conclude(finding, LEVEL_OK, "this process has CAP_PERFMON or CAP_SYS_ADMIN");
	}
}

static void report_missing_node(const struct host *host, struct finding *finding)
{
	struct machine_line numbers = host_read(host, "/sys/class/misc/latmon/dev");
	char *colon = strchr(numbers.text, ':');

	conclude(finding, LEVEL_PROBLEM, "the module is loaded, but " LATMON_DEVICE " is %s",
		 host->device_errno == ENOENT ? "missing" : "not its device");
	finding->why = "A container or a chroot has a /dev of its own.";
	if (host->in_container || !colon) {
		suggest(finding, "start the container with --device " LATMON_DEVICE);
		return;
	}
	*colon = ' ';
	if (host->device_errno != ENOENT)
		suggest(finding, "sudo rm " LATMON_DEVICE);
	suggest(finding, "sudo mknod -m 666 " LATMON_DEVICE " c %s", numbers.text);
}

static void report_refusal(const struct host *host, struct finding *finding)
{
	struct finding permission = {};

	check_permission(host, &permission);
	if (permission.level == LEVEL_PROBLEM) {
		conclude(finding, LEVEL_UNKNOWN, "it cannot be tried without that permission");
	} else if (host->device_errno == EACCES) {
		conclude(finding, LEVEL_PROBLEM, "this user may not read and write " LATMON_DEVICE);
		finding->why =
			"The file's mode counts as well as the capability, which the module asks for whatever the mode.";
		suggest(finding, "sudo chmod a+rw " LATMON_DEVICE);
	} else {
		conclude(finding, LEVEL_PROBLEM,
			 LATMON_DEVICE " is refused in spite of the capability");
		finding->why =
			"A container's or a service's device policy, or a security module, can do that.";
		suggest(finding,
			"allow it: --device " LATMON_DEVICE " or DeviceAllow=" LATMON_DEVICE);
	}
}

static void check_device(const struct host *host, struct finding *finding)
{
	const int code = host->device_errno;

	if (!host->device_tried)
		return;
	if (!code) {
		conclude(finding, LEVEL_OK, LATMON_DEVICE " opens, and has ABI %d",
			 LATMON_ABI_VERSION);
	} else if (code == EACCES || code == EPERM) {
		report_refusal(host, finding);
	} else if (code != ENOENT && code != ENODEV && code != ENXIO) {
		/* Such as another ABI, or too many monitors. The message has the remedy. */
		conclude(finding, LEVEL_PROBLEM, "%s", host->device_error.message);
	} else if (host->module_loaded) {
		report_missing_node(host, finding);
	}
}

/* In the order in which their remedies are to be applied. */
const struct check setup_checks[] = {
	{ "kernel", check_kernel },	    { "headers", check_headers },
	{ "signature", check_signature },   { "module", check_module },
	{ "permission", check_permission }, { "device", check_device },
	{ "lockdown", check_lockdown },	    {},
};
