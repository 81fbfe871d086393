// SPDX-License-Identifier: GPL-2.0
// @ts-check
/* The page of `latmon report`. */

/**
 * @typedef {object} ReportData
 * @property {Capture} capture
 * @property {number} untracked
 * @property {number} failed_cpus
 * @property {string} finding The heading: the first of the finding's sentences.
 * @property {?{text: string, remedy: ?string, pid: ?number}} lost_most
 * @property {string} worst
 * @property {?string} worst_kind
 * @property {Cell[]} heat
 * @property {Outliers} outliers
 * @property {Flame[]} flames
 * @property {Rows<Loop>} loops
 * @property {?Reasons} stall_ns
 * @property {{waits: number, total_ns: number, sampled_ns: number, waiting_ns: ?number,
 *	coverage: ?number, culprits: Rows<Culprit>, stall_culprits: Rows<Culprit>}} blame
 * @property {?Calls} calls
 * @property {?Scopes} scopes
 * @property {Rows<Delays & Task & {other: boolean}>} per_task
 * @property {Rows<Delays & {comm: ?string, pid: ?number, other: boolean}>} per_process
 * @property {Rows<Delays & {name: ?string, other: boolean}>} per_cgroup
 * @property {Rows<Delays & {cpu: number}>} per_cpu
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

/**
 * A section that narrowing leaves as it is.
 * @param {string} title @param {...Child} children
 */
function showWhole(title, ...children) {
	showSection(title, ...children).classList.add('whole');
}

/** @param {Series[]} all */
function showHistograms(all) {
	showWhole('Histograms', note('How many delays took how long, outliers or not. Both scales are logarithmic.'),
		histograms(all), element('h3', {}, 'Percentiles'),
		note('The time that each share stayed within. A dot is the maximum.'),
		element('div', { class: 'controls' }, ...all.map(({ name, title }) => key(name, title))),
		fitted(width => percentilePlot(all, width)));
}

/**
 * Tabs for the tables that have rows.
 * @param {[string, Rows<unknown>, () => Child][]} choices
 */
function tableTabs(choices) {
	return tabs(choices.filter(([, source]) => source.total).map(([title, , render]) => [title, render]));
}

/** @param {LatencyReport['blame']} blame */
function coverageNote({ sampled_ns, waiting_ns, coverage }) {
	return note(joinKnown([
		sampled_ns ? 'Where the time of all waits for a CPU went. Short and thinned ones are sampled.' :
			'Where the time of the waits over the threshold went, and of no other delay.',
		waiting_ns ? `That covers ${share(coverage ?? 0, 1)} of all ${duration(waiting_ns)} of waiting.` : null,
		'A ~ marks an estimate.',
	], ' '));
}

/** @param {LatencyReport} report */
function showLoops({ loops }) {
	if (loops.total)
		showWhole('Loops', note('A cycle lasts from its release until the loop waits again. The most misses first.'),
			loopTable(loops));
}

/** @param {LatencyReport} report */
function showCulprits({ blame }) {
	if (blame.culprits.total)
		showWhole('Culprits', coverageNote(blame), culpritTable(blame.culprits), ...remedies(blame.culprits));
}

/** @param {Rows<Culprit>} culprits */
function remedies({ rows }) {
	return rows.filter(row => row.remedy).map(row => note(`Remedy for ${row.label}: ${row.remedy}.`));
}

/** @param {LatencyReport} report */
function showStalls({ stall_ns, blame: { stall_culprits: culprits } }) {
	const reasons = reasonsOf(stall_ns);

	if (!reasons.length && !culprits.total)
		return;
	showWhole('Stalls', note('The time of the stalls that ended, by reason, without their final waits for a CPU.'),
		reasons.length ? reasonTable(reasons) : '',
		...culprits.total ? [note('What stalled tasks in the outliers. A lock is under its holder.'),
			culpritTable(culprits), ...remedies(culprits)] : []);
}

/** @param {LatencyReport} report */
function showFlames({ flames }) {
	if (flames.length)
		showWhole('Flame graphs', note('Callers are on top, and width is time. Orange is user code, ' +
			'blue the kernel. A click or Enter zooms to a frame, and the arrows move.'),
		tabs(flames.map(flame => [FLAME_TITLES[flame.name], () => flameGraph(flame)])));
}

/** @param {LatencyReport} report */
function showBreakdowns({ per_task, per_process, per_cgroup, per_cpu }) {
	showWhole('Tasks', note('The longest delay first. The p99 is that of the worst kind of delay, and a row opens ' +
		'each kind. But for those of CPUs, percentiles are coarse.'),
	tableTabs([
		['Tasks', per_task, () => breakdownTable(per_task,
			{ title: 'Task', value: row => row.other ? '(other)' : taskName(row) }, 'task')],
		['Processes', per_process, () => breakdownTable(per_process,
			{ title: 'Process', value: row => row.other ? '(other)' : `${row.comm} ${row.pid}` }, 'process')],
		['Cgroups', per_cgroup, () => breakdownTable(per_cgroup,
			{ title: 'Cgroup', value: row => row.other ? '(other)' : row.name ?? '?' }, 'cgroup')],
		['CPUs', per_cpu, () => breakdownTable(per_cpu, { title: 'CPU', value: row => row.cpu }, 'cpu')],
	]));
}

/** @param {LatencyReport} report */
function showSyscalls({ calls }) {
	if (!calls?.syscalls.total)
		return;
	const slowest = { rows: calls.slowest, total: calls.slow_count };

	showWhole('Syscalls', note('Apart by whether and why the caller left the CPU. Calls whose start ' +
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

	showWhole('Scopes', note('Outermost scopes with the same things inside have one shape, and ' +
		'the shape with the slowest comes first. A row opens its other times.'),
	faults.length ? note(`Not in these figures: ${faults.join('; ')}.`) : '',
	splitLegend(), scopeTable(scopes.shapes));
}

/** @param {LatencyReport} report */
function showCapture(report) {
	const missing = joinKnown([
		report.capture.switches ? null : '--switches for timelines',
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
	const all = SERIES.map(([name, title, meaning]) => ({ name, title, meaning, hist: report[name] }))
		.filter(({ hist }) => hist?.count);
	const narrowing = new Narrowing(report.outliers);

	showFinding(report, narrowing);
	showLoops(report);
	if (all.length || report.outliers.rows.length)
		showWhatWasLate(narrowing, report);
	showNarrowing(narrowing);
	if (report.outliers.rows.length) {
		showWhy(narrowing, report.capture);
		showWhatToDo(narrowing);
	}
	showCulprits(report);
	showStalls(report);
	showFlames(report);
	if (all.length)
		showBreakdowns(report);
	showSyscalls(report);
	showScopes(report);
	if (all.length)
		showHistograms(all);
	showCapture(report);
}

showReport(readData());
