// SPDX-License-Identifier: GPL-2.0
// @ts-check
/* Axes and shapes in SVG. */

/**
 * @typedef {object} Axis
 * @property {(value: number) => number} place From 0 to 1.
 * @property {[number, string][]} ticks
 */

const MARGIN = { left: 52, right: 32, top: 18, bottom: 24 };
const LABEL_WIDTH = 62;

/** @param {string} tag @param {Attributes} attributes @param {...Child} children */
function shape(tag, attributes, ...children) {
	return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/**
 * Whole decades around the two values.
 * @param {number} low @param {number} high @param {(value: number) => string} label
 * @returns {Axis}
 */
function logAxis(low, high, label) {
	const log = (/** @type {number} */ value) => Math.log10(Math.max(value, 1));
	const first = Math.floor(log(low)), decades = Math.max(Math.ceil(log(high)) - first, 1);

	return {
		place: value => Math.max(log(value) - first, 0) / decades,
		ticks: Array.from({ length: decades + 1 }, (_, i) => 10 ** (first + i))
			.map(value => [value, label(value)]),
	};
}

/**
 * Logarithmic, with room below for a count of 1.
 * @param {number} most
 * @returns {Axis}
 */
function countAxis(most) {
	const compact = new Intl.NumberFormat('en-US', { notation: 'compact' });
	const { place, ticks } = logAxis(1, most, compact.format);

	return { place: value => 0.08 + 0.92 * place(value), ticks };
}

/**
 * Round values from 0 to `end`, at most `most` steps apart.
 * @param {number} end @param {number} most
 */
function roundSteps(end, most) {
	const rough = Math.max(end / most, 1), decade = 10 ** Math.floor(Math.log10(rough));
	const step = decade * ([1, 2, 5].find(times => times * decade >= rough) ?? 10);

	return Array.from({ length: Math.floor(Math.max(end, 0) / step) + 1 }, (_, i) => i * step);
}

/** @param {number} end_ns @returns {Axis} */
function timeAxis(end_ns) {
	return {
		place: ns => Math.min(Math.max(ns / end_ns, 0), 1),
		ticks: roundSteps(end_ns, 10).map(ns => [ns, `${ns / 1e9} s`]),
	};
}

/**
 * Draws for the width that there is, as a chart that was scaled to it would shrink its labels.
 * @param {(width: number) => Element} draw
 */
function fitted(draw) {
	/* It has no height, so that drawing does not resize what is observed. */
	const ruler = element('div', {}), chart = element('div', {});

	new ResizeObserver(() => ruler.clientWidth && chart.replaceChildren(draw(ruler.clientWidth)))
		.observe(ruler);
	return element('div', {}, ruler, chart);
}

/**
 * An empty plot with its grid. x() and y() give the coordinates of values.
 * @param {string} label @param {number} width @param {number} height
 * @param {Axis} across @param {Axis} up
 */
function plot(label, width, height, across, up) {
	const { left, top } = MARGIN, right = width - MARGIN.right, bottom = height - MARGIN.bottom;
	const x = (/** @type {number} */ value) => left + across.place(value) * (right - left);
	const y = (/** @type {number} */ value) => bottom - up.place(value) * (bottom - top);
	const svg = shape('svg', { viewBox: `0 0 ${width} ${height}`, role: 'img', 'aria-label': label });
	let labelled = -Infinity;

	for (const [value, text] of across.ticks) {
		svg.append(shape('line', { class: 'grid', x1: x(value), x2: x(value), y1: top, y2: bottom }));
		if (x(value) - labelled < LABEL_WIDTH)
			continue;
		labelled = x(value);
		svg.append(shape('text', { x: x(value), y: bottom + 16, 'text-anchor': 'middle' }, text));
	}
	for (const [value, text] of up.ticks)
		svg.append(shape('line', { class: 'grid', x1: left, x2: right, y1: y(value), y2: y(value) }),
			shape('text', { x: left - 6, y: y(value) + 4, 'text-anchor': 'end' }, text));
	return { svg, x, y, top, bottom };
}

/**
 * A shape with a tooltip.
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {string} tip
 */
function mark(tag, attributes, tip) {
	return shape(tag, attributes, shape('title', {}, tip));
}
