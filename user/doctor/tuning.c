// SPDX-License-Identifier: GPL-2.0
/* The settings of the scheduler, the hardware and CPU isolation that cause or hide latency. */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "base/duration.h"
#include "doctor/doctor.h"

#define SCHED_DEBUG   "/sys/kernel/debug/sched"
#define FAIR_SERVER   SCHED_DEBUG "/fair_server/cpu%u/runtime"
#define RT_SYSCTL     "/proc/sys/kernel/sched_rt_"
#define NEEDS_DEBUGFS "reading it needs root, debugfs and no lockdown"
#define MAX_CPU_LIST  128
#define RUNAWAY	      "But with it off, a runaway real-time task starves all else on its CPU."

#define CLOCK_DIRECTORY "/sys/devices/system/clocksource/clocksource0"
#define CURRENT_CLOCK	CLOCK_DIRECTORY "/current_clocksource"

/* An idle state with this exit latency adds no more than the rest of a wakeup takes. */
#define SHALLOW_EXIT_US 20ULL

static struct machine_line cpus_text(const struct cpuset *cpus)
{
	struct machine_line list = {};

	cpuset_format(cpus, list.text, MAX_CPU_LIST);
	return list;
}

static void report_hidden_preemption(const struct host *host, struct finding *finding)
{
	const struct machine_line arguments = host_read(host, "/proc/cmdline");
	const char *choice = strstr(arguments.text, " preempt=");

	conclude(finding, LEVEL_UNKNOWN, "chosen at run time%s%.*s; " NEEDS_DEBUGFS,
		 choice ? ", after a boot with" : "",
		 choice ? 1 + (int)strcspn(choice + 1, " ") : 0, choice ?: "");
}

static void check_preemption(const struct host *host, struct finding *finding)
{
	const struct machine_line version = host_read(host, "/proc/sys/kernel/version");
	const struct machine_line model = machine_preemption(host->root, version.text);

	if (!version.known) {
		conclude(finding, LEVEL_UNKNOWN, "/proc/sys/kernel/version cannot be read");
	} else if (!model.known) {
		report_hidden_preemption(host, finding);
	} else if (!strstr(model.text, "none") && !strstr(model.text, "voluntary")) {
		conclude(finding, LEVEL_OK, "%s", model.text);
	} else {
		conclude(finding, LEVEL_ADVICE, "%s", model.text);
		finding->why =
			"A task in the kernel keeps its CPU until it offers it, even against a real-time task. That shows as the cause 'kernel'.";
		if (strstr(version.text, "PREEMPT_DYNAMIC"))
			suggest(finding, "echo full | sudo tee " SCHED_DEBUG
					 "/preempt  # or boot with preempt=full");
		else
			suggest(finding, "boot a kernel built with PREEMPT or PREEMPT_RT");
	}
}

static bool has_fair_server(const struct host *host)
{
	return !kernel_is_before(host->release.text, 6, 12);
}

/* The fair server does this job too, and with it the limit holds only with RT_GROUP_SCHED. */
static void check_rt_throttling(const struct host *host, struct finding *finding)
{
	const struct machine_line runtime = host_read(host, RT_SYSCTL "runtime_us");
	const long long runtime_us = strtoll(runtime.text, NULL, 10);
	const long long period_us = strtoll(host_read(host, RT_SYSCTL "period_us").text, NULL, 10);
	const int applies = has_fair_server(host) ?
				    kernel_option(host, host->release.text, "RT_GROUP_SCHED") :
				    1;

	if (!runtime.known || period_us <= 0) {
		conclude(finding, LEVEL_UNKNOWN, "kernel.sched_rt_runtime_us cannot be read");
	} else if (runtime_us < 0 || runtime_us >= period_us) {
		conclude(finding, LEVEL_OK, "off");
	} else if (!applies) {
		conclude(finding, LEVEL_OK, "this kernel leaves it to the fair server");
	} else {
		conclude(finding, applies > 0 ? LEVEL_ADVICE : LEVEL_UNKNOWN,
			 "real-time tasks get %s of every %s%s",
			 duration_brief(runtime_us * NS_PER_US).text,
			 duration_brief(period_us * NS_PER_US).text,
			 applies > 0 ? "" : ", if this kernel has CONFIG_RT_GROUP_SCHED");
		finding->why =
			"Once they have used that, they all stop for the rest of the period. " RUNAWAY;
		suggest(finding, "sudo sysctl kernel.sched_rt_runtime_us=-1");
	}
}

