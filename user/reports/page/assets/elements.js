// SPDX-License-Identifier: GPL-2.0
// @ts-check
/* Elements, and figures as text. A page's files are joined into one script. */

/** @typedef {Node | string} Child A string always becomes text. */
/** @typedef {Record<string, string | number>} Attributes */
/**
 * @typedef {object} Capture
 * @property {?string} host
 * @property {?string} kernel
 * @property {?string} architecture
 * @property {?string} preemption
 * @property {?string} command
 * @property {?string} filter
 * @property {?string} recorder
 * @property {?number} realtime_ns
 * @property {number} start_ns
 * @property {number} end_ns
 * @property {string} source
 * @property {boolean} outliers_only
 * @property {boolean} samples
 * @property {boolean} switches
 * @property {?Record<string, any>} settings
 * @property {string[]} warnings
 */

/**
 * The page's data. Characters that would hide or reorder a name are spelled out.
 * @returns {any}
 */
function readData() {
	const spell = (/** @type {string} */ hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`;

	return JSON.parse(document.getElementById('data')?.textContent ?? '', (_, value) =>
		typeof value === 'string' ? value.replace(/[\p{Cc}\p{Cf}]/gu, spell) : value);
}

/**
 * @template {Element} T
 * @param {T} node @param {Attributes} attributes @param {Child[]} children
 */
function fill(node, attributes, children) {
	for (const [name, value] of Object.entries(attributes))
		node.setAttribute(name, String(value));
	node.append(...children);
	return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag @param {Attributes} attributes @param {...Child} children
 */
function element(tag, attributes, ...children) {
	return fill(document.createElement(tag), attributes, children);
}

/** @param {string} text */
function note(text) {
	return element('p', { class: 'note' }, text);
}

/**
 * Text after a square of colour.
 * @param {string} tone
 * @param {string} text
 */
function key(tone, text) {
	return element('span', { class: `key ${tone}` }, text);
}

/** @param {...Child} children */
function show(...children) {
	document.querySelector('main')?.append(...children);
}

/** @param {string[]} warnings */
function showWarnings(warnings) {
	show(...warnings.map(text => element('p', { class: 'warning' }, `Warning: ${text}`)));
}

/** @param {string} title @param {...Child} children */
function showSection(title, ...children) {
	const id = title.toLowerCase().replace(/ /g, '-');
	const section = element('section', { id, tabindex: -1 }, element('h2', {}, title), ...children);

	document.querySelector('nav')?.append(element('a', { href: `#${id}` }, title));
	show(section);
	return section;
}

/** @param {Child} label @param {() => void} action @param {Attributes} attributes */
function button(label, action, attributes = {}) {
	const node = element('button', attributes, label);

	node.onclick = action;
	return node;
}

/**
 * Buttons that choose what is shown below them.
 * @param {[string, () => Child][]} choices
 */
function tabs(choices) {
	const body = element('div', {});
	/** @type {HTMLElement[]} */
	const buttons = choices.map(([name, render], chosen) => button(name, () => {
		buttons.forEach((one, index) => one.setAttribute('aria-pressed', String(index === chosen)));
		body.replaceChildren(render());
	}));

	buttons[0]?.click();
	return element('div', {}, element('div', { class: 'controls' }, ...buttons), body);
}

/**
 * Rounds and spells as duration_text() does, whose sentences are on the same page.
 * @param {number} ns @returns {[number, string]}
 */
function inUnit(ns) {
	const [size, unit] = /** @type {[number, string][]} */ ([[1e3, 'us'], [1e6, 'ms']])
		.find(([step]) => Math.round(100 * Math.abs(ns) / step) < 1e5) ?? [1e9, 's'];

	return Math.abs(ns) < 1e3 ? [Math.round(ns), 'ns'] : [Math.round(100 * ns / size) / 100, unit];
}

/**
 * A measurement.
 * @param {?number} ns
 */
function duration(ns) {
	const [value, unit] = inUnit(ns ?? 0);

	return ns === null ? '\u2013' : `${value.toFixed(unit === 'ns' ? 0 : 2)} ${unit}`;
}

/**
 * A setting or an axis label.
 * @param {number} ns
 */
function brief(ns) {
	return inUnit(ns).join(' ');
}

/**
 * A time in the capture. It is always in seconds from the start, as --from and --to take it.
 * @param {?number} ns
 */
function instant(ns) {
	return `${((ns ?? 0) / 1e9).toFixed(3)} s`;
}

/** @param {?number} number */
function count(number) {
	return number === null ? '\u2013' : number.toLocaleString('en-US');
}

/** @param {number} number @param {string} noun */
function counted(number, noun) {
	return `${count(number)} ${noun}${number === 1 ? '' : 's'}`;
}

/** @param {number} part @param {number} whole */
function share(part, whole) {
	const percent = 100 * part / (whole || 1);

	return percent && percent < 0.01 ? '<0.01%' : `${percent.toFixed(percent && percent < 1 ? 2 : 1)}%`;
}

/** @template T @param {T[]} items @param {(item: T) => number} value */
function sum(items, value) {
	return items.reduce((total, item) => total + value(item), 0);
}

/**
 * The first with the largest value.
 * @template T @param {T[]} items @param {(item: T) => number} value @returns {T | undefined}
 */
function largest(items, value) {
	return items.reduce((best, item) => value(item) > value(best) ? item : best, items[0]);
}

/** @template T, K @param {T[]} items @param {(item: T) => K} keyOf */
function grouped(items, keyOf) {
	/** @type {Map<K, T[]>} */
	const groups = new Map();

	for (const item of items) {
		const group = groups.get(keyOf(item)) ?? [];

		groups.set(keyOf(item), group);
		group.push(item);
	}
	return groups;
}

/** @param {Capture} capture */
function recordedAt({ realtime_ns }) {
	return realtime_ns ? new Date(realtime_ns / 1e6).toUTCString() : null;
}

/** @param {(string | null | undefined)[]} parts @param {string} separator */
function joinKnown(parts, separator) {
	return parts.filter(Boolean).join(separator);
}

/** @param {Capture} capture */
function describeCapture(capture) {
	const { settings } = capture;
	const thresholds = ['wakeup', 'preempted', 'tick', 'stall', 'interruption'].map(kind => {
		const ns = settings?.[`${kind}_threshold_ns`] ?? null;
		const rt_ns = settings?.[`rt_${kind}_threshold_ns`] ?? ns;

		return ns === null ? null : `${kind} ${brief(ns)}${rt_ns === ns ? '' : ` (real-time ${brief(rt_ns)})`}`;
	});
	const facts = {
		Recorded: recordedAt(capture),
		Length: duration(capture.end_ns - capture.start_ns),
		Host: capture.host,
		Kernel: joinKnown([capture.kernel, capture.architecture], ' '),
		Preemption: capture.preemption,
		Command: capture.command,
		'Waits of': capture.filter ?? (capture.source === 'dump' ? null : 'every task'),
		CPUs: settings?.cpus,
		Period: settings && (settings.period_ns ? brief(settings.period_ns) : 'no sampler'),
		Thresholds: joinKnown(thresholds, ', '),
		Deadline: settings?.deadline_ns && brief(settings.deadline_ns),
		latmon: capture.recorder,
	};

	return element('dl', {}, ...Object.entries(facts).flatMap(([name, text]) =>
		text ? [element('dt', {}, name), element('dd', {}, text)] : []));
}
