// SPDX-License-Identifier: GPL-2.0
// @ts-check
/* The tables of loops, culprits and tasks. The rows are those of docs/json.md, without buckets. */

/** @typedef {{tid: ?number, comm: ?string, cgroup: ?string, policy: ?string, prio: ?number}} Task */
/**
 * @typedef {{cause: string, label: string, ns: number, estimated: boolean, count: number,
 *	max_ns: number, throttled_ns: ?number, remedy: ?string, victims: Task[]}} Culprit
 */
/**
 * @typedef {Task & {call: string, period_ns: ?number, deadline_ns: number, cycles: number,
 *	missed: number, cycle: Figures}} Loop
 */
/** @typedef {Record<string, number>} Reasons */
/** @typedef {Record<typeof TASK_SERIES[number], ?Figures> & {stall_ns: ?Reasons}} Delays */

const TASK_SERIES = /** @type {const} */ (['wakeup', 'preempted', 'timer_delay', 'stall', 'interruption']);

/** @param {Task} task */
function taskName({ comm, tid }) {
	return joinKnown([comm, tid ? String(tid) : null], ' ');
}

/** @param {[tone: string, name: string, ns: number][]} parts @param {number} whole_ns */
function bar(parts, whole_ns) {
	return element('div', { class: 'bar' }, ...parts.filter(part => part[2]).map(([tone, name, ns]) =>
		element('span', {
			class: tone, style: `width:${100 * ns / (whole_ns || 1)}%`, title: `${name}: ${duration(ns)}`,
		})));
}

/**
 * The largest first.
 * @param {?Reasons} [stall_ns]
 */
function reasonsOf(stall_ns) {
	return Object.entries(stall_ns ?? {}).filter(([, ns]) => ns).sort(([, a], [, b]) => b - a);
}

/** @param {[reason: string, ns: number][]} rows */
function reasonTable(rows) {
	return table(allRows(rows), [
		{ title: 'Reason', value: ([reason]) => reason, render: ([reason]) => key(`cause-${reason}`, reason) },
		numberColumn('Stalled', ([, ns]) => ns),
		{ title: 'Size', value: ([, ns]) => -ns, render: ([reason, ns]) => bar([[`cause-${reason}`, reason, ns]], rows[0][1]) },
	]);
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

/** @param {Rows<Culprit>} culprits */
function culpritTable(culprits) {
	return table(culprits, [
		{ title: 'Culprit', value: row => row.label, render: row => key(`cause-${row.cause}`, row.label) },
		{
			...numberColumn('Delay caused', (/** @type {Culprit} */ row) => row.ns),
			render: row => `${row.estimated ? '~' : ''}${duration(row.ns)}`,
		},
		{ title: 'Size', value: row => -row.ns, render: row => bar([[`cause-${row.cause}`, row.label, row.ns]], culprits.rows[0].ns) },
		numberColumn('In outliers', row => row.count, count),
		numberColumn('Max', row => row.count ? row.max_ns : null),
		...culprits.rows.some(row => row.throttled_ns) ?
			[numberColumn('Out of quota', (/** @type {Culprit} */ row) => row.throttled_ns)] : [],
		{ title: 'Delayed most', value: row => row.victims.length ? taskName(row.victims[0]) : null },
	], { rest: 'They are smaller; --view culprits has them all.' });
}

/** @template {Figures} Row @returns {Column<Row>[]} */
function figureColumns() {
	return [
		numberColumn('Count', row => row.count, count),
		numberColumn('p50', row => row.p50_ns),
		numberColumn('p90', row => row.p90_ns),
		numberColumn('p99', row => row.p99_ns),
		numberColumn('Max', row => row.max_ns),
		numberColumn('In all', row => row.sum_ns),
	];
}

/** @param {Delays} row */
function seriesOf(row) {
	return TASK_SERIES.flatMap(name => {
		const figures = row[name];

		return figures?.count ? [{ ...figures, name }] : [];
	});
}

/**
 * Not over all kinds together, where many quick wakeups would hide a few long preemptions.
 * @param {Delays} row @param {'p99_ns' | 'max_ns'} figure
 */
function worstSeries(row, figure) {
	return largest(seriesOf(row), series => series[figure] ?? 0);
}

/** @param {Delays} row */
function delayDetail(row) {
	const reasons = reasonsOf(row.stall_ns).map(([reason, ns]) => `${reason} ${duration(ns)}`);

	return element('div', {},
		table(allRows(seriesOf(row)), [{ title: 'Kind', value: series => series.name }, ...figureColumns()]),
		reasons.length ? note(`Stalled, by reason: ${reasons.join(', ')}.`) : '');
}

/**
 * @template {Delays} Row
 * @param {Rows<Row>} source @param {Column<Row>} name @param {string} by
 */
function breakdownTable(source, name, by) {
	/** @param {string} title @param {(row: Row) => number} value */
	const ifAny = (title, value) => source.rows.some(value) ? [numberColumn(title, value)] : [];

	return table(source, [
		name,
		numberColumn('p99', row => worstSeries(row, 'p99_ns')?.p99_ns ?? null),
		{ title: 'Kind of p99', value: row => worstSeries(row, 'p99_ns')?.name ?? null },
		numberColumn('Max', row => worstSeries(row, 'max_ns')?.max_ns ?? null),
		numberColumn('Waited', row => (row.wakeup?.sum_ns ?? 0) + (row.preempted?.sum_ns ?? 0)),
		...ifAny('Stalled', row => sum(reasonsOf(row.stall_ns), ([, ns]) => ns)),
		...ifAny('Interrupted', row => row.interruption?.sum_ns ?? 0),
	], { detail: delayDetail, rest: `--view hist --by ${by} --top 0 has them all.` });
}
