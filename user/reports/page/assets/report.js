// SPDX-License-Identifier: GPL-2.0
// @ts-check
/* The page of `latmon report`. */

/**
 * @typedef {object} ReportData
 * @property {Capture} capture
 * @property {number} untracked
 * @property {number} failed_cpus
 * @property {Slice[]} heat
 * @property {Flame[]} flames
 * @property {Rows<Outlier>} waits
 * @property {Rows<Outlier>} stalls
 * @property {Rows<Outlier>} ticks
 * @property {Rows<Outlier>} interruptions
 * @property {Rows<Outlier>} cycles
 * @property {Rows<Loop>} loops
 * @property {?Reasons} stall_ns
 * @property {{waits: number, total_ns: number, sampled_ns: number, waiting_ns: ?number,
 *	coverage: ?number, culprits: Rows<Culprit>, stall_culprits: Rows<Culprit>}} blame
 * @property {?Calls} calls
 * @property {?Scopes} scopes
 * @property {Rows<Waits & Task & {other: boolean}>} per_task
 * @property {Rows<Waits & {name: ?string, other: boolean}>} per_cgroup
 * @property {Rows<Waits & {cpu: number}>} per_cpu
 */
/** @typedef {ReportData & Record<string, Hist>} LatencyReport */

const SERIES = [
	['wakeup', 'Wakeup waits', 'from woken to running'],
	['preempted', 'Preempted waits', 'from losing the CPU to having it back'],
	['timer_delay', 'Timer delays', 'from a timer being due to its task running'],
	['tick', 'Tick lateness', 'how late the sampling timer ran'],
	['stall', 'Stalls', 'from blocked against its will to running'],
	['interruption', 'Interruptions', 'taken from a task that kept its CPU'],
];

/** @type {Record<string, string>} */
const FLAME_TITLES = {
	profile: 'On the CPU',
	'after-missed-tick': 'After a missed tick',
	'after-wakeup': 'After a wakeup',
	blocked: 'Blocked',
};

/** @param {Series} series */
function card({ name, title, hist }) {
	return element('div', { class: `card ${name}` }, `${title}: longest of ${count(hist.count)}`,
		element('b', {}, duration(hist.max_ns)),
		element('span', { class: 'note' }, [`p50 ${duration(hist.p50_ns)}`, `p99 ${duration(hist.p99_ns)}`]
			.map(figure => figure.replace(/ /g, '\u00a0')).join(', ')));
}

/**
 * The heading is about the worst wait, and this about all of them.
 * @param {LatencyReport} report
 */
function showPattern({ blame: { waits, total_ns, sampled_ns, culprits } }) {
	const main = culprits.rows.slice(0, 3).map(row => `${causeName(row)} (${share(row.ns, total_ns)})`);

	if (sampled_ns)
		show(element('p', { class: 'lead' }, `Tasks were delayed by about ${duration(total_ns)} in all, ` +
			`${duration(total_ns - sampled_ns)} of it in recorded outliers. The largest shares went to ${main.join(', ')}.`));
	else if (waits > 1 && main.length)
		show(element('p', { class: 'lead' }, `${count(waits)} recorded waits passed their threshold, ` +
			`for ${duration(total_ns)} in all. The largest shares went to ${main.join(', ')}.`));
}

/** @param {LatencyReport} report @param {Series[]} all */
function showOverview(report, all) {
	const { capture } = report;
	const gaps = /** @type {[number, string][]} */ ([
		[report.untracked, 'waits not measured because the table of tasks was full'],
		[report.failed_cpus, 'CPUs that could not be measured'],
	]);

	showPattern(report);
	show(note(joinKnown([duration(capture.end_ns - capture.start_ns), capture.command, capture.host,
		capture.kernel, recordedAt(capture)], ' \u00b7 ')));
	showWarnings([
		...capture.warnings,
		...gaps.filter(([number]) => number).map(([number, what]) => `${what}: ${count(number)}`),
		...!capture.outliers_only ? [] : capture.source === 'dump' ?
			['a dump holds only outliers, and so do these figures'] :
			["a flight recorder's histograms count only outliers"],
	]);
	show(element('div', { class: 'cards' }, ...all.map(card)));
}

/** @param {LatencyReport} report @param {Series[]} all */
function showCharts(report, all) {
	const outliersOf = (/** @type {string} */ name) => name === 'tick' ? report.ticks.rows :
		[...report.waits.rows, ...report.stalls.rows, ...report.interruptions.rows]
			.filter(row => name === (row.timer ? 'timer_delay' : row.kind));

	showSection('Histograms', note('How many took how long. Both scales are logarithmic.'),
		histograms(all));
	showSection('Percentiles', note('The time that each share stayed within. A dot is the maximum.'),
		percentilePlot(all));
	showSection('Over time', note('Stronger colour is more samples. Red rings are the worst outliers.'),
		tabs(all.map(one => [one.title, () => heatMap(report.heat, one, outliersOf(one.name))])));
}

/**
 * Tabs for the tables that have rows.
 * @param {[string, Rows<unknown>, () => Child][]} choices
 */
function tableTabs(choices) {
	return tabs(choices.filter(([, source]) => source.total)
		.map(([title, source, render]) => [`${title} (${count(source.total)})`, render]));
}

/** @param {LatencyReport['blame']} blame */
function coverageNote({ sampled_ns, waiting_ns, coverage }) {
	return note(joinKnown([
		sampled_ns ? 'Where the time of all waits went. Short and thinned ones are sampled.' :
			'Where the time of the outliers went, and of no other wait.',
		waiting_ns ? `That covers ${share(coverage ?? 0, 1)} of all ${duration(waiting_ns)} of waiting.` : null,
		'A ~ marks an estimate.',
	], ' '));
}

