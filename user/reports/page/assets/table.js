// SPDX-License-Identifier: GPL-2.0
// @ts-check
/* Tables that sort by any column. */

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => string | number | null} value What it sorts by.
 * @property {(row: Row) => Child} [render]
 * @property {boolean} [numeric]
 */
/**
 * @template Row
 * @typedef {{rows: Row[], total: number}} Rows The first rows of `total`.
 */

const ROWS_AT_FIRST = 12;

/**
 * @template Row
 * @param {string} title @param {(row: Row) => ?number} value
 * @param {(value: ?number) => string} format
 * @returns {Column<Row>}
 */
function numberColumn(title, value, format = duration) {
	return { title, value, numeric: true, render: row => format(value(row)) };
}

/**
 * What has no value comes last either way.
 * @template Row
 * @param {Row[]} rows @param {Column<Row>} column @param {boolean} descending
 */
function sortRows(rows, column, descending) {
	rows.sort((first, second) => {
		const a = column.value(first), b = column.value(second);

		if (a === null || b === null)
			return Number(a === null) - Number(b === null);
		return (descending ? -1 : 1) * (typeof a === 'number' ?
			a - Number(b) : a.localeCompare(String(b), 'en', { numeric: true }));
	});
}

/**
 * A row's line, followed by its detail while that is open.
 * @template Row
 * @param {Row} row @param {Column<Row>[]} columns @param {(row: Row) => Child} [detail]
 */
function tableRow(row, columns, detail) {
	const cells = columns.map(({ title, numeric, render, value }) =>
		element('td', { 'data-title': title, class: numeric ? 'number' : 'text' },
			render ? render(row) : String(value(row) ?? '')));
	const line = element('tr', {}, ...cells), lines = [line];

	if (!detail)
		return lines;
	const opener = element('button', { 'aria-expanded': 'false' }, ...cells[0].childNodes);

	cells[0].append(opener);
	line.className = 'opens';
	line.onclick = () => {
		if (lines.length > 1) {
			lines.pop()?.remove();
		} else {
			lines.push(element('tr', { class: 'detail' },
				element('td', { colspan: columns.length }, detail(row))));
			line.after(lines[1]);
		}
		opener.setAttribute('aria-expanded', String(lines.length > 1));
	};
	return lines;
}

/**
 * @template Row
 * @param {Rows<Row>} source @param {Column<Row>[]} columns
 * @param {{detail?: (row: Row) => Child, opened?: boolean, rest?: string, first?: number}} options
 *	What a click on a row opens, whether the first is open already, what to say of rows left
 *	out, and how many to show at first.
 */
function table(source, columns, { detail, opened, rest = '', first = ROWS_AT_FIRST } = {}) {
	const rows = [...source.rows], body = element('tbody', {});
	/** @type {Map<Row, HTMLElement[]>} Rows keep their elements, so those that are open stay so. */
	const drawn = new Map();
	const linesOf = (/** @type {Row} */ row) => {
		const lines = drawn.get(row) ?? tableRow(row, columns, detail);

		drawn.set(row, lines);
		return lines;
	};
	let shown = first;
	const draw = () => {
		const visible = rows.filter((row, index) => index < shown || drawn.get(row)?.[1]);

		body.replaceChildren(...visible.flatMap(linesOf));
		more.hidden = visible.length === rows.length;
		more.textContent = `Show more (${count(rows.length - visible.length)} hidden)`;
	};
	const more = button('', () => {
		shown *= 5;
		draw();
	});
	const heads = columns.map(column => {
		const head = element('th', column.numeric ? { class: 'number' } : {},
			element('button', {}, column.title));

		head.onclick = () => {
			const order = head.getAttribute('aria-sort');
			const descending = order ? order === 'ascending' : Boolean(column.numeric);

			heads.forEach(other => other.removeAttribute('aria-sort'));
			head.setAttribute('aria-sort', descending ? 'descending' : 'ascending');
			sortRows(rows, column, descending);
			draw();
		};
		return head;
	});
	const left = source.total - rows.length;

	draw();
	if (opened && rows.length)
		linesOf(rows[0])[0].click();
	return element('div', {},
		element('div', { class: 'scroll' },
			element('table', {}, element('thead', {}, element('tr', {}, ...heads)), body)),
		element('div', { class: 'controls note' }, more,
			left ? `Left out of this page: ${count(left)} more. ${rest}` : ''));
}

/** @template Row @param {Row[]} rows @returns {Rows<Row>} */
function allRows(rows) {
	return { rows, total: rows.length };
}
