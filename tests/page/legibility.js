// SPDX-License-Identifier: GPL-2.0
// @ts-check
/* Whether all of a page's text can be read. */
'use strict';

/** Runs in the page, so it can use nothing outside itself. */
function measure() {
	/** @param {string} colour @returns {number[]} From 0 to 1, and perhaps an alpha. */
	const channels = colour => (colour.match(/[\d.]+/g) ?? [])
		.map((value, index) => Number(value) / (index < 3 && colour.startsWith('rgb') ? 255 : 1));
	/** As WCAG defines it. @param {string} colour */
	const luminance = colour => [0.2126, 0.7152, 0.0722].reduce((total, weight, index) => {
		const value = channels(colour)[index];

		return total + weight * (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
	}, 0);
	/** @param {Element} node @returns {string} */
	const background = node => {
		const colour = getComputedStyle(node).backgroundColor;

		return channels(colour)[3] === 0 && node.parentElement ? background(node.parentElement) : colour;
	};
	const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), range = new Range();
	const seen = {
		dark: luminance(background(document.body)) < 0.5, pixels: Infinity, contrast: Infinity,
		broken: /** @type {string[]} */ ([]), cut: /** @type {string[]} */ ([]),
	};

	while (texts.nextNode()) {
		const text = /** @type {Text} */ (texts.currentNode), node = /** @type {Element} */ (text.parentElement);

		if (!text.data.trim() || !node.checkVisibility() || node.matches('title'))
			continue;
		const style = getComputedStyle(node), inChart = node instanceof SVGTextElement;
		const ends = [inChart ? style.fill : style.color, background(node)].map(colour => luminance(colour) + 0.05);

		seen.pixels = Math.min(seen.pixels, parseFloat(style.fontSize) * (inChart ? node.getScreenCTM()?.a ?? 0 : 1));
		seen.contrast = Math.min(seen.contrast, Math.max(...ends) / Math.min(...ends));
		/* A frame or a span is as wide as its time, and has its name elsewhere too. */
		if (style.textOverflow === 'ellipsis')
			continue;
		const frame = (node.closest('.scroll, svg') ?? document.documentElement).getBoundingClientRect();

		range.selectNode(text);
		if (range.getBoundingClientRect().left < frame.left - 1 || range.getBoundingClientRect().right > frame.right + 1)
			seen.cut.push(text.data);
		for (const { 0: word, index = 0 } of text.data.matchAll(/\b\w{2,30}\b/g)) {
			range.setStart(text, index);
			range.setEnd(text, index + word.length);
			if (new Set([...range.getClientRects()].map(box => box.top)).size > 1)
				seen.broken.push(word);
		}
	}
	return seen;
}

/** @param {import('./browser').Browser} browser */
async function legibility(browser) {
	await browser.painted();
	return browser.evaluate(`(${measure})()`);
}

module.exports = { legibility };