/** @param {LatencyReport} report */
function showLoops({ loops }) {
	if (loops.total)
		showSection('Loops', note('A cycle lasts from its release until the loop waits again. The most misses first.'),
			loopTable(loops));
}

/** @param {LatencyReport} report */
function showOutliers({ cycles, waits, stalls, interruptions, ticks, blame }) {
	/** @type {[string, Rows<Outlier>, () => Child][]} */
	const delays = [['Waits', waits, () => waitTable(waits)], ['Stalls', stalls, () => stallTable(stalls)],
		['Interruptions', interruptions, () => interruptionTable(interruptions)]];

	delays.sort(([, a], [, b]) => (b.rows[0]?.delay_ns ?? 0) - (a.rows[0]?.delay_ns ?? 0));
	if (cycles.total + waits.total + stalls.total + interruptions.total + ticks.total)
		showSection('Outliers', note('The longest first. Click one for its causes and stacks.'),
			tableTabs([['Missed cycles', cycles, () => cycleTable(cycles)], ...delays,
				['Ticks', ticks, () => tickTable(ticks)]]));
	if (blame.culprits.total)
		showSection('Culprits', coverageNote(blame), culpritTable(blame.culprits), ...remedies(blame.culprits));
}

/** @param {Rows<Culprit>} culprits */
function remedies({ rows }) {
	return rows.filter(row => row.remedy).map(row => note(`Remedy for ${causeName(row)}: ${row.remedy}.`));
}

/** @param {LatencyReport} report */
function showStalls({ stall_ns, blame: { stall_culprits: culprits } }) {
	const reasons = reasonsOf(stall_ns);

	if (!reasons.length && !culprits.total)
		return;
	showSection('Stalls', note('The time of the stalls that ended, by reason, without their final waits for a CPU.'),
		reasons.length ? reasonTable(reasons) : '',
		...culprits.total ? [note('What stalled tasks in the outliers. A lock is under its holder.'),
			culpritTable(culprits), ...remedies(culprits)] : []);
}

/** @param {LatencyReport} report */
function showFlames({ flames }) {
	if (flames.length)
		showSection('Flame graphs', note('Callers are on top, and width is time. Orange is user code, ' +
			'blue the kernel. Click a frame to zoom in, and one above it to zoom out.'),
		tabs(flames.map(flame => [FLAME_TITLES[flame.name], () => flameGraph(flame)])));
}

/** @param {LatencyReport} report */
function showBreakdowns({ per_task, per_cgroup, per_cpu }) {
	showSection('Tasks', note('The longest delay first. Percentiles of tasks and cgroups are coarse.'),
		tableTabs([
			['Tasks', per_task, () => breakdownTable(per_task,
				[{ title: 'Task', value: row => row.other ? '(other)' : taskName(row) }], 'task')],
			['Cgroups', per_cgroup, () => breakdownTable(per_cgroup,
				[{ title: 'Cgroup', value: row => row.other ? '(other)' : row.name }], 'cgroup')],
			['CPUs', per_cpu, () => breakdownTable(per_cpu,
				[{ title: 'CPU', value: row => row.cpu }], 'cpu')],
		]));
}

/** @param {LatencyReport} report */
function showSyscalls({ calls }) {
	if (!calls?.syscalls.total)
		return;
	const slowest = { rows: calls.slowest, total: calls.slow_count };

	showSection('Syscalls', note('Apart by whether and why the caller left the CPU. Calls whose start ' +
		`or end was not seen: ${count(calls.unstarted + calls.unended)}.`), splitLegend(), tableTabs([
		['Syscalls', calls.syscalls, () => syscallTable(calls.syscalls)],
		['Slow calls', slowest, () => slowCallTable(slowest)],
	]));
}

/** @param {LatencyReport} report */
function showScopes({ scopes }) {
	if (!scopes)
		return;
	const faults = Object.entries({
		'marks lost': scopes.lost_marks + scopes.unplaced_marks + scopes.damaged_marks,
		'scopes never ended': scopes.unended,
		'ends without a beginning': scopes.unbegun,
		'scopes too large to keep': scopes.oversized,
	}).filter(([, number]) => number).map(([what, number]) => `${what}: ${count(number)}`);

	showSection('Scopes', note('Outermost scopes with the same things inside have one shape, and ' +
		'the shape with the slowest comes first. Click a row for its other times.'),
	faults.length ? note(`Not in these figures: ${faults.join('; ')}.`) : '',
	splitLegend(), scopeTable(scopes.shapes));
}

/** @param {LatencyReport} report */
function showCapture(report) {
	const missing = joinKnown([
		report.capture.samples ? null : '--samples for flame graphs',
		report.calls ? null : '--syscalls for system calls',
		report.scopes ? null : '--scopes for the scopes that a program marks',
	], ', ');

	showSection('Capture', describeCapture(report.capture),
		report.stall ? '' : note('Stalls were not measured.'),
		missing ? note(`For more, record with ${missing}.`) : '');
}

/** @param {LatencyReport} report */
function showReport(report) {
	const all = SERIES.map(([name, title, meaning], index) =>
		({ name, title, meaning, index, hist: report[name] })).filter(({ hist }) => hist?.count);

	showOverview(report, all);
	showLoops(report);
	if (all.length)
		showCharts(report, all);
	showOutliers(report);
	showStalls(report);
	showFlames(report);
	if (all.length)
		showBreakdowns(report);
	showSyscalls(report);
	showScopes(report);
	showCapture(report);
}

showReport(readData());
