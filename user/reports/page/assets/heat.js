// SPDX-License-Identifier: GPL-2.0
// @ts-check
/* The heat map, on which the reader chooses a time. */

/** @typedef {{from_ns: number, to_ns: number, low_ns: number, high_ns: number, number: number}} Spot */

const NEAR_PIXELS = 16;
const DRAG_PIXELS = 5;
const SPOT_PIXELS = 4;

/**
 * Adds up the kinds.
 * @param {Cell[]} cells @returns {Spot[]}
 */
function spotsOf(cells) {
	return [...grouped(cells, ([, from_ns, , low_ns]) => `${from_ns} ${low_ns}`).values()].map(same => {
		const [, from_ns, to_ns, low_ns, high_ns] = same[0];

		return { from_ns, to_ns, low_ns, high_ns, number: sum(same, cell => cell[5]) };
	});
}

/**
 * The histograms' cells without the outliers, which would otherwise be smeared over their second.
 * @param {Cell[]} heat @param {Cell[]} outliers @returns {Cell[]}
 */
function withoutOutliers(heat, outliers) {
	const rows = grouped(outliers, ([kind, , , low_ns]) => `${kind} ${low_ns}`);

	return heat.flatMap(([kind, from_ns, to_ns, low_ns, high_ns, number]) => {
		const rest = number - sum(rows.get(`${kind} ${low_ns}`) ?? [],
			cell => cell[1] < to_ns && cell[2] > from_ns ? cell[5] : 0);

		return rest > 0 ? [[kind, from_ns, to_ns, low_ns, high_ns, rest]] : [];
	});
}

/**
 * @param {Spot[]} hot @param {Spot[]} others @param {number} end_ns @param {number} width
 */
function heatPlot(hot, others, end_ns, width) {
	const all = [...hot, ...others];
	const chart = plot('Delays over time', width, 210, timeAxis(end_ns), logAxis(
		Math.max(largest(all, spot => -spot.low_ns)?.low_ns ?? 0, 100),
		largest(all, spot => spot.high_ns)?.high_ns ?? 0, brief));
	const { svg, x, y } = chart;

	/** @param {Spot[]} spots @param {string} tone @param {number} faintest @param {(number: number) => string} what */
	function draw(spots, tone, faintest, what) {
		const most = Math.log1p(largest(spots, spot => spot.number)?.number ?? 1);

		for (const { from_ns, to_ns, low_ns, high_ns, number } of spots)
			svg.append(mark('rect', {
				class: tone,
				x: x(from_ns), width: Math.max(x(to_ns) - x(from_ns), tone === 'hot' ? SPOT_PIXELS : 1),
				y: y(high_ns), height: Math.max(y(low_ns) - y(high_ns), 1),
				'fill-opacity': (faintest + (1 - faintest) * Math.log1p(number) / most).toFixed(2),
			}, `${what(number)} of ${duration(low_ns)} to ${duration(high_ns)}, ` +
				`from ${instant(from_ns)} to ${instant(to_ns)}`));
	}

	draw(others, 'cold', 0.1, number => `About ${counted(number, 'delay')}`);
	draw(hot, 'hot', 0.6, number => counted(number, 'outlier'));
	return chart;
}

/**
 * The times that a key chooses: a column with outliers, or with Shift, all up to it.
 * @param {KeyboardEvent} event @param {Narrowing} narrowing @returns {Choice['time']}
 */
function timeForKey({ key: name, shiftKey }, narrowing) {
	const { choice, outliers: { column_ns } } = narrowing, { time } = choice;
	const starts = narrowing.cells({ ...choice, time: null }).map(([, from_ns]) => from_ns);
	const [longest] = narrowing.listed({ ...choice, time: null });
	let start_ns;

	if (!longest || !['Enter', 'ArrowLeft', 'ArrowRight'].includes(name))
		return null;
	if (!time || name === 'Enter')
		start_ns = longest.at_ns - longest.at_ns % column_ns;
	else if (name === 'ArrowLeft')
		start_ns = starts.filter(ns => ns < time[0]).pop() ?? time[0];
	else
		start_ns = starts.find(ns => ns >= time[1]) ?? time[1] - column_ns;
	return time && shiftKey ? [Math.min(start_ns, time[0]), Math.max(start_ns + column_ns, time[1])] :
		[start_ns, start_ns + column_ns];
}

