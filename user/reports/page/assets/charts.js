// SPDX-License-Identifier: GPL-2.0
// @ts-check
/* The histograms and the percentile plot. */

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
/** @typedef {{name: string, title: string, meaning: string, hist: Hist}} Series */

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

/** @param {Series} series @param {Axis} across @param {number} width */
function histogram({ title, hist }, across, width) {
	const bars = coarseBuckets(hist);
	const { svg, x, y, top, bottom } =
		plot(title, width, 190, across, countAxis(Math.max(...bars.map(bar => bar[2]))));
	let labelled = Infinity;

	for (const [low, high, samples] of bars)
		svg.append(mark('rect', {
			x: x(low), width: Math.max(x(high) - x(low) - 0.5, 1),
			y: y(samples), height: bottom - y(samples),
		}, `${brief(low)} to ${brief(high)}: ${count(samples)}`));
	for (const [text, ns] of Object.entries({ max: hist.max_ns, p99: hist.p99_ns, p50: hist.p50_ns })) {
		const at = x(ns ?? 0);

		if (labelled - at < 30)
			continue;
		labelled = at;
		svg.append(shape('line', { class: 'marker', x1: at, x2: at, y1: top, y2: bottom }),
			shape('text', { x: at, y: top - 5, 'text-anchor': 'middle' }, text));
	}
	return svg;
}

/** @param {Series[]} all */
function histograms(all) {
	return element('div', { class: 'pairs' }, ...all.map(one => element('div', { class: one.name },
		element('h3', {}, key(one.name, one.title), ' ', element('span', { class: 'note' }, one.meaning)),
		note(`${count(one.hist.count)} in all. p50 ${duration(one.hist.p50_ns)}, ` +
			`p99 ${duration(one.hist.p99_ns)}, max ${duration(one.hist.max_ns)}.`),
		fitted(width => histogram(one, latencyAxis(all), width)))));
}

/**
 * Across is 1 / (the share of samples that are slower), so each further nine gets equal room.
 * @param {Series[]} all @param {number} width
 */
function percentilePlot(all, width) {
	const across = logAxis(1, Math.max(...all.map(({ hist }) => hist.count)), rarity =>
		`${(100 - 100 / rarity).toFixed(Math.max(Math.round(Math.log10(rarity)) - 2, 0))}%`);
	const { svg, x, y } = plot('Latency by percentile', width, 280, across, latencyAxis(all));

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
	return svg;
}
