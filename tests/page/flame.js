// SPDX-License-Identifier: GPL-2.0
// @ts-check
/* Opens flame.svg, zooms in and out, and prints where its frames were as JSON. */
'use strict';

const path = require('node:path');
const { Browser, all } = require('./browser');

const PLACES = `Object.fromEntries(${all('svg svg')}.map(node => [node.lastChild.textContent,
	[node.x, node.width].map(length => Math.round(110 * length.baseVal.value / innerWidth))]))`;

async function main() {
	const browser = new Browser();

	await browser.start();
	try {
		await browser.open(path.resolve('flame.svg'));
		const whole = await browser.evaluate(PLACES);

		await browser.click('svg svg', 'woken');
		const zoomed = await browser.evaluate(PLACES);

		await browser.click('svg svg', 'all');
		const back = await browser.evaluate(PLACES), { problems, requests } = browser;

		console.log(JSON.stringify({ whole, zoomed, back, problems, requests }));
	} finally {
		await browser.close();
	}
}

void main();
