// SPDX-License-Identifier: GPL-2.0
// @ts-check
/*
 * The timeline around an outlier. It draws only what has a recorded start and end: the spans
 * between switches, and outliers. Causes are totals without an order, so they are never drawn.
 */

/** @typedef {[start_ns: number, end_ns: number, name: number]} SwitchSpan */
/**
 * @typedef {object} Timeline Its times count from the start of the delay.
 * @property {number} from_ns
 * @property {number} to_ns
 * @property {number} least_ns
 * @property {{name: string, priority: string, spans: SwitchSpan[]}[]} tasks
 * @property {{cpu: number, spans: SwitchSpan[]}[]} cpus
 */
/** @typedef {{start_ns: number, end_ns: number, tone: string, text: string}} Span */
/** @typedef {{name: string, spans: Span[]}} Lane Later spans cover earlier ones. */

/** A stall and the switch that begins it read the clock apart. */
const SAME_TIME_NS = 50e3;

/** @type {Record<string, string>} */
const STATE_TEXTS = { running: 'running', waiting: 'waiting for a CPU', asleep: 'asleep' };

/**
 * @param {Outlier} outlier @param {number} zero_ns The start of the timeline's own delay.
 * @returns {Span[]}
 */
function spansOfOutlier({ kind, at_ns, delay_ns, timer_late_ns, reason }, zero_ns) {
	const end_ns = at_ns - zero_ns, start_ns = end_ns - delay_ns, woken_ns = start_ns + timer_late_ns;

	switch (kind) {
	case 'stall':
		return [{ start_ns, end_ns, tone: `cause-${reason}`, text: `stalled (${reason})` }];
	case 'interruption':
		return [{ start_ns, end_ns, tone: kind, text: 'interrupted' }];
	case 'cycle':
		return [{ start_ns, end_ns, tone: kind, text: 'in a missed cycle' }];
	case 'tick':
		return [{ start_ns, end_ns, tone: kind, text: 'tick overdue' }];
	default:
		return [{ start_ns, end_ns: woken_ns, tone: 'timer_delay', text: 'timer overdue' },
			{ start_ns: woken_ns, end_ns, tone: 'waiting', text: STATE_TEXTS.waiting }];
	}
}

/** @param {Span} inner @param {Span} outer */
function liesWithin(inner, outer) {
	return inner.start_ns >= outer.start_ns - SAME_TIME_NS && inner.end_ns <= outer.end_ns + SAME_TIME_NS;
}

/**
 * @param {Span[]} switched @param {(...kinds: string[]) => Span[]} recorded The task's outliers.
 */
function taskSpans(switched, recorded) {
	const stalls = recorded('stall'), awake = switched.filter(span => span.tone !== 'asleep');
	const waits = recorded('wakeup', 'preempted').filter(wait =>
		!awake.some(span => span.tone === wait.tone && liesWithin(wait, span)));

	return [
		...switched.length ? [] : recorded('cycle'),
		...switched.filter(span => span.tone === 'asleep' && !stalls.some(stall => liesWithin(span, stall))),
		...stalls, ...waits, ...awake, ...recorded('interruption'),
	];
}

