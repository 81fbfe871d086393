// SPDX-License-Identifier: GPL-2.0
// @ts-check
/* The report's tables. The rows are those of docs/json.md, without buckets and stacks. */

/** @typedef {{tid: ?number, comm: ?string, cgroup: ?string, policy: ?string, prio: ?number}} Task */
/**
 * @typedef {Task & {cause: string, ns: number, name: ?string, pid: ?number, tasks?: number,
 *	own: boolean, estimated?: boolean, syscall?: ?string}} Cause
 */
/**
 * @typedef {Cause & {count: number, max_ns: number, throttled_ns: ?number, remedy: ?string,
 *	victims: Task[]}} Culprit
 */
/**
 * @typedef {Task & {kind?: string, timer?: boolean, unfinished?: boolean, missed?: number, estimated?: boolean,
 *	cpu: ?number, at_ns: number, delay_ns: number, causes?: Cause[], reason?: string,
 *	syscall?: ?string, holders?: Task[], deadlock?: ?Task[], deadline_ns?: number,
 *	main_cause?: string, lines: string[]}} Outlier
 */
/**
 * @typedef {Task & {call: string, period_ns: ?number, deadline_ns: number, cycles: number,
 *	missed: number, cycle: Figures}} Loop
 */
/** @typedef {Record<string, number>} Reasons */
/**
 * @typedef {{wakeup: Figures, preempted: Figures, timer_delay: Figures, stall?: ?Figures,
 *	stall_ns?: ?Reasons, interruption?: ?Figures}} Waits
 */

/** @param {Task} task */
function taskName({ comm, tid }) {
	return joinKnown([comm, tid ? String(tid) : null], ' ');
}

/** @param {Cause} cause */
function mergedName({ tasks = 0, pid, comm, name, cgroup }) {
	return pid ? `${count(tasks)} threads of ${comm ?? name ?? 'process'} ${pid}` :
		joinKnown([`${count(tasks)} tasks`, comm && `named ${comm}`, name && `of ${name}`,
			cgroup && `in ${cgroup}`], ' ');
}

/** @param {Cause} cause */
function causeName(cause) {
	const who = cause.tasks ? [cause.estimated ? 'at least' : null, mergedName(cause)] :
		[cause.name, taskName(cause) || cause.cgroup, cause.syscall && `in ${cause.syscall}`];

	return joinKnown([cause.tasks && cause.cause === 'task' ? null : cause.cause, ...who,
		cause.own ? "(latmon's own)" : null], ' ');
}

/** @param {Cause} cause */
function causeKey(cause) {
	return key(`cause-${cause.cause}`, causeName(cause));
}

/** @param {[tone: string, name: string, ns: number][]} parts @param {number} whole_ns */
function bar(parts, whole_ns) {
	return element('div', { class: 'bar' }, ...parts.filter(part => part[2]).map(([tone, name, ns]) =>
		element('span', {
			class: tone, style: `width:${share(ns, whole_ns)}`, title: `${name}: ${duration(ns)}`,
		})));
}

/** @param {Cause[]} causes @param {number} whole_ns */
function causeBar(causes, whole_ns) {
	return bar(causes.map(cause => [`cause-${cause.cause}`, causeName(cause), cause.ns]), whole_ns);
}

/**
 * The largest first.
 * @param {?Reasons} [stall_ns]
 */
function reasonsOf(stall_ns) {
	return Object.entries(stall_ns ?? {}).filter(([, ns]) => ns).sort(([, a], [, b]) => b - a);
}

/** @param {?Reasons} [stall_ns] */
function stalledTime(stall_ns) {
	return reasonsOf(stall_ns).reduce((sum, [, ns]) => sum + ns, 0);
}

/** @param {[reason: string, ns: number][]} rows */
function reasonTable(rows) {
	return table({ rows, total: rows.length }, [
		{ title: 'Reason', value: ([reason]) => reason, render: ([reason]) => key(`cause-${reason}`, reason) },
		numberColumn('Stalled', ([, ns]) => ns),
		{ title: 'Size', value: ([, ns]) => -ns, render: ([reason, ns]) => bar([[`cause-${reason}`, reason, ns]], rows[0][1]) },
	]);
}

/** @param {Outlier} outlier */
function mainCause({ main_cause, causes, estimated }) {
	return causes?.length ? main_cause ?? causeName({ ...causes[0], estimated }) : null;
}

/** @param {Rows<Outlier>} source @param {Column<Outlier>[]} columns */
function outlierTable(source, columns, delayTitle = 'Delay') {
	return table(source, [
		numberColumn(delayTitle, row => row.delay_ns),
		numberColumn('At', row => row.at_ns, ns => `${((ns ?? 0) / 1e9).toFixed(3)} s`),
		numberColumn('CPU', row => row.cpu, count),
		...columns,
		{
			title: 'Main cause',
			value: mainCause,
			render: row => row.causes?.length ? key(`cause-${row.causes[0].cause}`, mainCause(row) ?? '') : '',
		},
		{
			title: 'All causes',
			value: row => -row.delay_ns,
			render: row => causeBar(row.causes ?? [], source.rows[0].delay_ns),
		},
	], {
		detail: row => element('pre', {}, row.lines.join('\n')),
		rest: 'They are shorter; --view events has them all.',
	});
}

