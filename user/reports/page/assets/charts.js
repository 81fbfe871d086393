// SPDX-License-Identifier: GPL-2.0
// @ts-check
/* The histograms, the percentile plot and the heat map. */

/** @typedef {[low: number, high: number, count: number]} Bucket */
/**
 * @typedef {object} Figures
 * @property {number} count
 * @property {number} sum_ns
 * @property {?number} min_ns
 * @property {?number} max_ns
 * @property {?number} p50_ns
 * @property {?number} p90_ns
 * @property {?number} p99_ns
 */
/** @typedef {Figures & {buckets: Bucket[]}} Hist */
/** @typedef {{name: string, title: string, meaning: string, index: number, hist: Hist}} Series */
/** @typedef {{from_ns: number, to_ns: number, series: {cells: Bucket[], max_ns: number}[]}} Slice */

/** @param {Series[]} all */
function latencyAxis(all) {
	return logAxis(Math.max(Math.min(...all.map(({ hist }) => hist.min_ns ?? 0)), 100),
		Math.max(...all.flatMap(({ hist }) => hist.buckets.map(([, high]) => high))), brief);
}

/**
 * Four bars to each power of two: the recorded buckets are too fine to see.
 * @param {Hist} hist
 */
function coarseBuckets(hist) {
	/** @type {Map<number, Bucket>} */
	const bars = new Map();

	for (const [low, , samples] of hist.buckets) {
		const width = 2 ** Math.max(Math.floor(Math.log2(low || 1)) - 2, 0);
		const start = low - low % width;

		bars.set(start, [start, start + width, (bars.get(start)?.[2] ?? 0) + samples]);
	}
	return [...bars.values()];
}

/** @param {Series} series @param {Axis} across */
function histogram({ name, title, meaning, hist }, across) {
	const bars = coarseBuckets(hist);
	const { svg, x, y, top, bottom } =
		plot(title, 560, 190, across, countAxis(Math.max(...bars.map(bar => bar[2]))));
	let labelled = Infinity;

	for (const [low, high, samples] of bars)
		svg.append(mark('rect', {
			x: x(low), width: Math.max(x(high) - x(low) - 0.5, 1),
			y: y(samples), height: bottom - y(samples),
		}, `${brief(low)} to ${brief(high)}: ${count(samples)}`));
	for (const [text, ns] of Object.entries({ max: hist.max_ns, p99: hist.p99_ns, p50: hist.p50_ns })) {
		const at = x(ns ?? 0);

		if (labelled - at < 26)
			continue;
		labelled = at;
		svg.append(shape('line', { class: 'marker', x1: at, x2: at, y1: top, y2: bottom }),
			shape('text', { x: at, y: top - 5, 'text-anchor': 'middle' }, text));
	}
	return element('div', { class: name }, element('h3', {}, key(name, title), ' ',
		element('small', { class: 'note' }, meaning)), svg);
}

/** @param {Series[]} all */
function histograms(all) {
	return element('div', { class: 'pairs' }, ...all.map(one => histogram(one, latencyAxis(all))));
}

/**
 * Across is 1 / (the share of samples that are slower), so each further nine gets equal room.
 * @param {Series[]} all
 */
function percentilePlot(all) {
	const across = logAxis(1, Math.max(...all.map(({ hist }) => hist.count)), rarity =>
		`${(100 - 100 / rarity).toFixed(Math.max(Math.round(Math.log10(rarity)) - 2, 0))}%`);
	const { svg, x, y } = plot('Latency by percentile', 1120, 280, across, latencyAxis(all));

	for (const { name, title, hist } of all) {
		const max = hist.max_ns ?? 0, points = [];
		let rest = hist.count;

		for (const [low, high, samples] of hist.buckets) {
			const level = y(Math.min((low + high) / 2, max));

			points.push(`${x(hist.count / rest)},${level}`);
			rest -= samples;
			points.push(`${x(hist.count / Math.max(rest, 1))},${level}`);
		}
		svg.append(mark('polyline', { class: name, points: points.join(' ') }, title),
			mark('circle', { class: name, cx: x(hist.count), cy: y(max), r: 4 },
				`${title}: at most ${duration(max)}`));
	}
	return element('div', {},
		element('div', { class: 'controls' }, ...all.map(({ name, title }) => key(name, title))), svg);
}

/** @param {Slice[]} slices @param {Series} series @param {Outlier[]} outliers */
function heatMap(slices, { name, title, index }, outliers) {
	const cells = slices.flatMap(slice => slice.series[index].cells.map(([low, high, samples]) =>
		({ slice, low, high, samples })));
	const { svg, x, y } = plot(`${title} over time`, 1120, 280,
		timeAxis(Math.max(...slices.map(slice => slice.to_ns))),
		logAxis(Math.max(Math.min(...cells.map(cell => cell.low)), 100),
			Math.max(...cells.map(cell => cell.high), ...outliers.map(one => one.delay_ns)), brief));
	const most = Math.log1p(Math.max(...cells.map(cell => cell.samples)));

	for (const { slice, low, high, samples } of cells)
		svg.append(mark('rect', {
			x: x(slice.from_ns), width: Math.max(x(slice.to_ns) - x(slice.from_ns), 1),
			y: y(high), height: Math.max(y(low) - y(high), 1), 'shape-rendering': 'crispEdges',
			'fill-opacity': (0.12 + 0.88 * Math.log1p(samples) / most).toFixed(2),
		}, `${count(samples)} of ${brief(low)} to ${brief(high)}, between ${brief(slice.from_ns)} ` +
			`and ${brief(slice.to_ns)}; the longest then was ${duration(slice.series[index].max_ns)}`));
	for (const { at_ns, delay_ns, lines } of outliers)
		svg.append(mark('circle', { class: 'outlier', cx: x(at_ns), cy: y(delay_ns), r: 3.5 }, lines[0]));
	return element('div', { class: name }, svg);
}
