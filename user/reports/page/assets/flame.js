// SPDX-License-Identifier: GPL-2.0
// @ts-check
/* Flame graphs, with callers on top. */

/** @typedef {{name: ?string, kind?: string, ns: number, calls: CallNode[]}} CallNode */
/**
 * @typedef {[name: ?string, total_ns: number, self_ns: number, left_ns: number, widest_ns: number,
 *	depth: number]} FunctionRow The last three place its widest frame.
 */
/**
 * @typedef {CallNode & {name: string, samples: number, cut_samples: number, least_ns: number,
 *	left_out: number, functions: Rows<FunctionRow>}} Flame
 */
/**
 * @typedef {{name: string, kind: string, ns: number, left_ns: number, depth: number,
 *	caller: ?Frame, calls: Frame[]}} Frame
 */

const FRAME_HEIGHT = 20;
const NARROWEST_FRAME = 0.002;
const MOST_MARKERS = 200;

/** @param {CallNode} node @param {?Frame} caller @param {number} left_ns */
function placeFrames({ name, kind = '', ns, calls }, caller, left_ns) {
	/** @type {Frame} */
	const frame = { name: name ?? '', kind, ns, left_ns, depth: caller ? caller.depth + 1 : 0, caller, calls: [] };
	let next_ns = left_ns;

	for (const call of calls) {
		frame.calls.push(placeFrames(call, frame, next_ns));
		next_ns += call.ns;
	}
	return frame;
}

/** @param {Frame} frame @returns {Frame[]} */
function framesFrom(frame) {
	return [frame, ...frame.calls.flatMap(framesFrom)];
}

/**
 * The time in frames that match; what is inside one counts once.
 * @param {Frame} frame @param {(frame: Frame) => boolean} matches @returns {number}
 */
function matchingTime(frame, matches) {
	return matches(frame) ? frame.ns : sum(frame.calls, call => matchingTime(call, matches));
}

/**
 * Where frames were left out, it is not known which matching functions call each other.
 * @param {Flame} flame @param {FunctionRow[]} found @param {number} drawn_ns
 */
function matchingShare(flame, found, drawn_ns) {
	const least_ns = Math.max(drawn_ns, found[0]?.[1] ?? 0, sum(found, row => row[2]));
	const exact = !flame.left_out || least_ns >= Math.min(sum(found, row => row[1]), flame.ns);

	return `${counted(found.length, 'function')} found; ${exact ? '' : 'at least '}${share(least_ns, flame.ns)} matches`;
}

/**
 * The function's widest frame: that of the graph, or else a new one below its nearest caller there.
 * @param {Frame} frame @param {FunctionRow} row @returns {Frame}
 */
function widestFrame(frame, row) {
	const [name, , , left_ns, ns, depth] = row;
	const call = frame.calls.find(one => one.left_ns <= left_ns && left_ns < one.left_ns + one.ns);

	if (frame.depth === depth)
		return frame;
	return call ? widestFrame(call, row) : { name: name ?? '', kind: '', ns, left_ns, depth, caller: frame, calls: [] };
}

/** @param {Frame} frame @param {string} name @param {Frame[]} drawn */
function frameForKey(frame, name, drawn) {
	const level = drawn.filter(one => one.depth === frame.depth).sort((a, b) => a.left_ns - b.left_ns);

	return {
		ArrowUp: frame.caller,
		ArrowDown: drawn.find(one => one.caller === frame),
		ArrowLeft: level[level.indexOf(frame) - 1],
		ArrowRight: level[level.indexOf(frame) + 1],
	}[name];
}

class FlameGraph {
	graph = element('div', { class: 'flame' });
	search = element('input', { type: 'search', placeholder: 'Find a function', 'aria-label': 'Find a function' });
	status = element('span', { class: 'note', role: 'status' });
	current = element('p', { class: 'current' });
	matchList = element('div', { class: 'matches' });
	/** @type {Map<Frame, HTMLElement>} */
	drawn = new Map();
	/** @type {Frame[]} Matches that are too small to be in the graph. */
	markers = [];

	/** @param {Flame} flame */
	constructor(flame) {
		this.flame = flame;
		this.root = placeFrames({ ...flame, name: 'all' }, null, 0);
		this.zoom = this.root;
		this.search.oninput = () => this.find();
		this.find();
	}

	/** @param {?string} name */
	isWanted(name) {
		return this.search.value !== '' && (name ?? '').toLowerCase().includes(this.search.value.toLowerCase());
	}

	/** @param {Frame} frame */
	matches(frame) {
		return frame !== this.root && this.isWanted(frame.name);
	}

