// SPDX-License-Identifier: GPL-2.0
// @ts-check
/* Usage: node open_time.js PAGE. Prints how long the page takes until its charts are painted. */
'use strict';

const { Browser } = require('./browser');

const RUNS = 5;

/** In a new browser, since a second visit would find the scripts compiled. */
async function open() {
	const browser = new Browser();
	const cpuSeconds = async () => (await browser.send('Performance.getMetrics')).metrics
		.find((/** @type {{name: string}} */ { name }) => name === 'ProcessTime').value;

	await browser.start();
	try {
		const start = performance.now();

		await browser.open(process.argv[2]);
		const seconds = (performance.now() - start) / 1000;

		await browser.send('Performance.enable');
		return `${seconds.toFixed(2)} s, with ${(await cpuSeconds()).toFixed(2)} s of the renderer's CPU time`;
	} finally {
		await browser.close();
	}
}

async function main() {
	for (let run = 0; run < RUNS; run++)
		console.log(await open());
}

void main();