static void check_fair_server(const struct host *host, struct finding *finding)
{
	struct cpuset served = {};
	uint64_t longest_ns = 0;
	bool known = false;

	cpuset_for_each(cpu, &host->online) {
		const struct machine_line runtime = host_read(host, FAIR_SERVER, cpu);
		const uint64_t ns = strtoull(runtime.text, NULL, 10);

		known |= runtime.known;
		longest_ns = MAX(longest_ns, ns);
		if (ns)
			cpuset_add(&served, cpu);
	}
	if (longest_ns) {
		conclude(finding, LEVEL_ADVICE,
			 "ordinary tasks may take %s from real-time ones on CPU %s",
			 duration_brief(longest_ns).text, cpus_text(&served).text);
		finding->why =
			"When they have been starved, they run ahead of any priority for that long. " RUNAWAY;
		suggest(finding, "echo 0 | sudo tee " FAIR_SERVER "  # for each CPU",
			cpuset_next(&served, 0));
	} else if (known) {
		conclude(finding, LEVEL_OK, "off");
	} else if (has_fair_server(host)) {
		conclude(finding, LEVEL_UNKNOWN, NEEDS_DEBUGFS);
	}
}

/* Whether @word is one of the @words, which blanks separate. */
static bool is_among(const char *word, const char *words)
{
	const size_t length = strlen(word);

	for (const char *at = words; length && (at = strstr(at, word)); at++)
		if ((at == words || at[-1] == ' ') && (!at[length] || at[length] == ' '))
			return true;
	return false;
}

static void suggest_clock(const struct host *host, struct finding *finding)
{
	if (is_among("tsc", host_read(host, CLOCK_DIRECTORY "/available_clocksource").text))
		suggest(finding, "echo tsc | sudo tee " CURRENT_CLOCK);
	else
		suggest(finding,
			"sudo dmesg | grep -i -e tsc -e clocksource  # why there is no better one");
}

static void check_clock_source(const struct host *host, struct finding *finding)
{
	const struct machine_line clock = host_read(host, CURRENT_CLOCK);

	if (!clock.known) {
		conclude(finding, LEVEL_UNKNOWN, "current_clocksource cannot be read");
	} else if (is_among(clock.text,
			    "tsc arch_sys_counter kvm-clock xen hyperv_clocksource_tsc_page")) {
		conclude(finding, LEVEL_OK, "%s", clock.text);
	} else if (is_among(clock.text, "hpet acpi_pm pit")) {
		conclude(finding, LEVEL_ADVICE, "%s, which is slow to read", clock.text);
		finding->why =
			"Each reading goes out to a device, and latmon takes one at every wakeup and switch.";
		suggest_clock(host, finding);
	} else if (is_among(clock.text, "jiffies refined-jiffies")) {
		conclude(finding, LEVEL_ADVICE, "%s, which moves only at each tick", clock.text);
		finding->why =
			"Waits of less than a tick read as 0 or as a whole tick, and timers fire late.";
		suggest_clock(host, finding);
	} else {
		conclude(finding, LEVEL_UNKNOWN, "%s, whose cost latmon does not know", clock.text);
	}
}

static void check_governor(const struct host *host, struct finding *finding)
{
	struct machine_line scaling = {};
	struct cpuset scaled = {};
	bool known = false;

	cpuset_for_each(cpu, &host->online) {
		const struct machine_line governor =
			host_read(host, CPU_DIRECTORY "/cpu%u/cpufreq/scaling_governor", cpu);

		known |= governor.known;
		if (!governor.known || !strcmp(governor.text, "performance"))
			continue;
		cpuset_add(&scaled, cpu);
		if (!scaling.known)
			scaling = governor;
	}
	if (scaling.known) {
		conclude(finding, LEVEL_ADVICE, "not performance on CPU %s: CPU %u has %s",
			 cpus_text(&scaled).text, cpuset_next(&scaled, 0), scaling.text);
		finding->why =
			"A CPU that was quiet runs slowly at first. That stretches the work itself, which is no wait, so latmon does not show it.";
		suggest(finding, "echo performance | sudo tee " CPU_DIRECTORY
				 "/cpu*/cpufreq/scaling_governor");
	} else if (known) {
		conclude(finding, LEVEL_OK, "performance");
	} else {
		conclude(finding, LEVEL_UNKNOWN,
			 "the kernel shows no control of the CPUs' frequency");
	}
}

struct idle_survey {
	bool known;
	struct cpuset deep; /* the CPUs with a deep state enabled */
	uint64_t exit_us;   /* of the deepest state that is enabled */
	struct machine_line name;
};

