// SPDX-License-Identifier: GPL-2.0
// @ts-check
/* The same acts with a mouse, with a finger, and by keyboard alone. */
'use strict';

const { all, first } = require('./browser');

const MOST_TABS = 300;

/** A finger that is lifted at speed flings, and the next tap would only stop that. */
const REST_MS = 200;

/** The highest spot of the heat map, which a reader would go for. */
const HOT_SPOT = `${all('.heat .hot')}.reduce((a, b) => b.y.baseVal.value < a.y.baseVal.value ? b : a)`;

class Mouse {
	/** @param {import('./browser').Browser} browser */
	constructor(browser) {
		this.browser = browser;
	}

	/** @param {{x: number, y: number}} from */
	stroke(from, to = from) {
		return this.browser.drag(from, to);
	}

	/** @param {string} selector */
	async use(selector, text = '') {
		await this.stroke(await this.browser.middleOf(first(selector, text)));
	}

	async chooseHotSpot() {
		await this.stroke(await this.browser.middleOf(HOT_SPOT));
	}

	async chooseAroundHotSpot() {
		const { x, y } = await this.browser.middleOf(HOT_SPOT);

		await this.stroke({ x: x - 60, y }, { x: x + 30, y });
	}

	/** @param {string} selector Where the button for that is. */
	goBack(selector) {
		return this.use(`${selector} button`, '(Esc)');
	}
}

class Finger extends Mouse {
	/** @param {{x: number, y: number}} from */
	async stroke(from, to = from) {
		const touch = (/** @type {string} */ type, /** @type {object[]} */ ...touchPoints) =>
			this.browser.send('Input.dispatchTouchEvent', { type, touchPoints });

		await this.browser.painted();
		await touch('touchStart', from);
		if (to !== from) {
			await touch('touchMove', to);
			await new Promise(rested => setTimeout(rested, REST_MS));
		}
		await touch('touchEnd');
		await this.browser.painted();
	}
}

class Keyboard {
	/** @param {import('./browser').Browser} browser */
	constructor(browser) {
		this.browser = browser;
	}

	/** @param {string} selector */
	async tabTo(selector, text = '') {
		for (let tabs = 0; tabs < MOST_TABS; tabs++) {
			const way = await this.browser.evaluate(`{
				const target = ${first(selector, text)}, { activeElement } = document;

				target.contains(activeElement) ? getComputedStyle(activeElement).outlineStyle :
					activeElement.compareDocumentPosition(target) & Node.DOCUMENT_POSITION_PRECEDING ? 'back' : 'on';
			}`);

			if (way === 'solid')
				return;
			if (way === 'none')
				throw new Error(`${selector} does not show that it has the focus`);
			await this.browser.press('Tab', way === 'back');
		}
		throw new Error(`Tab does not reach ${selector}`);
	}

	/** @param {string} selector */
	async use(selector, text = '') {
		await this.tabTo(selector, text);
		await this.browser.press('Enter');
	}

	chooseHotSpot() {
		return this.use('.heat');
	}

	async chooseAroundHotSpot() {
		await this.chooseHotSpot();
		await this.browser.press('ArrowLeft', true);
		await this.browser.press('ArrowRight', true);
	}

	goBack() {
		return this.browser.press('Escape');
	}
}

module.exports = { Mouse, Finger, Keyboard };