	/** @param {Frame} frame */
	describe(frame) {
		return `${frame.name}: ${duration(frame.ns)}, ${share(frame.ns, this.root.ns)}`;
	}

	/** @param {Frame} frame */
	addFrame(frame) {
		const { zoom } = this, isCaller = frame.depth < zoom.depth;
		const left = isCaller ? 0 : (frame.left_ns - zoom.left_ns) / zoom.ns, width = isCaller ? 1 : frame.ns / zoom.ns;
		const node = button(frame.name, () => this.zoomTo(frame), {
			class: joinKnown([frame.kind, this.matches(frame) ? 'match' : null, isCaller ? 'caller' : null], ' '),
			style: `left:min(${100 * left}%,100% - 3px);width:${100 * width}%;top:${frame.depth * FRAME_HEIGHT}px`,
			title: this.describe(frame),
			/* One stop for the Tab key, as there may be thousands. */
			tabindex: frame === zoom ? 0 : -1,
		});

		node.onfocus = node.onpointerenter = () => void (this.current.textContent = this.describe(frame));
		node.onkeydown = event => {
			const next = frameForKey(frame, event.key, [...this.drawn.keys()]);

			if (event.key.startsWith('Arrow'))
				event.preventDefault();
			if (next)
				this.drawn.get(next)?.focus();
		};
		this.drawn.set(frame, node);
	}

	draw() {
		const { zoom } = this, inside = new Set(framesFrom(zoom));
		const markers = this.markers.filter(marker => marker.caller && inside.has(marker.caller));
		const wanted = new Set([...inside, ...markers].filter(frame =>
			frame.ns >= NARROWEST_FRAME * zoom.ns || this.matches(frame)));

		/* A set's loop also visits what is added, so this reaches the root. */
		for (const { caller } of wanted)
			if (caller)
				wanted.add(caller);
		this.drawn.clear();
		wanted.forEach(frame => this.addFrame(frame));
		this.graph.replaceChildren(...this.drawn.values());
		this.graph.style.height = `${(1 + (largest([...wanted], frame => frame.depth)?.depth ?? 0)) * FRAME_HEIGHT}px`;
		this.current.textContent = this.describe(zoom);
	}

	/** @param {Frame} frame */
	zoomTo(frame) {
		this.zoom = frame;
		this.draw();
		this.drawn.get(frame)?.focus();
	}

	find() {
		const { flame, root } = this, found = flame.functions.rows.filter(([name]) => this.isWanted(name));
		const widest = new Map(found.slice(0, MOST_MARKERS).map(row => [row, widestFrame(root, row)]));

		this.markers = [...widest.values()].filter(frame => !frame.caller?.calls.includes(frame));
		this.status.textContent = this.search.value ?
			matchingShare(flame, found, matchingTime(root, frame => this.matches(frame))) :
			`${duration(flame.ns)} in ${counted(flame.samples, 'sample')}`;
		this.matchList.replaceChildren(found.length ? table(allRows(found), [
			{
				title: 'Function',
				value: ([name]) => name,
				render: row => button(row[0] ?? '', () => this.zoomTo(widest.get(row) ?? widestFrame(root, row)), { class: 'link' }),
			},
			numberColumn('Share', row => row[1], ns => share(ns ?? 0, flame.ns)),
			numberColumn('Total', row => row[1]),
			numberColumn('Self', row => row[2]),
		], { first: 5 }) : '');
		this.draw();
	}

	reset() {
		this.search.value = '';
		this.zoom = this.root;
		this.find();
		this.search.focus();
	}
}

/** @param {Flame} flame */
function flameNotes({ name, cut_samples, left_out, least_ns, functions }) {
	const unlisted = functions.total - functions.rows.length;

	return note(joinKnown([
		cut_samples ? '[cut short] stands for callers that are missing: the stack could not be unwound, or was too deep.' : null,
		left_out ? `Left out of this page: ${count(left_out)} frames under ${duration(least_ns)} each, whose time ` +
			`stays in their callers. A search still counts them${unlisted ? `, but for the ${count(unlisted)} ` +
			'smallest functions' : ''}, and marks the widest frame of up to ${MOST_MARKERS} functions. ` +
			`--view ${name} has them all.` : null,
	], ' '));
}

/** @param {Flame} flame */
function flameGraph(flame) {
	const view = new FlameGraph(flame);
	const node = element('div', { tabindex: -1 },
		element('div', { class: 'controls' }, view.search, button('Reset (Esc)', () => view.reset()), view.status),
		view.matchList, view.graph, view.current, flameNotes(flame));

	node.onkeydown = event => {
		if (event.key !== 'Escape')
			return;
		event.stopPropagation();
		view.reset();
	};
	return node;
}
