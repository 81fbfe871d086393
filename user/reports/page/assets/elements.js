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

	document.querySelector('nav')?.append(element('a', { href: `#${id}` }, title));
	show(element('section', { id }, element('h2', {}, title), ...children));
}

/**
 * Buttons that choose what is shown below them.
 * @param {[string, () => Child][]} choices
 */
function tabs(choices) {
	const body = element('div', {});
	const buttons = choices.map(([name, render]) => {
		const button = element('button', {}, name);

		button.onclick = () => {
			for (const other of buttons)
				other.setAttribute('aria-pressed', String(other === button));
			body.replaceChildren(render());
		};
		return button;
	});

	buttons[0]?.click();
	return element('div', {}, element('div', { class: 'controls' }, ...buttons), body);
}

/** @param {number} ns @returns {[number, string]} */
function inUnit(ns) {
	if (ns >= 1e9)
		return [ns / 1e9, 's'];
	if (ns >= 1e6)
		return [ns / 1e6, 'ms'];
	return ns >= 1e3 ? [ns / 1e3, '\u00b5s'] : [ns, 'ns'];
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
	const [value, unit] = inUnit(ns);

	return `${Number(value.toFixed(2))} ${unit}`;
}

/** @param {?number} number */
function count(number) {
	return number === null ? '\u2013' : number.toLocaleString('en-US');
}

/** @param {number} part @param {number} whole */
function share(part, whole) {
	return `${(100 * part / (whole || 1)).toFixed(1)}%`;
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