/** @param {Outlier} outlier @param {Outliers} outliers @returns {Lane[]} */
function lanesOf(outlier, { rows, names }) {
	const { from_ns, to_ns, tasks, cpus } = outlier.timeline, zero_ns = outlier.at_ns - outlier.delay_ns;
	const recorded = (/** @type {(row: Outlier) => boolean} */ matches) =>
		rows.filter(matches).flatMap(row => spansOfOutlier(row, zero_ns))
			.map(span => ({ ...span, start_ns: Math.max(span.start_ns, from_ns), end_ns: Math.min(span.end_ns, to_ns) }))
			.filter(span => span.start_ns < span.end_ns);
	const toneOnCpu = (/** @type {string} */ task) =>
		task === outlier.task ? 'running' : task === 'idle' ? 'asleep' : 'cause-task';
	/* Tasks of another PID namespace have only their names, which several may share. */
	const isOf = (/** @type {Outlier} */ row, /** @type {string} */ name) =>
		row.task === name && (row === outlier || row.pid !== null);

	return [
		...tasks.map(({ name, priority, spans }) => ({
			name: `${name} (${priority})`,
			spans: taskSpans(spans.map(([start_ns, end_ns, state]) =>
				({ start_ns, end_ns, tone: names[state], text: STATE_TEXTS[names[state]] })),
			(...kinds) => recorded(row => isOf(row, name) && kinds.includes(row.kind))),
		})),
		...cpus.map(({ cpu, spans }) => ({
			name: `CPU ${cpu}`,
			spans: [
				...spans.map(([start_ns, end_ns, task]) =>
					({ start_ns, end_ns, tone: toneOnCpu(names[task]), text: names[task] })),
				...recorded(row => row.cpu === cpu &&
					(row.kind === 'interruption' || row === outlier && row.kind === 'tick')),
			],
		})),
	].filter(lane => lane.spans.length);
}

/**
 * The same for those who cannot point at a span, or see it.
 * @param {Lane[]} lanes
 */
function spanList(lanes) {
	const list = element('details', {}, element('summary', {}, 'The timeline as a table'));
	const rows = lanes.flatMap(({ name, spans }) => spans.map(span => ({ ...span, name })))
		.sort((a, b) => a.start_ns - b.start_ns);

	list.addEventListener('toggle', () => list.append(table(allRows(rows), [
		numberColumn('From', row => row.start_ns),
		numberColumn('For', row => row.end_ns - row.start_ns),
		{ title: 'Lane', value: row => row.name },
		{ title: 'What', value: row => row.text },
	])), { once: true });
	return list;
}

/** @param {Outlier} outlier @param {Outliers} outliers @param {Capture} capture */
function timeline(outlier, outliers, capture) {
	const { from_ns, to_ns, least_ns } = outlier.timeline, lanes = lanesOf(outlier, outliers);
	const percent = (/** @type {number} */ ns) => `${100 * ns / (to_ns - from_ns || 1)}%`;
	const place = (/** @type {number} */ start_ns, /** @type {number} */ end_ns) =>
		`left:${percent(start_ns - from_ns)};width:${percent(end_ns - start_ns)}`;
	const tones = new Map(lanes.flatMap(lane => lane.spans).map(({ tone, text }) =>
		[tone, STATE_TEXTS[tone] ?? (tone === 'cause-task' ? 'another task' : text)]));
	const track = (/** @type {Lane} */ { spans }) => element('div', { class: 'track' },
		...spans.map(({ start_ns, end_ns, tone, text }) => element('div', {
			class: `span ${tone}`, style: place(start_ns, end_ns),
			title: `${text}: ${duration(end_ns - start_ns)}, from ${duration(start_ns)}`,
		}, element('span', {}, text))),
		element('div', { class: 'delay', style: place(0, outlier.delay_ns) }));

	return element('div', {},
		element('div', { class: 'lanes' },
			...lanes.flatMap(lane => [element('div', { class: 'lane' }, lane.name), track(lane)]),
			element('div', { class: 'axis' }, ...roundSteps(outlier.delay_ns, 5).map(ns =>
				element('span', { style: `left:${percent(ns - from_ns)}` }, ns ? brief(ns) : '0')))),
		element('div', { class: 'controls' }, ...[...tones].map(([tone, text]) => key(tone, text))),
		note(joinKnown([
			'The delay is between the dashed lines. Of a blank, nothing is known.',
			least_ns ? `Left out of this page: spans of up to ${duration(least_ns)}; --view timeline has them all.` : null,
			outlier.timeline.cpus.some(lane => lane.spans.length) ? null :
				capture.switches ? 'No switch of that time was kept; see --view timeline.' :
					'Only outliers have times in this file: record with --switches to see who ran when.',
		], ' ')),
		spanList(lanes));
}
