// Builds elements and saves files. A model's text only ever enters a document as a text node or an attribute's value.

/** @typedef {import('./types.js').Cell} Cell */
/** @typedef {Record<string, string | number | boolean | ((event: any) => unknown)>} Attributes */
/** @typedef {Node | Cell | (Node | Cell)[]} Children */

/**
 * XML has no way to write most control characters.
 * @param {Cell} text
 */
const printable = text => String(text ?? '').replace(/(?!\n)[\p{Cc}\ufffe\uffff]/gu, ' ');

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes A function listens to the event of that name.
 * @param {Children[]} children
 */
export function fill(element, attributes, children = []) {
    for (const [name, value] of Object.entries(attributes)) {
        if (typeof value === 'function') element.addEventListener(name, value);
        else element.setAttribute(name, printable(String(value)));
    }
    for (const child of children.flat()) element.append(child instanceof Node ? child : printable(child));
    return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Children[]} children
 */
export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Children[]} children
 */
export const svg = (tag, attributes = {}, ...children) =>
    fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

/**
 * @template T
 * @param {Iterable<T>} items
 * @param {(item: T) => unknown} keyOf
 * @returns {T[][]} In the order in which the keys first come.
 */
export function groupBy(items, keyOf) {
    const groups = new Map();
    for (const item of items) {
        const key = keyOf(item);
        if (!groups.has(key)) groups.set(key, []);
        groups.get(key).push(item);
    }
    return [...groups.values()];
}

/** @param {Cell[][]} rows The first holds the headings. */
export function tabulate(rows) {
    const lines = rows.map((cells, i) => html('tr', {}, ...cells.map(cell => html(i === 0 ? 'th' : 'td', {}, cell))));
    return html('div', {class: 'scroll'}, html('table', {}, lines));
}

/**
 * The name without what a file system or a shell could take amiss.
 * @param {string} name
 */
export function toFileName(name) {
    const safe = name.replace(/[^\p{L}\p{N}.[\]_-]+/gu, '_').replace(/^[._-]+/, '');
    return safe.slice(-100) || 'chart';
}

/**
 * @param {string} name
 * @param {string} extension
 * @param {string} type
 * @param {string} text
 */
export function saveFile(name, extension, type, text) {
    const href = URL.createObjectURL(new Blob([text], {type}));
    html('a', {href, download: `${toFileName(name)}.${extension}`}).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/**
 * @param {string} name
 * @param {Node} picture
 */
export function saveSvg(name, picture) {
    saveFile(name, 'svg', 'image/svg+xml', new XMLSerializer().serializeToString(picture));
}

/**
 * As in the result files, text that a spreadsheet would run as a formula gets an apostrophe in front.
 * @param {Cell} value
 */
function csvCell(value) {
    let text = String(value ?? '');
    if (/^[=+\-@\t\r]/.test(text) && text !== '-inf' && isNaN(Number(text))) text = `'${text}`;
    return /[,;"\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/**
 * @param {string} name
 * @param {Cell[][]} rows
 */
export function saveCsv(name, rows) {
    saveFile(name, 'csv', 'text/csv', rows.map(row => row.map(csvCell).join(',') + '\n').join(''));
}
