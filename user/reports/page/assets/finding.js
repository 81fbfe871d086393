// SPDX-License-Identifier: GPL-2.0
// @ts-check
/* The top of the page: the sentences of the text report, then those for scopes and system calls. */

/**
 * Moves the keyboard there too.
 * @param {string} id
 */
function goTo(id) {
	document.getElementById(id)?.focus({ preventScroll: true });
	document.getElementById(id)?.scrollIntoView();
}

/** @param {string} text @param {...Child} more */
function lead(text, ...more) {
	return element('p', { class: 'lead' }, `${text} `, ...more);
}

/** @param {LatencyReport} report */
function warningsOf({ capture, untracked, failed_cpus }) {
	const gaps = /** @type {[number, string][]} */ ([
		[untracked, 'waits not measured because the table of tasks was full'],
		[failed_cpus, 'CPUs that could not be measured'],
	]);

	return [
		...capture.warnings,
		...gaps.filter(([number]) => number).map(([number, what]) => `${what}: ${count(number)}`),
		...!capture.outliers_only ? [] : capture.source === 'dump' ?
			['a dump holds only outliers, and so do these figures'] :
			["a flight recorder's histograms count only outliers"],
	];
}

/**
 * "On time" needs a file that would have shown otherwise.
 * @param {LatencyReport} report @param {Narrowing} narrowing
 */
function verdict(report, narrowing) {
	const [first] = worstOfEachTask(report.outliers.rows.filter(row => !row.own));
	const measured = report.wakeup.count + report.preempted.count > 0;
	const line = (/** @type {string} */ tone, /** @type {string} */ word, /** @type {string} */ text) =>
		element('p', { class: `verdict ${tone}` }, element('b', {}, word), ` ${text}`);

	if (!first && (warningsOf(report).length || !measured || report.loops.rows.some(loop => loop.missed)))
		return line('same', 'Unknown', 'No outlier that counts is in this file, but it may not show them all.');
	if (!first)
		return line('better', 'On time', report.outliers.rows.length ? 'Nothing but latmon itself passed its threshold.' :
			'No delay passed its threshold.');
	return line('worse', 'Late', joinKnown([`${narrowing.describe()}.`, first.urgency ? null :
		`The worst of a real-time task: ${first.task} (${first.priority}), ${duration(first.delay_ns)}.`], ' '));
}

/** @param {Split} split */
function mostlySpent({ running_ns, waiting_ns, asleep_ns }) {
	const parts = Object.entries({ running: running_ns, 'waiting for a CPU': waiting_ns, asleep: asleep_ns });
	const [how, ns] = largest(parts, part => part[1]) ?? parts[0];

	return `${duration(ns)} of it ${how}`;
}

/** @param {Scopes} scopes */
function scopeFinding({ shapes: { rows: [scope] } }) {
	if (!scope?.total.count)
		return 'No scope ended.';
	const { total, waiting, holders: [holder], throttled_ns } = scope;
	const why = throttled_ns > (holder?.ns ?? 0) ? ', mostly throttled' : holder && `, most behind ${taskName(holder)}`;

	return `The slowest scope, ${scope.path}, took ${duration(total.max_ns)}; the p50 of ${count(scope.count)} is ` +
		`${duration(total.p50_ns)}.${waiting.max_ns ? ` One waited up to ${duration(waiting.max_ns)} for a CPU; ` +
		`together they waited ${duration(waiting.sum_ns)}${why ?? ''}.` : ''}`;
}

/** @param {Calls} calls */
function callFinding({ slowest: [call], syscalls, threshold_ns }) {
	const rows = outcomeRows(syscalls), row = largest(rows.filter(one => !one.idle), one => one.max_ns ?? 0);
	const opening = `The slowest system call${rows.some(one => one.idle) ? ' that did not just wait for work' : ''} was`;
	const split = call?.waits_for_work ? { ...call, asleep_ns: 0 } : call;

	if (split && split.running_ns + split.waiting_ns + split.asleep_ns >= Math.max(threshold_ns ?? 0, row?.max_ns ?? 0))
		return `${opening} ${callName(call)} of ${taskName(call)}: ${duration(call.duration_ns)}, ${mostlySpent(split)}.`;
	return row ? `${opening} ${row.name}: ${duration(row.max_ns)}, with the outcome ${row.outcome.replace('_', ' ')}.` :
		'No system call returned, but for sleeps until there was work.';
}

/**
 * Without a remedy for all that the process lost, what goes for its longest outlier.
 * @param {LatencyReport} report
 */
function mainAdvice({ lost_most, outliers: { rows } }) {
	const source = lost_most?.remedy ? lost_most : rows.find(row => lost_most?.pid && row.pid === lost_most.pid);

	return source ? advice(source) : '';
}

/** @param {LatencyReport} report @param {Narrowing} narrowing */
function showFinding(report, narrowing) {
	const { capture, finding, lost_most, worst, worst_kind: kind, scopes, calls } = report;
	const cycle = kind === 'cycle' ? report.outliers.rows.find(row => row.kind === kind) : null;
	const opener = button(cycle ? 'Open the longest miss' : 'Open the outlier', () => {
		narrowing.choose({ ...EVERYTHING, kind: kind === report.outliers.rows[0].kind ? null : kind });
		goTo('why');
	}, { class: 'link' });
	const link = (/** @type {string} */ title) => element('a', { href: `#${title.toLowerCase()}` }, title);

	document.querySelector('h1')?.before(verdict(report, narrowing));
	if (cycle)
		show(advice(cycle), element('p', {}, opener));
	show(lost_most && lost_most.text !== finding ? lead(lost_most.text) : '',
		cycle && !lost_most?.remedy || cycle?.remedy && cycle.remedy === lost_most?.remedy ? '' : mainAdvice(report),
		worst === finding ? '' : lead(worst, kind && !cycle ? opener : ''),
		scopes ? lead(scopeFinding(scopes), link('Scopes')) : '',
		calls?.syscalls.total ? lead(callFinding(calls), link('Syscalls')) : '',
		note(joinKnown([duration(capture.end_ns - capture.start_ns), capture.command, capture.host,
			capture.kernel, recordedAt(capture)], ' \u00b7 ')));
	showWarnings(warningsOf(report));
}
