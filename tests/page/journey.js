// SPDX-License-Identifier: GPL-2.0
// @ts-check
/*
 * Follows a reader from the finding to the answer, in each theme, width and way of pointing, and
 * prints what the page showed as JSON for tests/host/page_journey.bats.
 */
'use strict';

const { Browser, all, first } = require('./browser');
const { Mouse, Finger, Keyboard } = require('./hands');
const { legibility } = require('./legibility');

/** @typedef {Mouse | Keyboard} Hands */

const browser = new Browser();

/** @type {[page: string, hands: Hands, scheme: 'light' | 'dark', width: number][]} */
const JOURNEYS = [
	['lively', new Mouse(browser), 'light', 1240],
	['lively', new Keyboard(browser), 'dark', 1240],
	['lively', new Finger(browser), 'light', 360],
	['crowd', new Mouse(browser), 'dark', 1240],
	['crowd', new Keyboard(browser), 'light', 360],
];

/** @type {Record<string, string>} One of each page's smallest. */
const FUNCTIONS = { lively: 'asm_sysvec_reschedule_ipi', crowd: 'handler_104321' };

/** @param {string} selector */
async function text(selector) {
	return (await browser.texts(selector)).join('\n');
}

function firstScreen() {
	return browser.evaluate(`${all('main > :is(h1, p)')}
		.filter(node => node.getBoundingClientRect().bottom <= innerHeight).map(node => node.textContent)`);
}

async function narrowed() {
	return {
		banner: await text('#narrowed span'),
		kinds: await browser.texts('.kinds button'),
		late: await browser.cells('#what-was-late'),
		outliers: await browser.cells('#why'),
		note: (await browser.texts('#why .note'))[0],
	};
}

/** @param {Hands} hands */
async function useHeatMap(hands) {
	const axis = await browser.texts('.heat text'), whole = await narrowed();

	await hands.chooseHotSpot();
	const spot = await narrowed();

	await hands.chooseAroundHotSpot();
	const around = await narrowed();

	await hands.goBack('#narrowed');
	return { axis, whole, spot, around, back: await narrowed() };
}

/** @param {Hands} hands */
async function openWorst(hands) {
	await hands.use('main > p button', 'Open the');
	return {
		visible: await browser.evaluate(`${first('.outlier .advice')}.getBoundingClientRect().bottom < innerHeight`),
		headline: await text('.outlier .lead'),
		advice: await text('.outlier .advice'),
		causes: await browser.texts('.outlier .cause'),
		stacks: await text('.outlier .stack'),
		lanes: await browser.texts('.outlier .lane'),
		colour: await browser.evaluate(`getComputedStyle(${first('.outlier .key')}, '::before').backgroundColor`),
	};
}

/** @param {Hands} hands */
async function sortTasks(hands) {
	await hands.use('nav a', 'Tasks');
	await hands.use('#tasks tbody tr button');
	const opened = await text('#tasks .detail');

	await hands.use('#tasks th button', 'Task');
	const stillOpen = await text('#tasks .detail');

	await hands.use('#tasks th button', 'p99');
	const [worst] = await browser.cells('#tasks');

	await hands.use('#tasks .controls button', 'Processes');
	return { worst, opened, stillOpen, process: (await browser.cells('#tasks'))[0] };
}

async function flame() {
	return {
		status: await text('#flame-graphs [role=status]'),
		found: await browser.cells('.matches'),
		/* Each match's share of the graph's width, if it is wide enough to be seen. */
		marked: await browser.evaluate(`${all('.flame .match')}.filter(node => node.offsetWidth >= 3)
			.map(node => Math.round(100 * node.offsetWidth / node.parentNode.offsetWidth))`),
		frames: (await browser.texts('.flame button')).length,
	};
}

/** @param {Hands} hands @param {string} name */
async function searchFlame(hands, name) {
	const whole = await flame();

	await hands.use('#flame-graphs input');
	await browser.send('Input.insertText', { text: name });
	const found = await flame();

	await hands.use('.matches tbody button');
	const zoomed = await flame(), legible = await legibility(browser);

	await hands.goBack('#flame-graphs');
	return { name, whole, found, zoomed, legible, back: await flame() };
}

/** @param {typeof JOURNEYS[0]} journey */
async function follow([page, hands, scheme, width]) {
	await browser.emulate(width, scheme);
	await browser.open(`${page}.html`);
	return {
		page, scheme, width,
		top: await firstScreen(),
		heat: await useHeatMap(hands),
		worst: await openWorst(hands),
		flame: await searchFlame(hands, FUNCTIONS[page]),
		tasks: await sortTasks(hands),
		words: await browser.evaluate('document.body.innerText'),
		markup: await browser.texts('main b:not(.verdict b, .advice b, .cause b)'),
		problems: browser.problems,
	};
}

/** @param {string} page @param {'light' | 'dark'} scheme */
async function readOnPhone(page, scheme) {
	await browser.emulate(360, scheme);
	await browser.open(`${page}.html`);
	return { scheme, top: await firstScreen(), legible: await legibility(browser) };
}

async function main() {
	const journeys = [];

	await browser.start();
	try {
		for (const journey of JOURNEYS)
			journeys.push(await follow(journey));
		console.log(JSON.stringify({
			journeys,
			scopes: await readOnPhone('scopes', 'dark'),
			diff: await readOnPhone('diff', 'light'),
		}));
	} finally {
		await browser.close();
	}
}

void main();
