// SPDX-License-Identifier: GPL-2.0
/*
 * Rules hold references, not numbers, so an id that is reused matches nothing.
 *
 * Descendants cannot be found by their parents, which change when one exits. So each
 * new task inherits a bit in its slot, one for each monitor.
 */
#include <linux/cgroup.h>
#include <linux/glob.h>
#include <linux/hashtable.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include <latmon/netlink.h>

#include "monitor/filter.h"
#include "trace/identity.h"
#include "trace/stall.h"

/*
 * In older kernels, glob_match() lets [!a] match a name's NUL, and reads on. So globs and names end
 * in this, and a name is followed by more zeros than a glob can have classes.
 */
#define NAME_END '\n'

#define CGROUP_RULES (BIT(LATMON_RULE_CGROUP) | BIT(LATMON_RULE_CGROUP_PATH))

struct task_rule {
	enum latmon_rule_type type;
	union {
		struct pid *pid;
		struct cgroup *cgroup;
		const void *key;
	};
	u64 cgroup_id; /* of @cgroup, or of the one at its path that matched last */
	struct hlist_node node;
};

/* glob_match() is slow, so the letters that a glob begins with are compared first, as words. */
struct name_rule {
	u64 start[LATMON_COMM_LEN / sizeof(u64)];
	u64 mask[LATMON_COMM_LEN / sizeof(u64)];
	char glob[LATMON_GLOB_LEN + 1]; /* with NAME_END; empty if @start decides */
};

struct latmon_task_filter {
	unsigned int monitor_index;
	u16 lineage;	 /* its bit, or 0 if it has no rule about descendants */
	u8 types;	 /* a bit for each type of rule that it has */
	int first_level; /* of its cgroups in the hierarchy */
	int last_level;
	u32 count;
	u32 glob_count;
	bool narrows;		     /* by policy or priority */
	struct latmon_traits traits; /* its globs come first */
	struct name_rule names[LATMON_MAX_GLOBS];
	DECLARE_HASHTABLE(table, 8); /* so that a switch costs the same for any number of rules */
	struct task_rule rules[];
};

/* By monitor index, the processes that have the device open. Only compared. */
static const struct pid *readers[LATMON_MAX_MONITORS];
static unsigned long reader_bits;

void latmon_filter_set_reader(unsigned int index, const struct pid *pid)
{
	WRITE_ONCE(readers[index], pid);
	assign_bit(index, &reader_bits, pid);
}

/* The running filters that follow descendants. Follow these only under latmon_read_lock(). */
static struct latmon_task_filter *lineages[LATMON_MAX_MONITORS];

static_assert(BITS_PER_TYPE(u16) >= LATMON_MAX_MONITORS);

/* As with kill(), the id of any of its threads names a process. */
static struct pid *get_rule_pid(pid_t id, enum pid_type type)
{
	struct task_struct *task;
	struct pid *pid;

	rcu_read_lock();
	task = pid_task(find_vpid(id), PIDTYPE_PID);
	pid = task ? get_task_pid(task, type) : NULL;
	rcu_read_unlock();
	return pid;
}

static int resolve_rule(struct task_rule *rule, const struct latmon_rule *wanted)
{
	rule->type = wanted->type;
	switch (wanted->type) {
	case LATMON_RULE_CGROUP:
	case LATMON_RULE_CGROUP_PATH:
		rule->cgroup = cgroup_get_from_fd(wanted->value);
		if (IS_ERR(rule->cgroup))
			return -EBADF;
		rule->cgroup_id = cgroup_id(rule->cgroup);
		return 0;
	case LATMON_RULE_THREAD:
		rule->pid = get_rule_pid(wanted->value, PIDTYPE_PID);
		return rule->pid ? 0 : -ESRCH;
	case LATMON_RULE_PROCESS:
	case LATMON_RULE_DESCENDANTS:
		rule->pid = get_rule_pid(wanted->value, PIDTYPE_TGID);
		return rule->pid ? 0 : -ESRCH;
	default:
		return -EINVAL;
	}
}

