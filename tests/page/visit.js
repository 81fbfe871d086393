// SPDX-License-Identifier: GPL-2.0
// @ts-check
/*
 * Uses the pages in the current directory as a reader would, and prints what it saw as JSON for
 * tests/host/page.bats. One browser serves all its tests, because starting one is slow.
 */
'use strict';

const { Browser, all } = require('./browser');

const browser = new Browser();

/** @param {string} section @param {number} number */
function column(section, number) {
	return browser.texts(`#${section} tbody td:nth-child(${number})`);
}

/** Each frame's share of the graph's width, in percent. */
function frameWidths() {
	return browser.evaluate(`Object.fromEntries(${all('.flame button')}.map(frame =>
		[frame.textContent, Math.round(100 * frame.offsetWidth / frame.parentNode.offsetWidth)]))`);
}

async function sort() {
	const seen = [];

	for (const title of ['Task', 'Task', 'Wakeup max']) {
		await browser.click('#tasks th', title);
		seen.push(await column('tasks', title === 'Task' ? 1 : 5));
	}
	return seen;
}

async function zoom() {
	const seen = [await frameWidths()];

	for (const name of ['reply', 'all']) {
		await browser.click('.flame button', name);
		seen.push(await frameWidths());
	}
	return seen;
}

async function useReport() {
	await browser.click('#outliers tbody tr');
	await browser.click('#scopes tbody tr');
	return {
		detail: (await browser.texts('#outliers pre'))[0],
		culprits: await column('culprits', 1),
		sorted: await sort(),
		zoomed: await zoom(),
	};
}

/** @param {string} section */
function cells(section) {
	return browser.evaluate(
		`${all(`#${section} tbody tr`)}.map(row => [...row.cells].map(cell => cell.textContent))`);
}

async function useStalls() {
	const outliers = await cells('outliers');

	await browser.click('#outliers tbody tr');
	return {
		outliers,
		detail: (await browser.texts('#outliers pre'))[0],
		stallers: await cells('stalls'),
		tasks: await cells('tasks'),
		colours: await browser.evaluate(
			`${all('#stalls .bar span')}.map(part => getComputedStyle(part).backgroundColor)`),
	};
}

async function useCycles() {
	const tabs = await browser.texts('#outliers [aria-pressed]'), cycles = await cells('outliers');
	const colours = await browser.evaluate(
		`${all('#outliers .bar span')}.map(part => getComputedStyle(part).backgroundColor)`);

	await browser.click('#outliers tbody tr');
	const [detail] = await browser.texts('#outliers pre');

	await browser.click('#outliers button', 'Interruptions');
	await browser.click('#over-time button', 'Interruptions');
	return {
		tabs, cycles, colours, detail,
		interruptions: await cells('outliers'),
		rings: await browser.texts('#over-time .outlier'),
		cards: await browser.texts('.card.interruption'),
		tasks: await cells('tasks'),
		facts: await browser.texts('dd'),
	};
}

/** @param {string} name @param {() => Promise<object>} use */
async function visit(name, use = async () => ({})) {
	await browser.open(`${name}.html`);
	const seen = {
		heading: (await browser.texts('h1'))[0],
		sections: await browser.texts('h2'),
		notes: (await browser.texts('.note')).join('\n'),
		syscalls: await cells('syscalls'),
		scopes: await cells('scopes'),
		loops: await cells('loops'),
		...await use(),
	};

	await browser.evaluate(`${all('.controls button')}.forEach(button => button.click())`);
	return {
		...seen,
		scripts: (await browser.texts('script')).length,
		broken: await browser.evaluate(
			`document.querySelector('main').innerHTML.match(/NaN|undefined|Infinity/)?.[0] ?? null`),
		problems: browser.problems,
		requests: browser.requests,
	};
}

async function main() {
	await browser.start();
	try {
		console.log(JSON.stringify({
			report: await visit('report', useReport),
			stalls: await visit('stalls', useStalls),
			stall_diff: await visit('stall_diff', async () => ({ reasons: await cells('stalled-time') })),
			missed: await visit('missed', useCycles),
			kept: await visit('kept'),
			dump: await visit('dump', useCycles),
			cycle_diff: await visit('cycle_diff', async () => ({ cycles: await cells('cycles'), maxima: await cells('maxima') })),
			hour: await visit('hour'),
			empty: await visit('empty'),
			narrowed: await visit('narrowed'),
			diff: await visit('diff', async () => ({ waits: await cells('waits'), maxima: await cells('maxima') })),
		}));
	} finally {
		await browser.close();
	}
}

main();