/**
 * @param {ReturnType<typeof plot>} chart @param {Spot[]} hot @param {number} end_ns
 * @param {Narrowing} narrowing @param {(time: Choice['time']) => void} preview
 */
function followPointer({ svg, x, y }, hot, end_ns, narrowing, preview) {
	const { column_ns } = narrowing.outliers;
	const columnAt = (/** @type {number} */ at) =>
		Math.floor(Math.min(Math.max((at - x(0)) / (x(end_ns) - x(0)), 0) * end_ns, end_ns - 1) / column_ns);
	/** @type {?number} */
	let pressedAt = null;

	/**
	 * A spot can be narrower than a finger, so a click near one counts.
	 * @param {PointerEvent} event @returns {Choice['time']}
	 */
	function timeUnder({ clientX, clientY }) {
		const box = svg.getBoundingClientRect(), across = clientX - box.left, down = clientY - box.top;
		const distance = (/** @type {Spot} */ spot) => Math.hypot(
			x(spot.from_ns) + Math.max(x(spot.to_ns) - x(spot.from_ns), SPOT_PIXELS) / 2 - across,
			(y(spot.low_ns) + y(spot.high_ns)) / 2 - down);
		const from = (pressedAt ?? clientX) - box.left, nearest = largest(hot, spot => -distance(spot));

		if (Math.abs(across - from) < DRAG_PIXELS && nearest && distance(nearest) < NEAR_PIXELS)
			return [nearest.from_ns, nearest.to_ns];
		return [columnAt(Math.min(from, across)) * column_ns, (columnAt(Math.max(from, across)) + 1) * column_ns];
	}

	svg.onpointerdown = event => {
		if (event.button)
			return;
		pressedAt = event.clientX;
		svg.setPointerCapture(event.pointerId);
	};
	svg.onpointermove = event => pressedAt === null || preview(timeUnder(event));
	svg.onpointerup = event => pressedAt === null || narrowing.choose({ time: timeUnder(event) });
	svg.onlostpointercapture = () => {
		pressedAt = null;
		preview(narrowing.choice.time);
	};
}

/** @param {Narrowing} narrowing @param {Cell[]} heat @param {number} end_ns */
function heatMap(narrowing, heat, end_ns) {
	const others = withoutOutliers(heat, narrowing.outliers.cells);
	let outline = (/** @type {Choice['time']} */ time) => void time;
	const map = narrowing.view(['kind'], () => [fitted(width => {
		const { kind } = narrowing.choice, hot = spotsOf(narrowing.cells({ ...EVERYTHING, kind }));
		const chart = heatPlot(hot, spotsOf(others.filter(([of]) => !kind || of === kind)), end_ns, width);
		const { svg, x, top, bottom } = chart;
		const frame = shape('rect', { class: 'chosen', y: top - 4, height: bottom - top + 4 });

		outline = time => void fill(frame, time ?
			{ x: x(time[0]) - 1, width: Math.max(x(time[1]) - x(time[0]), SPOT_PIXELS) + 2 } : { width: 0 }, []);
		outline(narrowing.choice.time);
		followPointer(chart, hot, end_ns, narrowing, outline);
		return fill(svg, {}, [frame]);
	})]);

	narrowing.watch(['time'], () => outline(narrowing.choice.time));
	map.onkeydown = event => {
		const time = event.altKey ? null : timeForKey(event, narrowing);

		if (!time)
			return;
		event.preventDefault();
		narrowing.choose({ time });
	};
	return fill(map, {
		class: 'heat', tabindex: 0, role: 'application',
		'aria-label': 'Heat map. Enter chooses the time of the longest outlier, and the arrows step.',
	}, []);
}