static void survey_idle_states(const char *root, unsigned int cpu, struct idle_survey *survey)
{
	for (unsigned int index = 0;; index++) {
		const struct machine_path state =
			machine_path(root, CPU_DIRECTORY "/cpu%u/cpuidle/state%u", cpu, index);
		const struct machine_line latency = machine_read(state.text, "/latency");
		const uint64_t exit_us = strtoull(latency.text, NULL, 10);

		if (!latency.known)
			return;
		survey->known = true;
		if (machine_read(state.text, "/disable").text[0] == '1')
			continue;
		if (exit_us > SHALLOW_EXIT_US)
			cpuset_add(&survey->deep, cpu);
		if (exit_us > survey->exit_us) {
			survey->exit_us = exit_us;
			survey->name = machine_read(state.text, "/name");
		}
	}
}

static void check_idle_states(const struct host *host, struct finding *finding)
{
	struct idle_survey survey = {};

	cpuset_for_each(cpu, &host->online)
		survey_idle_states(host->root, cpu, &survey);
	if (survey.exit_us > SHALLOW_EXIT_US) {
		conclude(finding, LEVEL_ADVICE,
			 "deep ones are enabled on CPU %s: %s takes %s to leave",
			 cpus_text(&survey.deep).text, survey.name.text,
			 duration_brief(survey.exit_us * NS_PER_US).text);
		finding->why =
			"That adds to a wakeup, as the cause 'idle'. Whatever keeps a CPU awake hides it: cyclictest, or latmon's sampler if it is given a --period.";
		suggest(finding, "sudo cpupower idle-set --disable-by-latency %llu",
			SHALLOW_EXIT_US + 1);
	} else if (survey.known) {
		conclude(finding, LEVEL_OK, "none that is enabled takes over %llu us to leave",
			 SHALLOW_EXIT_US);
	} else if (!strcmp(host_read(host, CPU_DIRECTORY "/cpuidle/current_driver").text, "none")) {
		conclude(finding, LEVEL_OK, "no idle driver, so no deep ones");
	} else {
		conclude(finding, LEVEL_UNKNOWN, "the kernel shows none");
	}
}

static void check_hypervisor(const struct host *host, struct finding *finding)
{
	const struct machine_line flags = machine_field(host->root, "/proc/cpuinfo", "flags");
	const struct machine_line vendor = host_read(host, "/sys/class/dmi/id/sys_vendor");
	const struct machine_line type = host_read(host, "/sys/hypervisor/type");
	const char *name = type.known ? type.text : vendor.text;

	if (is_among("hypervisor", flags.text) || type.known || !strcmp(vendor.text, "QEMU")) {
		conclude(finding, LEVEL_ADVICE, "this is a virtual machine%s%s", *name ? ": " : "",
			 name);
		finding->why =
			"The host can pause a CPU at any time. That shows as 'idle' or 'irqs_off', or goes to the task that was running.";
		suggest(finding,
			"give each virtual CPU a core of its own, or run latmon on the host too");
	} else if (flags.known) {
		conclude(finding, LEVEL_OK, "the CPU shows none");
	} else {
		conclude(finding, LEVEL_UNKNOWN, "the CPU does not say whether there is one");
	}
}

static struct cpuset without(struct cpuset set, const struct cpuset *unwanted)
{
	cpuset_subtract(&set, unwanted);
	return set;
}

static struct cpuset housekeeping_among(const struct host *host, struct cpuset cpus)
{
	return without(without(cpus, &host->isolated), &host->tickless);
}

static void report_no_isolation(const struct host *host, struct finding *finding)
{
	const unsigned int last = cpuset_last(&host->online);

	if (cpuset_count(&host->online) == 1) {
		conclude(finding, LEVEL_OK, "there is only one CPU");
		return;
	}
	conclude(finding, LEVEL_ADVICE, "no CPU is isolated");
	finding->why =
		"Any task, timer or interrupt can land beside yours. That matters only for deadlines well under a millisecond.";
	suggest(finding,
		"boot with isolcpus=managed_irq,domain,%u nohz_full=%u, and pin the task there",
		last, last);
}

