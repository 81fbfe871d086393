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

/** @param {string} section */
function cells(section) {
	return browser.cells(`#${section}`);
}

/** @param {string} selector */
function colours(selector) {
	return browser.evaluate(`${all(selector)}.map(part => getComputedStyle(part).backgroundColor)`);
}

/** The open outlier, with the spans of its timeline as [from, for, lane, what]. */
async function opened() {
	await browser.click('.outlier summary');
	await browser.painted();
	await browser.evaluate(`document.querySelector('.outlier details .note button').click()`);
	return {
		text: await browser.evaluate(`document.querySelector('.outlier').innerText`),
		lanes: await browser.texts('.outlier .lane'),
		spans: await browser.evaluate(`${all('.outlier details tbody tr')}
			.map(row => [...row.cells].map(cell => cell.textContent))`),
	};
}

/** Each frame's share of the graph's width, in percent. */
function frameWidths() {
	return browser.evaluate(`Object.fromEntries(${all('.flame button')}.map(frame =>
		[frame.textContent, Math.round(100 * frame.offsetWidth / frame.parentNode.offsetWidth)]))`);
}

async function sort() {
	const seen = [];

	for (const title of ['Task', 'Task', 'Max']) {
		await browser.click('#tasks th', title);
		seen.push(await column('tasks', title === 'Task' ? 1 : 4));
	}
	return seen;
}

async function zoom() {
	const seen = [await frameWidths()];

	for (const name of ['reply', 'all']) {
		await browser.click('.flame button', name);
		seen.push(await frameWidths());
	}
	/* From the root to the task, main, serve and parse, to the next two and back to the second. */
	for (const key of /** @type {const} */ (['ArrowDown', 'ArrowDown', 'ArrowDown', 'ArrowDown', 'ArrowRight',
		'ArrowRight', 'ArrowLeft', 'Enter']))
		await browser.press(key);
	return [...seen, await frameWidths()];
}

async function useReport() {
	const detail = await opened();

	await browser.click('#scopes tbody tr');
	return { detail, culprits: await column('culprits', 1), sorted: await sort(), zoomed: await zoom() };
}

async function useStalls() {
	return {
		outliers: await cells('why'),
		detail: await opened(),
		stallers: await cells('stalls'),
		tasks: await cells('tasks'),
		colours: await colours('#stalls .bar span'),
	};
}

async function useCycles() {
	await browser.click('main > p button', 'Open the longest miss');
	await browser.click('.kinds button', 'cycle');
	const seen = { cycles: await cells('why'), colours: await colours('#why .bar span'), detail: await opened() };

	await browser.click('.kinds button', 'interruption');
	await browser.painted();
	return {
		...seen,
		kinds: await browser.texts('.kinds button'),
		interruptions: await cells('why'),
		spots: await browser.texts('.heat .hot'),
		histogram: await browser.texts('#histograms .pairs > .interruption > p'),
		tasks: await cells('tasks'),
		facts: await browser.texts('dd'),
	};
}

async function chooseTask() {
	const late = await cells('what-was-late'), advice = await cells('what-to-do');

	await browser.click('#what-was-late tbody button');
	return { late, advice, outliers: await cells('why'), chosenAdvice: await cells('what-to-do') };
}

/** @param {string} name @param {() => Promise<object>} use */
async function visit(name, use = async () => ({})) {
	await browser.open(`${name}.html`);
	const seen = {
		verdict: (await browser.texts('.verdict'))[0],
		top: await browser.texts('main > :is(h1, .lead, .advice)'),
		heading: (await browser.texts('h1'))[0],
		sections: await browser.texts('h2'),
		notes: (await browser.texts('.note')).join('\n'),
		syscalls: await cells('syscalls'),
		scopes: await cells('scopes'),
		loops: await cells('loops'),
		...await use(),
	};

	await browser.evaluate(`${all('.controls button')}.forEach(button => button.click())`);
	await browser.painted();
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
			inversion: await visit('inversion', opened),
			lively: await visit('lively', chooseTask),
			idle: await visit('idle'),
			lossy: await visit('lossy'),
			own: await visit('own'),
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
