// SPDX-License-Identifier: GPL-2.0
// @ts-check
/* Why it was late, and what to do: the chosen outliers, and each one's explanation. */

/** @typedef {{title: string, kernel_depth: number, frames: number[]}} Stack */
/**
 * @typedef {object} Outlier Numbers that stand for a name are places in Outliers.names.
 * @property {string} kind
 * @property {number} at_ns Its end.
 * @property {number} delay_ns
 * @property {number} unexcused_ns
 * @property {number} timer_late_ns
 * @property {?number} threshold_ns
 * @property {boolean} unfinished
 * @property {?number} cpu
 * @property {?string} reason
 * @property {string} task
 * @property {number} task_number
 * @property {?number} pid
 * @property {?string} priority
 * @property {boolean} own Of one of latmon's own processes.
 * @property {number} urgency From 0 for a real-time task.
 * @property {string} headline
 * @property {?string} main_cause
 * @property {[cause: string, ns: number, detail: number][]} causes
 * @property {Stack[]} stacks
 * @property {?string} remedy
 * @property {?string} hint Where there is no remedy.
 * @property {Timeline} timeline
 */

const ADVICE_AT_FIRST = 5;

/** @param {{remedy: ?string, hint?: ?string}} source */
function advice({ remedy, hint }) {
	return element('p', { class: `advice ${remedy ? 'remedy' : 'hint'}` },
		element('b', {}, remedy ? 'Remedy: ' : 'Hint: '), `${remedy ?? hint}.`);
}

/** @param {Outlier} outlier */
function kindOf({ kind, reason, unfinished }) {
	return joinKnown([reason ? `${kind} (${reason})` : kind, unfinished ? 'unfinished' : null], ', ');
}

/** @template {Outlier} Row @returns {Column<Row>} */
function mainCauseColumn() {
	return {
		title: 'Main cause',
		value: row => row.main_cause,
		render: row => row.main_cause ? key(`cause-${row.causes[0][0]}`, row.main_cause) : '',
	};
}

/** @param {Outlier} outlier @param {string[]} names */
function causeList({ causes, delay_ns }, names) {
	return element('div', { class: 'causes' }, ...causes.flatMap(([cause, ns, detail]) => [
		element('span', { class: 'number' }, duration(ns)),
		element('span', { class: 'number note' }, share(ns, delay_ns)),
		element('span', { class: 'cause' }, element('b', {}, key(`cause-${cause}`, cause)), ` ${names[detail]}`),
	]));
}

/** @param {Stack} stack @param {string[]} names */
function stackText({ title, kernel_depth, frames }, names) {
	return element('p', { class: 'stack' }, `${title}:`, element('code', {}, ...frames.flatMap((frame, depth) =>
		[depth ? ' < ' : '', element('span', depth < kernel_depth ? { class: 'kernel' } : {}, names[frame])])));
}

/** @param {Outlier} outlier @param {Outliers} outliers @param {Capture} capture */
function outlierDetail(outlier, outliers, capture) {
	const { names } = outliers;
	const heading = (/** @type {string} */ title) => element('h3', {}, title);

	return element('div', { class: 'outlier' },
		element('p', { class: 'lead' }, `${outlier.headline}.`),
		advice(outlier),
		heading('Causes'),
		outlier.causes.length ? causeList(outlier, names) : note('It was recorded without causes.'),
		heading('Timeline'),
		timeline(outlier, outliers, capture),
		heading('Stacks'),
		...outlier.stacks.map(stack => stackText(stack, names)),
		note(outlier.stacks.length ? 'Each is innermost first, with the kernel\'s frames in blue.' :
			capture.samples ? 'None: no sample of these tasks was found at that time.' :
				'None was taken. To see where these tasks were, record with --samples.'));
}

/** @param {Narrowing} narrowing @param {Capture} capture */
function outlierTable(narrowing, capture) {
	const { choice: { time }, outliers } = narrowing, rows = narrowing.listed();
	const span = time && ` with --from ${instant(time[0]).replace(' ', '')} --to ${instant(time[1]).replace(' ', '')}`;

	return table({ rows, total: narrowing.total().number }, [
		numberColumn('Delay', row => row.delay_ns),
		numberColumn('At', row => row.at_ns, instant),
		numberColumn('CPU', row => row.cpu, count),
		{ title: 'Task', value: row => row.task },
		{ title: 'Kind', value: kindOf },
		mainCauseColumn(),
		{
			title: 'All causes',
			value: row => -row.delay_ns,
			render: row => bar(row.causes.map(([cause, ns]) => [`cause-${cause}`, cause, ns]), rows[0].delay_ns),
		},
	], {
		detail: row => outlierDetail(row, outliers, capture),
		opened: true,
		first: 8,
		rest: `It has the longest of each time, kind and task; --view events${span ?? ''} has them all.`,
	});
}

/** @param {Narrowing} narrowing @param {Capture} capture */
function showWhy(narrowing, capture) {
	showSection('Why', narrowing.view(['time', 'kind', 'task'], () => [
		note(`${narrowing.describe().replace(/^a/, 'A')}, the longest first. A row opens its causes, timeline and stacks.`),
		outlierTable(narrowing, capture),
	]));
}

/** @param {Narrowing} narrowing */
function showWhatToDo(narrowing) {
	showSection('What to do', note('For each main cause. A remedy is certain to address it, and a hint is only something to try.'),
		narrowing.view(['time', 'kind', 'task'], () => {
			const groups = grouped(narrowing.listed().sort(byUrgency), row => row.remedy ?? row.main_cause);

			return [table(allRows([...groups.values()].map(([first]) => first)), [
				{ title: 'Task', value: row => row.task },
				mainCauseColumn(),
				{ title: 'To do', value: row => row.remedy ?? row.hint, render: advice },
			], { first: ADVICE_AT_FIRST })];
		}));
}
