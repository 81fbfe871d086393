// SPDX-License-Identifier: GPL-2.0
// @ts-check
/* What was late: the tasks that have outliers, those that matter most first. */

const LATE_AT_FIRST = 5;

/**
 * Real-time tasks first and background ones last, each by how far past its own threshold it is.
 * @param {Outlier} a @param {Outlier} b
 */
function byUrgency(a, b) {
	const excess = (/** @type {Outlier} */ row) => row.unexcused_ns - (row.threshold_ns ?? 0);

	return a.urgency - b.urgency || excess(b) - excess(a);
}

/**
 * The worst outlier of each task, in that order.
 * @param {Outlier[]} outliers
 */
function worstOfEachTask(outliers) {
	return [...grouped([...outliers].sort(byUrgency), row => row.task_number).values()].map(([first]) => first);
}

/**
 * Whether the page has a task's longest outlier. Without that, its row would understate it.
 * @param {Outlier} outlier @param {Outliers} outliers
 */
function hasLongest({ task_number, kind }, { rows, tasks }) {
	return rows.find(row => row.task_number === task_number && row.kind === kind)?.delay_ns ===
		tasks[task_number].kinds[kind][1];
}

/** @param {Narrowing} narrowing */
function lateTasks(narrowing) {
	const choice = { ...narrowing.choice, task: null };
	const rows = worstOfEachTask(narrowing.listed(choice))
		.filter(row => choice.time || hasLongest(row, narrowing.outliers))
		.map(row => ({ ...row, ...narrowing.total({ ...choice, task: row.task_number }) }));
	const rest = narrowing.total(choice).number - sum(rows, row => row.number);

	if (!rows.length)
		return [note('No outlier.')];
	return [table(allRows(rows), [
		{
			title: 'Task',
			value: row => row.task,
			render: row => button(row.task, () => {
				narrowing.choose({ task: row.task_number });
				goTo('why');
			}, { class: 'link' }),
		},
		{ title: 'Priority', value: row => row.priority },
		{
			...numberColumn('Outliers', (/** @type {typeof rows[0]} */ row) => row.number),
			render: row => `${row.exact ? '' : 'at least '}${count(row.number)}`,
		},
		numberColumn('Worst', row => row.delay_ns),
		numberColumn('Threshold', row => row.threshold_ns, ns => ns === null ? '' : brief(ns)),
		{ title: 'Kind', value: kindOf },
		mainCauseColumn(),
	], { first: LATE_AT_FIRST }), rest ? note(`Not counted in this table: ${counted(rest, 'more outlier')}.`) : ''];
}

/** @param {Narrowing} narrowing @param {LatencyReport} report */
function showWhatWasLate(narrowing, { capture, heat }) {
	const end_ns = Math.max(capture.end_ns - capture.start_ns, 1);

	showSection('What was late',
		kindButtons(narrowing, heat),
		heatMap(narrowing, capture.outliers_only ? [] : heat, end_ns),
		note('Outliers are red, and other delays, which are counted by the second, grey. Click or drag to ' +
			'narrow the page to a time; or use Enter, the arrows and Shift.'),
		narrowing.view(['time', 'kind'], () => lateTasks(narrowing)));
}