/* Whether there is a rule for @key of one of @types. */
static bool has_rule(const struct latmon_task_filter *filter, unsigned int types, const void *key)
{
	const struct task_rule *rule;

	if (!(filter->types & types))
		return false;
	hash_for_each_possible(filter->table, rule, node, (unsigned long)key)
		if (rule->key == key && BIT(rule->type) & types)
			return true;
	return false;
}

/*
 * Cgroup v2 has no renaming, and a reference to a removed cgroup keeps its name and its ancestors.
 * Two of one level meet at the root at the latest.
 */
static noinline bool same_path(struct cgroup *a, struct cgroup *b)
{
	if (a->level != b->level)
		return false;
	for (; a != b; a = cgroup_parent(a), b = cgroup_parent(b))
		if (a->kn->hash != b->kn->hash ||
		    strcmp(rcu_dereference_raw(a->kn->name), rcu_dereference_raw(b->kn->name)))
			return false;
	return true;
}

/* These rules are filed under kernfs's hash of the name. A match is remembered, by its id. */
static bool has_path(const struct latmon_task_filter *filter, struct cgroup *cgroup)
{
	struct task_rule *rule;

	hash_for_each_possible(filter->table, rule, node, cgroup->kn->hash) {
		if (rule->type != LATMON_RULE_CGROUP_PATH)
			continue;
		if (READ_ONCE(rule->cgroup_id) == cgroup_id(cgroup))
			return true;
		if (same_path(rule->cgroup, cgroup)) {
			WRITE_ONCE(rule->cgroup_id, cgroup_id(cgroup));
			return true;
		}
	}
	return false;
}

static bool traits_are_valid(const struct latmon_traits *traits)
{
	unsigned int i;

	for (i = 0; i < LATMON_MAX_GLOBS; i++)
		if (!memchr(traits->globs[i], '\0', LATMON_GLOB_LEN))
			return false;
	return traits->min_prio < MAX_RT_PRIO;
}

static void set_name_rule(struct name_rule *rule, const char *glob)
{
	const size_t plain = strcspn(glob, "*?[\\");
	const size_t size = min_t(size_t, plain + !glob[plain], LATMON_COMM_LEN);

	memcpy(rule->start, glob, size);
	memset(rule->mask, 0xff, size);
	if (glob[plain] && strcmp(glob + plain, "*"))
		snprintf(rule->glob, sizeof(rule->glob), "%s%c", glob, NAME_END);
}

static void set_traits(struct latmon_task_filter *filter, const struct latmon_traits *traits)
{
	unsigned int i;

	for (i = 0; i < LATMON_MAX_GLOBS; i++) {
		if (!*traits->globs[i])
			continue;
		strscpy_pad(filter->traits.globs[filter->glob_count], traits->globs[i],
			    LATMON_GLOB_LEN);
		set_name_rule(&filter->names[filter->glob_count++], traits->globs[i]);
	}
	filter->traits.policies = traits->policies;
	filter->traits.min_prio = traits->min_prio;
	filter->narrows = traits->policies || traits->min_prio;
}

