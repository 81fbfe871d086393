// SPDX-License-Identifier: GPL-2.0
// @ts-check
/* The page of `latmon diff`. */

/** @typedef {{count: number, ns: ?number, low_ns: ?number, high_ns: ?number}} Estimate */
/**
 * @typedef {{group: string, name: string, percentile: number, verdict: string,
 *	samples_needed: number, old: Estimate, new: Estimate}} Change
 */
/** @typedef {{max_ns: ?number, outliers: number}} TailSide */
/**
 * @typedef {{group: string, name: string, max_verdict: string, outliers_verdict: string,
 *	threshold_ns: number, old: TailSide, new: TailSide}} Tail
 */
/**
 * @typedef {object} Diff
 * @property {string[]} warnings
 * @property {{percent: number, ns: number}} tolerance
 * @property {Change[]} changes
 * @property {Tail[]} tails
 * @property {{cause: string, name: ?string, ns: number}[]} new_culprits
 * @property {?{old: Record<string, number>, new: Record<string, number>}} stall_ns
 * @property {Capture & {file: string}} old
 * @property {Capture & {file: string}} new
 */

/** @type {Record<string, string>} In order of interest. */
const VERDICTS = {
	worse: 'Worse',
	better: 'Better',
	unsure: 'Could be noise',
	same: 'The same',
	too_few: 'Too few samples',
};

/** @param {{verdict: string}} change */
function interest(change) {
	return Object.keys(VERDICTS).indexOf(change.verdict);
}

/** @param {Change} change */
function rise({ old, new: now }) {
	return old.ns === null || now.ns === null ? null : 100 * (now.ns - old.ns) / (old.ns || 1);
}

/** @param {'old' | 'new'} side @param {string} title @returns {Column<Change>[]} */
function estimateColumns(side, title) {
	const range = (/** @type {Change} */ { [side]: { low_ns, high_ns, count: samples }, samples_needed }) =>
		low_ns === null ? `${count(samples)} of ${count(samples_needed)} needed` :
			`${duration(low_ns)} \u2013 ${duration(high_ns)}`;

	return [numberColumn(title, row => row[side].ns), {
		title: 'Range',
		numeric: true,
		value: row => row[side].low_ns,
		render: row => element('span', { class: 'note', title: `${count(row[side].count)} samples` },
			range(row)),
	}];
}

/** @param {Change[]} changes */
function changeTable(changes) {
	const rows = [...changes].sort((a, b) => interest(a) - interest(b));

	return table(allRows(rows), [
		{ title: 'Verdict', value: interest, render: row => key(row.verdict, VERDICTS[row.verdict]) },
		{ title: 'Name', value: row => row.name },
		numberColumn('Percentile', row => row.percentile, percent => `p${percent}`),
		...estimateColumns('old', 'Old'),
		...estimateColumns('new', 'New'),
		numberColumn('Change', rise, percent => percent === null ? '' :
			`${percent >= 0.5 ? '+' : ''}${count(Math.round(percent) || 0)}%`),
	], { first: 20 });
}

/** @param {Tail[]} tails */
function tailRows(tails) {
	return tails.flatMap(({ group, name, old, new: now, ...tail }) => [
		{
			name,
			verdict: tail.max_verdict,
			what: group === 'cycles' ? 'Longest cycle' : 'Maximum',
			old: old.max_ns,
			now: now.max_ns,
			format: duration,
		},
		...old.outliers + now.outliers ? [{
			name,
			verdict: tail.outliers_verdict,
			what: group === 'cycles' ? `Missed deadlines of ${brief(tail.threshold_ns)}` :
				`Outliers of ${brief(tail.threshold_ns)} or more`,
			old: old.outliers,
			now: now.outliers,
			format: count,
		}] : [],
	]).sort((a, b) => interest(a) - interest(b));
}

/** @param {ReturnType<typeof tailRows>} rows */
function tailTable(rows) {
	/** @param {string} title @param {'old' | 'now'} side @returns {Column<typeof rows[0]>} */
	const figure = (title, side) => ({
		title,
		numeric: true,
		value: row => row[side],
		render: ({ [side]: value, format }) => value === null ? '' : format(value),
	});

	return table(allRows(rows), [
		{ title: 'Verdict', value: interest, render: row => key(row.verdict, VERDICTS[row.verdict]) },
		{ title: 'Name', value: row => row.name },
		{ title: 'Figure', value: row => row.what },
		figure('Old', 'old'),
		figure('New', 'now'),
	], { first: 20 });
}

/** @param {Diff} diff */
function showDiff(diff) {
	const { changes, tolerance, new_culprits: culprits } = diff;
	const tails = tailRows(diff.tails);
	const reasons = Object.entries(diff.stall_ns?.new ?? {})
		.map(([reason, now]) => ({ reason, old: diff.stall_ns?.old[reason] ?? 0, now })).filter(row => row.old + row.now);

	show(note(`${diff.old.file} \u2192 ${diff.new.file}. A percentile is worse if its whole range ` +
		`rose past the old range by more than ${tolerance.percent}% and ${brief(tolerance.ns)}.`));
	showWarnings(diff.warnings);
	show(element('div', { class: 'cards' }, ...Object.entries(VERDICTS).map(([verdict, title]) =>
		element('div', { class: `card ${verdict}` }, title,
			element('b', {}, count([...changes, ...tails].filter(row => row.verdict === verdict).length))))));
	if (culprits.length)
		showSection('New culprits', table(allRows(culprits), [
			{ title: 'Culprit', value: row => joinKnown([row.cause, row.name], ' ') },
			numberColumn('Delay caused', row => row.ns),
		]));
	if (reasons.length)
		showSection('Stalled time', table(allRows(reasons), [
			{ title: 'Reason', value: row => row.reason, render: row => key(`cause-${row.reason}`, row.reason) },
			numberColumn('Old', row => row.old),
			numberColumn('New', row => row.now),
		]));
	if (tails.length)
		showSection('Maxima', tailTable(tails));
	for (const title of ['Cycles', 'Waits', 'Stalls', 'Syscalls', 'Scopes']) {
		const rows = changes.filter(row => row.group === title.toLowerCase());

		if (rows.length)
			showSection(title, changeTable(rows));
	}
	showSection('Captures', element('div', { class: 'pairs' }, ...[diff.old, diff.new].map(capture =>
		element('div', {}, element('h3', {}, capture.file), describeCapture(capture)))));
}

showDiff(readData());
