// SPDX-License-Identifier: GPL-2.0
// @ts-check
/* Flame graphs, with callers on top. */

/** @typedef {{name: ?string, kind?: string, ns: number, calls: Frame[]}} Frame */
/** @typedef {Frame & {name: string, samples: number, least_ns: number, left_out: number}} Flame */

const FRAME_HEIGHT = 20;
const NARROWEST_FRAME = 0.002;

/**
 * The time in frames that match; what is inside one counts once.
 * @param {Frame} frame @param {(frame: Frame) => boolean} matches @returns {number}
 */
function matchingTime(frame, matches) {
	return matches(frame) ? frame.ns :
		frame.calls.reduce((sum, call) => sum + matchingTime(call, matches), 0);
}

/** @param {Flame} flame */
function flameGraph(flame) {
	const root = { name: 'all', ns: flame.ns, calls: flame.calls };
	const graph = element('div', { class: 'flame' }), status = element('span', { class: 'note' });
	const search = element('input', { type: 'search', placeholder: 'Find a function' });
	const matches = (/** @type {Frame} */ frame) => frame !== root && search.value !== '' &&
		(frame.name ?? '').toLowerCase().includes(search.value.toLowerCase());
	/** @type {Frame[]} From the root to the frame that has the whole width. */
	let zoom = [root], depth = 0;

	/** @param {Frame[]} path @param {number} left @param {number} width */
	function addFrame(path, left, width) {
		const frame = path[path.length - 1];
		const button = element('button', {
			class: joinKnown([frame.kind, matches(frame) ? 'match' : null,
				path.length < zoom.length ? 'caller' : null], ' '),
			style: `left:${100 * left}%;width:${100 * width}%;top:${(path.length - 1) * FRAME_HEIGHT}px`,
			title: `${frame.name ?? ''}: ${duration(frame.ns)}, ${share(frame.ns, root.ns)}`,
		}, frame.name ?? '');

		button.onclick = () => draw(path);
		depth = Math.max(depth, path.length);
		graph.append(button);
	}

	/** @param {Frame[]} path @param {number} left @param {number} width */
	function addTree(path, left, width) {
		const frame = path[path.length - 1];

		addFrame(path, left, width);
		for (const call of frame.calls) {
			const part = width * call.ns / frame.ns;

			if (part >= NARROWEST_FRAME)
				addTree([...path, call], left, part);
			left += part;
		}
	}

	/** @param {Frame[]} path */
	function draw(path) {
		zoom = path;
		depth = 0;
		graph.replaceChildren();
		for (let length = 1; length < path.length; length++)
			addFrame(path.slice(0, length), 0, 1);
		addTree(path, 0, 1);
		graph.style.height = `${depth * FRAME_HEIGHT}px`;
		status.textContent = search.value ? `${share(matchingTime(root, matches), root.ns)} matches` :
			`${duration(flame.ns)} in ${count(flame.samples)} samples`;
	}

	search.oninput = () => draw(zoom);
	draw(zoom);
	return element('div', {}, element('div', { class: 'controls' }, search, status), graph,
		flame.left_out ? note(`Left out of this page: ${count(flame.left_out)} frames under ` +
			`${duration(flame.least_ns)} each, whose time stays in their callers. ` +
			`--view ${flame.name} has them all.`) : '');
}
