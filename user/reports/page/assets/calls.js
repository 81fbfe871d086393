// SPDX-License-Identifier: GPL-2.0
// @ts-check
/* The tables of syscalls and scopes, whose time is split by what the thread was doing. */

/** @typedef {{running_ns: number, waiting_ns: number, asleep_ns: number}} Split */
/** @typedef {{name: string, bits: number, waits_for_work: boolean}} Call */
/** @typedef {Call & Record<'no_switch' | 'blocked' | 'preempted', Figures & Split>} Syscall */
/** @typedef {Call & Task & Split & {outcome: string, result: number, duration_ns: number}} SlowCall */
/**
 * @typedef {{syscalls: Rows<Syscall>, slowest: SlowCall[], slow_count: number, threshold_ns: ?number,
 *	unstarted: number, unended: number}} Calls
 */
/**
 * @typedef {{shape: number, path: string, file: ?string, line: number, count: number,
 *	throttled_ns: number, holders: (Task & {ns: number})[]} & Record<keyof typeof SCOPE_TIMES, Figures>} Scope
 */
/**
 * @typedef {{shapes: Rows<Scope>, lost_marks: number, unplaced_marks: number, damaged_marks: number,
 *	unended: number, unbegun: number, oversized: number}} Scopes
 */

const SCOPE_TIMES = {
	total: 'Total',
	self: 'Outside inner scopes',
	running: 'Running',
	waiting: 'Waiting for a CPU',
	asleep: 'Asleep',
	unknown: 'In an unknown state',
	from_root_start: "From its root's start",
	from_parent_start: "From its parent's start",
	to_root_end: "To its root's end",
	to_parent_end: "To its parent's end",
	since_important: 'Since the last important boundary',
};

function splitLegend() {
	return element('div', { class: 'controls' }, key('running', 'running'),
		key('waiting', 'waiting for a CPU'), key('asleep', 'asleep'));
}

/**
 * @template {Split} Row
 * @param {(row: Row) => number} whole
 * @returns {Column<Row>} Sorted by the share spent waiting for a CPU.
 */
function splitColumn(whole) {
	return {
		title: 'Spent',
		value: row => -row.waiting_ns / (whole(row) || 1),
		render: row => bar([['running', 'running', row.running_ns],
			['waiting', 'waiting for a CPU', row.waiting_ns], ['asleep', 'asleep', row.asleep_ns]],
		whole(row)),
	};
}

/** @param {Call} call */
function callName({ name, bits }) {
	return bits === 32 ? `${name} (32-bit)` : name;
}

/**
 * A row for each call and outcome, most time first. A sleep until there was work does not count.
 * @param {Rows<Syscall>} syscalls
 */
function outcomeRows(syscalls) {
	const outcomes = /** @type {const} */ (['no_switch', 'blocked', 'preempted']);
	const rows = syscalls.rows.flatMap(call => outcomes.map(outcome => ({
		...call[outcome], name: callName(call), outcome, idle: call.waits_for_work && outcome === 'blocked',
	})));
	const time = (/** @type {typeof rows[0]} */ row) => row.sum_ns - (row.idle ? row.asleep_ns : 0);

	return rows.filter(row => row.count).sort((a, b) => time(b) - time(a));
}

/** @param {Rows<Syscall>} syscalls */
function syscallTable(syscalls) {
	const rows = outcomeRows(syscalls);

	return table({ rows, total: rows.length + syscalls.total - syscalls.rows.length }, [
		{ title: 'Syscall', value: row => row.name },
		{ title: 'Outcome', value: row => row.outcome.replace('_', ' ') },
		...figureColumns(),
		splitColumn(row => row.sum_ns),
	], { rest: '--view syscalls --top 0 has them all.' });
}

/** @param {Rows<SlowCall>} slowest */
function slowCallTable(slowest) {
	return table(slowest, [
		numberColumn('Took', row => row.duration_ns),
		{ title: 'Syscall', value: callName },
		{ title: 'Task', value: taskName },
		numberColumn('Result', row => row.result, String),
		splitColumn(row => row.duration_ns),
	], { rest: 'They were faster.' });
}

/** @param {Scope} scope */
function scopeDetail(scope) {
	const names = /** @type {(keyof typeof SCOPE_TIMES)[]} */ (Object.keys(SCOPE_TIMES));
	const rows = names.map(name => ({ ...scope[name], title: SCOPE_TIMES[name] }))
		.filter(row => row.sum_ns);
	const holders = scope.holders.map(holder => `${taskName(holder)} for ${duration(holder.ns)}`);

	return element('div', {},
		note(joinKnown([scope.file && `${scope.file}:${scope.line}`,
			scope.throttled_ns ? `Throttled for ${duration(scope.throttled_ns)}` : null,
			holders.length ? `Waited behind ${holders.join(', ')}` : null], '. ')),
		table(allRows(rows), [{ title: 'Time', value: row => row.title }, ...figureColumns()]));
}

/** @param {Rows<Scope>} scopes */
function scopeTable(scopes) {
	const rows = scopes.rows.map(scope => ({
		...scope.total,
		count: scope.count,
		running_ns: scope.running.sum_ns,
		waiting_ns: scope.waiting.sum_ns,
		asleep_ns: scope.asleep.sum_ns,
		scope,
	}));

	return table({ rows, total: scopes.total }, [
		{ title: 'Scope', value: row => row.scope.path },
		numberColumn('Shape', row => row.scope.shape, count),
		...figureColumns(),
		splitColumn(row => row.sum_ns),
		{ title: 'Waited behind', value: ({ scope }) => mainHolder(scope) },
	], { detail: row => scopeDetail(row.scope), rest: '--view scopes --top 0 has them all.' });
}

/** @param {Scope} scope */
function mainHolder({ holders, throttled_ns }) {
	if (throttled_ns > (holders[0]?.ns ?? 0))
		return 'throttled';
	return holders.length ? taskName(holders[0]) : null;
}