/** @param {Rows<Outlier>} waits */
function waitTable(waits) {
	return outlierTable(waits, [
		{ title: 'Task', value: taskName },
		{ title: 'Kind', value: row => `${row.kind}${row.unfinished ? ', unfinished' : ''}` },
	]);
}

/** @param {Rows<Outlier>} stalls */
function stallTable(stalls) {
	return outlierTable(stalls, [
		{ title: 'Task', value: taskName },
		{
			title: 'Reason',
			value: row => joinKnown([row.reason, row.deadlock && 'deadlock', row.unfinished ? 'unfinished' : null], ', '),
		},
		{ title: 'Holders', value: row => row.holders?.map(taskName).join(' \u2192 ') || null },
	]);
}

/** @param {Rows<Outlier>} interruptions */
function interruptionTable(interruptions) {
	return outlierTable(interruptions, [{ title: 'Task', value: taskName }]);
}

/** @param {Rows<Outlier>} cycles */
function cycleTable(cycles) {
	return outlierTable(cycles, [
		{ title: 'Loop', value: row => `${taskName(row)}${row.unfinished ? ', unfinished' : ''}` },
		numberColumn('Deadline', row => row.deadline_ns ?? null),
	], 'Took');
}

/** @param {Rows<Loop>} loops */
function loopTable(loops) {
	return table(loops, [
		{ title: 'Loop', value: taskName },
		{ title: 'Waits in', value: row => row.call },
		numberColumn('Period', row => row.period_ns),
		numberColumn('Deadline', row => row.deadline_ns),
		numberColumn('Cycles', row => row.cycles, count),
		{
			...numberColumn('Missed', (/** @type {Loop} */ row) => row.missed),
			render: row => row.missed ? key('worse', count(row.missed)) : '0',
		},
		numberColumn('p50', row => row.cycle.p50_ns),
		numberColumn('p99', row => row.cycle.p99_ns),
		numberColumn('Max', row => row.cycle.max_ns),
	], { rest: '--view cycles has them all.' });
}

/** @param {Rows<Outlier>} ticks */
function tickTable(ticks) {
	return outlierTable(ticks, [
		numberColumn('Missed', row => row.missed ?? null, count),
		{ title: 'Task that was running', value: taskName },
	]);
}

/** @param {Rows<Culprit>} culprits */
function culpritTable(culprits) {
	return table(culprits, [
		{ title: 'Culprit', value: causeName, render: causeKey },
		{
			...numberColumn('Delay caused', (/** @type {Culprit} */ row) => row.ns),
			render: row => `${row.estimated ? '~' : ''}${duration(row.ns)}`,
		},
		{ title: 'Size', value: row => -row.ns, render: row => causeBar([row], culprits.rows[0].ns) },
		numberColumn('Outliers', row => row.count, count),
		numberColumn('Worst', row => row.count ? row.max_ns : null),
		...culprits.rows.some(row => row.throttled_ns) ?
			[numberColumn('Out of quota', (/** @type {Culprit} */ row) => row.throttled_ns)] : [],
		{ title: 'Delayed most', value: row => row.victims.slice(0, 2).map(taskName).join(', ') },
	], { rest: 'They are smaller; --view culprits has them all.' });
}

/**
 * @template {Waits} Row
 * @param {Rows<Row>} source @param {Column<Row>[]} names @param {string} by
 */
function breakdownTable(source, names, by) {
	return table(source, [
		...names,
		numberColumn('Wakeups', row => row.wakeup.count, count),
		numberColumn('Wakeup p50', row => row.wakeup.p50_ns),
		numberColumn('Wakeup p99', row => row.wakeup.p99_ns),
		numberColumn('Wakeup max', row => row.wakeup.max_ns),
		numberColumn('Preemptions', row => row.preempted.count, count),
		numberColumn('Preempted max', row => row.preempted.max_ns),
		numberColumn('Timer max', row => row.timer_delay.max_ns),
		numberColumn('All waiting', row => row.wakeup.sum_ns + row.preempted.sum_ns),
		...source.rows.some(row => row.interruption?.count) ?
			[numberColumn('Interrupted max', (/** @type {Row} */ row) => row.interruption?.max_ns ?? null)] : [],
		...source.rows.some(row => row.stall?.count) ? [
			numberColumn('Stall max', (/** @type {Row} */ row) => row.stall?.max_ns ?? null),
			numberColumn('Stalled', (/** @type {Row} */ row) => stalledTime(row.stall_ns)),
			{ title: 'Mostly', numeric: true, value: (/** @type {Row} */ row) => reasonsOf(row.stall_ns)[0]?.[0] ?? null },
		] : [],
	], { rest: `--view hist --by ${by} --top 0 has them all.` });
}
