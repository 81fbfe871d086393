// SPDX-License-Identifier: GPL-2.0
// @ts-check
/* Headless Chromium, driven over its DevTools pipe. */
'use strict';

const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { pathToFileURL } = require('node:url');

const FLAGS = ['--headless', '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-sync',
	'--disable-background-networking', '--disable-component-update', '--remote-debugging-pipe',
	...process.getuid?.() === 0 ? ['--no-sandbox'] : []];
const KEY_CODES = { Tab: 9, Enter: 13, Escape: 27, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40 };

class Browser {
	/** @type {string[]} Exceptions, console messages and violations of the page's policy. */
	problems = [];
	/** @type {string[]} Every URL that was asked for. */
	requests = [];
	/** @type {Map<number | string, (message: any) => void>} By a call's id or an event's name. */
	#waiting = new Map();
	#profile = fs.mkdtempSync(path.join(os.tmpdir(), 'latmon-chromium.'));
	#child = spawn(process.env.CHROMIUM ?? 'chromium', [...FLAGS, `--user-data-dir=${this.#profile}`],
		{ stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'] });
	#calls = 0;
	/** @type {string | undefined} */
	#session;

	async start() {
		let rest = '';

		this.#child.stdio[4]?.on('data', chunk => {
			const messages = (rest + chunk.toString('latin1')).split('\0');

			rest = messages.pop() ?? '';
			for (const message of messages)
				this.#receive(JSON.parse(Buffer.from(message, 'latin1').toString()));
		});
		const { targetId } = await this.send('Target.createTarget', { url: 'about:blank' });

		this.#session = (await this.send('Target.attachToTarget', { targetId, flatten: true })).sessionId;
		for (const domain of ['Page', 'Runtime', 'Log', 'Network'])
			await this.send(`${domain}.enable`);
		await this.emulate(1240, 'light');
	}

	/** A narrow window is a phone's. @param {number} width @param {'light' | 'dark'} scheme */
	async emulate(width, scheme) {
		const mobile = width < 500;

		await this.send('Emulation.setDeviceMetricsOverride',
			{ width, height: mobile ? 740 : 900, deviceScaleFactor: 1, mobile });
		await this.send('Emulation.setEmulatedMedia', { features: [{ name: 'prefers-color-scheme', value: scheme }] });
	}

	/** @param {{id?: number, method?: string, params?: any}} message */
	#receive(message) {
		const { id, method = '', params } = message;

		if (method === 'Network.requestWillBeSent')
			this.requests.push(params.request.url);
		if (['Runtime.exceptionThrown', 'Runtime.consoleAPICalled', 'Log.entryAdded'].includes(method))
			this.problems.push(JSON.stringify(params));
		this.#waiting.get(id ?? method)?.(message);
	}

	/** @param {string} method @param {object} params @returns {Promise<any>} */
	send(method, params = {}) {
		const id = ++this.#calls;

		/** @type {import('node:stream').Writable} */ (this.#child.stdio[3])
			.write(`${JSON.stringify({ id, method, params, sessionId: this.#session })}\0`);
		return new Promise((resolve, reject) => this.#waiting.set(id, ({ result, error }) =>
			error ? reject(new Error(error.message)) : resolve(result)));
	}

	/** @param {string} file */
	async open(file) {
		const loaded = new Promise(resolve => this.#waiting.set('Page.loadEventFired', resolve));

		this.problems = [];
		this.requests = [];
		await this.send('Page.navigate', { url: pathToFileURL(file).href });
		await loaded;
		await this.painted();
	}

	/** Charts are drawn once their width is known, which is just before a frame is painted. */
	painted() {
		return this.evaluate('new Promise(done => requestAnimationFrame(() => setTimeout(done)))');
	}

	/** @param {string} expression */
	async evaluate(expression) {
		const { result, exceptionDetails } =
			await this.send('Runtime.evaluate', { expression, returnByValue: true, awaitPromise: true });

		if (exceptionDetails)
			throw new Error(`${expression}: ${result.description}\n${this.problems.join('\n')}`);
		return result.value;
	}

	/** @param {string} selector @returns {Promise<string[]>} */
	texts(selector) {
		return this.evaluate(`${all(selector)}.map(node => node.textContent)`);
	}

	/** The texts of a table's cells, without open details. @param {string} selector @returns {Promise<string[][]>} */
	cells(selector) {
		return this.evaluate(`${all(`${selector} tbody tr:not(.detail, .detail tr)`)}
			.map(row => [...row.cells].map(cell => cell.textContent))`);
	}

	/** Scrolls to an element. @param {string} expression @returns {Promise<{x: number, y: number}>} */
	middleOf(expression) {
		return this.evaluate(`{
			const node = ${expression};

			node.scrollIntoView({ block: 'center', inline: 'center' });
			const { x, y, width, height } = node.getClientRects()[0];

			({ x: x + width / 2, y: y + height / 2 });
		}`);
	}

	/** With the mouse. @param {{x: number, y: number}} from */
	async drag(from, to = from) {
		const mouse = (/** @type {string} */ type, /** @type {object} */ at) =>
			this.send('Input.dispatchMouseEvent', { type, ...at, button: 'left', clickCount: 1 });

		await mouse('mousePressed', from);
		if (to !== from)
			await mouse('mouseMoved', to);
		await mouse('mouseReleased', to);
	}

	/** @param {string} selector */
	async click(selector, text = '') {
		await this.drag(await this.middleOf(first(selector, text)));
	}

	/** @param {keyof typeof KEY_CODES} key */
	async press(key, shift = false) {
		const event = { key, windowsVirtualKeyCode: KEY_CODES[key], modifiers: shift ? 8 : 0 };

		await Promise.all([
			this.send('Input.dispatchKeyEvent', { ...event, type: 'keyDown', text: key === 'Enter' ? '\r' : '' }),
			this.send('Input.dispatchKeyEvent', { ...event, type: 'keyUp' }),
		]);
	}

	async close() {
		const closed = once(this.#child, 'close');

		this.#session = undefined;
		void this.send('Browser.close');
		await closed;
		fs.rmSync(this.#profile, { recursive: true, maxRetries: 5 });
	}
}

/** An expression for the array of matches. @param {string} selector */
function all(selector) {
	return `[...document.querySelectorAll(${JSON.stringify(selector)})]`;
}

/** An expression for the first match that has the text. @param {string} selector */
function first(selector, text = '') {
	return `${all(selector)}.find(node => node.textContent.includes(${JSON.stringify(text)}))`;
}

module.exports = { Browser, all, first };
