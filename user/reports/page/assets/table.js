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
 * @template Row
 * @param {Row} row @param {Column<Row>[]} columns @param {(row: Row) => Child} [detail]
 */
function tableRow(row, columns, detail) {
	const line = element('tr', {}, ...columns.map(({ numeric, render, value }) =>
		element('td', numeric ? { class: 'number' } : {},
			render ? render(row) : String(value(row) ?? ''))));

	if (detail) {
		const more = element('tr', { class: 'detail' },
			element('td', { colspan: columns.length }, detail(row)));

		fill(line, { class: 'opens', tabindex: 0 }, []);
		line.onclick = () => more.parentNode ? more.remove() : line.after(more);
		line.onkeydown = event => void (event.key === 'Enter' && line.click());
	}
	return line;
}

/**
 * @template Row
 * @param {Rows<Row>} source @param {Column<Row>[]} columns
 * @param {{detail?: (row: Row) => Child, rest?: string, first?: number}} options
 *	What a click on a row opens, what to say of rows left out, and how many to show at first.
 */
function table(source, columns, { detail, rest = '', first = ROWS_AT_FIRST } = {}) {
	const rows = [...source.rows], body = element('tbody', {});
	const more = element('button', {}, `Show all ${count(rows.length)}`);
	let shown = first;
	const draw = () => {
		body.replaceChildren(...rows.slice(0, shown).map(row => tableRow(row, columns, detail)));
		more.hidden = shown >= rows.length;
	};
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

	more.onclick = () => {
		shown = rows.length;
		draw();
	};
	draw();
	return element('div', {},
		element('div', { class: 'scroll' },
			element('table', {}, element('thead', {}, element('tr', {}, ...heads)), body)),
		element('div', { class: 'controls note' }, more,
			left ? `Left out of this page: ${count(left)} more. ${rest}` : ''));
}