static void check_isolation(const struct host *host, struct finding *finding)
{
	const struct cpuset ticking = without(host->isolated, &host->tickless);
	const struct cpuset balanced = without(host->tickless, &host->isolated);

	if (!cpuset_count(&host->online) || !host_has(host, CPU_DIRECTORY "/isolated")) {
		conclude(finding, LEVEL_UNKNOWN, CPU_DIRECTORY " cannot be read");
	} else if (cpuset_count(&balanced)) {
		conclude(finding, LEVEL_ADVICE, "CPU %s is nohz_full but not isolated",
			 cpus_text(&balanced).text);
		finding->why =
			"Unless affinities keep them away, other tasks run there and bring the tick back. latmon's sampler leaves it alone without --period.";
		suggest(finding, "boot with isolcpus=managed_irq,domain,%s",
			cpus_text(&host->tickless).text);
	} else if (cpuset_count(&ticking)) {
		conclude(finding, LEVEL_ADVICE, "CPU %s is isolated but not nohz_full",
			 cpus_text(&ticking).text);
		finding->why =
			"The scheduler's tick still interrupts a task that runs alone there.";
		suggest(finding, "boot with nohz_full=%s", cpus_text(&host->isolated).text);
	} else if (cpuset_count(&host->isolated)) {
		conclude(finding, LEVEL_OK, "CPU %s is isolated and nohz_full",
			 cpus_text(&host->isolated).text);
		finding->why =
			"latmon's sampler leaves it alone, so a stall that delays no wakeup shows only with --period.";
	} else {
		report_no_isolation(host, finding);
	}
}

struct irq_survey {
	bool known;
	unsigned int count;  /* of the interrupts that reach an isolated CPU */
	unsigned long first; /* the lowest of them */
	struct machine_line name;
};

/* Not every interrupt controller tells which of the allowed CPUs it uses. */
static bool read_irq_cpus(const struct host *host, unsigned long irq, struct cpuset *cpus)
{
	host_read_cpus(host, cpus, "/proc/irq/%lu/effective_affinity_list", irq);
	return cpuset_count(cpus) ||
	       host_read_cpus(host, cpus, "/proc/irq/%lu/smp_affinity_list", irq);
}

static void survey_irq(const struct host *host, unsigned long irq, struct irq_survey *survey)
{
	const struct machine_line handlers = host_read(host, "/sys/kernel/irq/%lu/actions", irq);
	struct cpuset cpus, harmless;

	if (!read_irq_cpus(host, irq, &cpus))
		return;
	survey->known = true;
	if (!*handlers.text && host_has(host, "/sys/kernel/irq/%lu/actions", irq))
		return;
	harmless = housekeeping_among(host, cpus);
	if (cpuset_count(&harmless) == cpuset_count(&cpus))
		return;
	if (!survey->count++ || irq < survey->first) {
		survey->first = irq;
		survey->name = handlers;
	}
}

static void survey_irqs(const struct host *host, struct irq_survey *survey)
{
	DIR *directory = opendir(machine_path(host->root, "/proc/irq").text);
	const struct dirent *entry;

	if (!directory)
		return;
	while ((entry = readdir(directory)))
		if (!entry->d_name[strspn(entry->d_name, "0123456789")])
			survey_irq(host, strtoul(entry->d_name, NULL, 10), survey);
	closedir(directory);
}

static void check_irq_affinity(const struct host *host, struct finding *finding)
{
	const struct cpuset housekeeping = housekeeping_among(host, host->online);
	struct irq_survey survey = {};

	survey_irqs(host, &survey);
	if (!survey.known || !cpuset_count(&host->online)) {
		conclude(finding, LEVEL_UNKNOWN, "/proc/irq or the list of CPUs cannot be read");
	} else if (survey.count) {
		conclude(finding, LEVEL_ADVICE,
			 "interrupts that reach isolated CPUs: %u, first %lu%s%s", survey.count,
			 survey.first, *survey.name.text ? " " : "", survey.name.text);
		finding->why =
			"Handlers run ahead of every task, as the causes 'irq' and 'softirq'. irqbalance can undo a change, and some drivers refuse one.";
		suggest(finding, "echo %s | sudo tee /proc/irq/%lu/smp_affinity_list",
			cpus_text(&housekeeping).text, survey.first);
		suggest(finding, "or, for all of them, boot with irqaffinity=%s",
			cpus_text(&housekeeping).text);
	} else if (cpuset_count(&housekeeping) == cpuset_count(&host->online)) {
		conclude(finding, LEVEL_OK, "no CPU is isolated, so none has to be kept clear");
	} else {
		conclude(finding, LEVEL_OK, "no device interrupts an isolated CPU");
	}
}

const struct check tuning_checks[] = {
	{ "preemption", check_preemption },   { "rt_throttling", check_rt_throttling },
	{ "fair_server", check_fair_server }, { "clock_source", check_clock_source },
	{ "governor", check_governor },	      { "idle_states", check_idle_states },
	{ "isolation", check_isolation },     { "irq_affinity", check_irq_affinity },
	{ "hypervisor", check_hypervisor },   {},
};