struct latmon_task_filter *latmon_filter_create(const struct latmon_rule *rules, u32 count,
						const struct latmon_traits *traits,
						unsigned int monitor_index)
{
	struct latmon_task_filter *filter;

	if (!traits_are_valid(traits))
		return ERR_PTR(-ERANGE);
	if (!count && !memchr_inv(traits, 0, sizeof(*traits)))
		return NULL;
	filter = kzalloc(struct_size(filter, rules, count), GFP_KERNEL);
	if (!filter)
		return ERR_PTR(-ENOMEM);
	set_traits(filter, traits);
	filter->monitor_index = monitor_index;
	filter->first_level = INT_MAX;
	for (; filter->count < count; filter->count++) {
		struct task_rule *rule = &filter->rules[filter->count];
		const int err = resolve_rule(rule, &rules[filter->count]);

		if (err) {
			latmon_filter_destroy(filter);
			return ERR_PTR(err);
		}
		if (rule->type == LATMON_RULE_CGROUP_PATH)
			hash_add(filter->table, &rule->node, rule->cgroup->kn->hash);
		else if (!has_rule(filter, BIT(rule->type), rule->key))
			hash_add(filter->table, &rule->node, (unsigned long)rule->key);
		filter->types |= BIT(rule->type);
		if (BIT(rule->type) & CGROUP_RULES) {
			filter->first_level = min(filter->first_level, rule->cgroup->level);
			filter->last_level = max(filter->last_level, rule->cgroup->level);
		}
		if (rule->type == LATMON_RULE_DESCENDANTS)
			filter->lineage = BIT(monitor_index);
	}
	return filter;
}

void latmon_filter_destroy(struct latmon_task_filter *filter)
{
	u32 i;

	for (i = 0; filter && i < filter->count; i++) {
		if (BIT(filter->rules[i].type) & CGROUP_RULES)
			cgroup_put(filter->rules[i].cgroup);
		else
			put_pid(filter->rules[i].pid);
	}
	kfree(filter);
}

bool latmon_filter_describe(const struct latmon_task_filter *filter, u32 index,
			    struct latmon_nl_rule *description)
{
	const struct task_rule *rule;

	if (!filter || index >= filter->count)
		return false;
	rule = &filter->rules[index];
	*description = (struct latmon_nl_rule){ .type = rule->type, .id = LATMON_NONE };
	if (BIT(rule->type) & CGROUP_RULES) {
		description->type = LATMON_RULE_CGROUP;
		description->cgroup_id = READ_ONCE(rule->cgroup_id);
	} else {
		description->id = latmon_identity_local_id(rule->pid);
	}
	return true;
}

const struct latmon_traits *latmon_filter_traits(const struct latmon_task_filter *filter)
{
	return filter && (filter->glob_count || filter->narrows) ? &filter->traits : NULL;
}

/*
 * The monitor that had this bit before may have left it in any slot. Nobody sets it now,
 * but a slot can be given to a new task meanwhile, whose other bits must survive.
 */
static void clear_lineage(u16 bit)
{
	u64 i;

	for (i = 0; i < latmon_tasks.size; i++) {
		u16 *lineage = &latmon_tasks.slots[i].lineage;
		u16 old;

		do {
			old = READ_ONCE(*lineage);
		} while ((old & bit) && cmpxchg(lineage, old, old & ~bit) != old);
		if (!(i % 1024))
			cond_resched();
	}
}

void latmon_filter_start(struct latmon_task_filter *filter)
{
	if (!filter || !filter->lineage)
		return;
	clear_lineage(filter->lineage);
	/* Pairs with the acquire in latmon_filter_inherit(). */
	smp_store_release(&lineages[filter->monitor_index], filter);
}

void latmon_filter_stop(struct latmon_task_filter *filter)
{
	unsigned int cpu;

	if (!filter || !filter->lineage)
		return;
	WRITE_ONCE(lineages[filter->monitor_index], NULL);
	for_each_possible_cpu(cpu)
		latmon_synchronize_cpu(cpu);
}

/* @slot may be NULL. */
static bool has_id(const struct latmon_task_filter *filter, struct task_struct *task,
		   const struct latmon_slot *slot)
{
	return (slot && READ_ONCE(slot->lineage) & filter->lineage) ||
	       has_rule(filter, BIT(LATMON_RULE_THREAD), task_pid(task)) ||
	       has_rule(filter, BIT(LATMON_RULE_PROCESS) | BIT(LATMON_RULE_DESCENDANTS),
			task_tgid(task));
}

