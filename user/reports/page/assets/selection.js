// SPDX-License-Identifier: GPL-2.0
// @ts-check
/* What the reader has narrowed the outliers to. */

/** @typedef {[kind: string, from_ns: number, to_ns: number, low_ns: number, high_ns: number, count: number]} Cell */
/**
 * @typedef {object} Outliers
 * @property {Outlier[]} rows Those that the page has, longest first.
 * @property {Cell[]} cells They count all outliers, and so do the tasks.
 * @property {{kinds: Record<string, [count: number, max_ns: number]>, partial: boolean}[]} tasks
 * @property {number} column_ns
 * @property {string[]} names
 */
/**
 * @typedef {object} Choice
 * @property {?[from_ns: number, to_ns: number]} time Whole columns of the heat map.
 * @property {?string} kind
 * @property {?number} task
 */

/** @type {Choice} */
const EVERYTHING = { time: null, kind: null, task: null };

const KINDS = ['cycle', 'wakeup', 'preempted', 'stall', 'interruption', 'tick'];

class Narrowing {
	choice = EVERYTHING;
	/** @type {[parts: (keyof Choice)[], update: () => void][]} */
	#watchers = [];

	/** @param {Outliers} outliers */
	constructor(outliers) {
		this.outliers = outliers;
	}

	/** @param {Partial<Choice>} change */
	choose(change) {
		const before = this.choice;

		this.choice = { ...before, ...change };
		for (const [parts, update] of this.#watchers)
			if (parts.some(part => String(before[part]) !== String(this.choice[part])))
				update();
	}

	/**
	 * Calls it now, and whenever one of the parts changes.
	 * @param {(keyof Choice)[]} parts @param {() => void} update
	 */
	watch(parts, update) {
		this.#watchers.push([parts, update]);
		update();
	}

	/**
	 * An element that is drawn anew at those times.
	 * @param {(keyof Choice)[]} parts @param {() => Child[]} render
	 */
	view(parts, render) {
		const node = element('div', {});

		this.watch(parts, () => node.replaceChildren(...render()));
		return node;
	}

	/** @param {Choice} choice */
	listed({ time, kind, task } = this.choice) {
		return this.outliers.rows.filter(row => (!time || row.at_ns >= time[0] && row.at_ns < time[1]) &&
			(!kind || row.kind === kind) && (task === null || row.task_number === task));
	}

	/** @param {Choice} choice */
	cells({ time, kind } = this.choice) {
		return this.outliers.cells.filter(([of, from_ns]) =>
			(!time || from_ns >= time[0] && from_ns < time[1]) && (!kind || of === kind));
	}

	/**
	 * How many there were, listed or not. Those of one task at one time are only counted if listed.
	 * @param {Choice} choice
	 */
	total(choice = this.choice) {
		const { time, kind, task } = choice;
		const ofAllTasks = sum(this.cells(choice), cell => cell[5]);

		if (task === null)
			return { number: ofAllTasks, exact: true };
		const { kinds, partial } = this.outliers.tasks[task];

		if (!time)
			return { number: sum(Object.keys(kinds), of => !kind || of === kind ? kinds[of][0] : 0), exact: !partial };
		return {
			number: this.listed(choice).length,
			exact: this.listed({ ...choice, task: null }).length === ofAllTasks,
		};
	}

	/** "3 outliers of kind stall, from 1.000 s to 2.000 s" */
	describe() {
		const { time, kind, task } = this.choice, { number, exact } = this.total();
		const name = this.outliers.rows.find(row => row.task_number === task)?.task;

		return joinKnown([exact ? null : 'at least', counted(number, 'outlier'), kind && `of kind ${kind}`,
			name && `of ${name}`, time && `from ${instant(time[0])} to ${instant(time[1])}`], ' ');
	}
}

/**
 * Says what the page is narrowed to, wherever it is scrolled, and offers the way back.
 * @param {Narrowing} narrowing
 */
function showNarrowing(narrowing) {
	const text = element('span', { role: 'status' }), reset = () => narrowing.choose(EVERYTHING);
	const banner = element('div', { id: 'narrowed', class: 'controls' }, text, button('Show all (Esc)', reset));

	narrowing.watch(['time', 'kind', 'task'], () => {
		banner.hidden = Object.values(narrowing.choice).every(part => part === null);
		text.textContent = banner.hidden ? '' : `Narrowed to ${narrowing.describe()}`;
		document.body.classList.toggle('narrowed', !banner.hidden);
	});
	document.addEventListener('keydown', event => event.key === 'Escape' && reset());
	show(banner);
}

/**
 * A button for each kind that was seen.
 * @param {Narrowing} narrowing @param {Cell[]} heat
 */
function kindButtons(narrowing, heat) {
	const seen = new Set([...heat, ...narrowing.outliers.cells].map(([kind]) => kind));
	const kinds = [null, ...KINDS.filter(kind => seen.has(kind))];

	return element('div', { class: 'controls kinds' }, 'Outliers:', ...kinds.map(kind => {
		const node = button('', () => narrowing.choose({ kind }));

		narrowing.watch(['time', 'kind'], () => {
			const { number } = narrowing.total({ ...narrowing.choice, kind, task: null });

			node.textContent = `${kind ?? 'all'} ${count(number)}`;
			node.setAttribute('aria-pressed', String(narrowing.choice.kind === kind));
		});
		return node;
	}));
}