/* normal_prio is -1 for a deadline task, and MAX_RT_PRIO - 1 - N for real-time priority N. */
static bool has_traits(const struct latmon_traits *traits, const struct task_struct *task)
{
	return (!traits->policies || traits->policies & BIT(task->policy)) &&
	       (!traits->min_prio || task->normal_prio < MAX_RT_PRIO - (int)traits->min_prio);
}

static noinline bool matches_glob(const char *glob, const struct task_struct *task)
{
	char comm[LATMON_COMM_LEN + LATMON_GLOB_LEN / 2] = "";
	unsigned int i;

	/* It can be renamed meanwhile, so the copy keeps its own NUL. */
	for (i = 0; i < LATMON_COMM_LEN - 1 && (comm[i] = READ_ONCE(task->comm[i])); i++)
		;
	comm[i] = NAME_END;
	return glob_match(glob, comm);
}

static bool has_name(const struct latmon_task_filter *filter, const struct task_struct *task)
{
	const struct name_rule *rule;
	u64 words[ARRAY_SIZE(rule->start)];

	memcpy(words, task->comm, sizeof(words));
	for (rule = filter->names; rule < filter->names + filter->glob_count; rule++)
		if ((words[0] & rule->mask[0]) == rule->start[0] &&
		    (words[1] & rule->mask[1]) == rule->start[1] &&
		    (!*rule->glob || matches_glob(rule->glob, task)))
			return true;
	return false;
}

bool latmon_filter_matches(const struct latmon_task_filter *filter, struct task_struct *task,
			   const struct latmon_slot *slot)
{
	struct cgroup *cgroup;

	if (filter->narrows && !has_traits(&filter->traits, task))
		return false;
	if (filter->count && has_id(filter, task, slot))
		return true;
	if (filter->glob_count ? has_name(filter, task) : !filter->count)
		return true;
	if (!(filter->types & CGROUP_RULES))
		return false;
	/* Only the levels that have rules, since any user may nest cgroups without limit. */
	cgroup = task_dfl_cgroup(task);
	for (cgroup = cgroup_ancestor(cgroup, min(cgroup->level, filter->last_level));
	     cgroup && cgroup->level >= filter->first_level; cgroup = cgroup_parent(cgroup))
		if (has_rule(filter, BIT(LATMON_RULE_CGROUP), cgroup) || has_path(filter, cgroup))
			return true;
	return false;
}

/* In the parent, with interrupts off. @parent is its slot, or NULL. */
void latmon_filter_inherit(struct latmon_slot *child, const struct latmon_slot *parent)
{
	struct latmon_cpu *cpu = this_cpu_ptr(&latmon_cpus);
	unsigned int i;
	u16 lineage = 0;

	latmon_read_lock(cpu);
	for (i = 0; i < LATMON_MAX_MONITORS; i++) {
		/* Its bit is cleared first. Pairs with the release in latmon_filter_start(). */
		const struct latmon_task_filter *filter = smp_load_acquire(&lineages[i]);

		if (filter && ((parent && (READ_ONCE(parent->lineage) & filter->lineage)) ||
			       has_rule(filter, BIT(LATMON_RULE_DESCENDANTS), task_tgid(current))))
			lineage |= filter->lineage;
	}
	WRITE_ONCE(child->lineage, lineage);
	latmon_read_unlock(cpu);
}

bool latmon_filter_passes_user(const struct latmon_task_filter *filter, struct task_struct *task,
			       const struct latmon_slot *slot)
{
	unsigned long left;

	if (!latmon_task_can_stall(task) || !latmon_filter_passes(filter, task, slot))
		return false;
	/* Starting and stopping a monitor sleeps uninterruptibly, and writing a capture may. */
	for (left = READ_ONCE(reader_bits); left; left &= left - 1)
		if (READ_ONCE(readers[__ffs(left)]) == task_tgid(task))
			return filter && has_id(filter, task, slot);
	return true;
}
