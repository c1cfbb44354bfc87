// Building and saving. A model's text only ever enters a document as a text node or an attribute's value.

/** XML has no way to write most control characters. */
const printable = text => String(text).replace(/[\x00-\x09\x0b-\x1f\ufffe\uffff]/g, ' ');

function fill(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) {
        if (typeof value === 'function') element.addEventListener(name, value);
        else element.setAttribute(name, value);
    }
    for (const child of children.flat()) element.append(child instanceof Node ? child : printable(child));
    return element;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
    fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

/** The first row holds the headings. */
function tabulate([headings, ...rows]) {
    const row = (tag, cells) =>
        html(
            'tr',
            {},
            cells.map(cell => html(tag, {}, cell)),
        );
    return html(
        'div',
        {class: 'scroll'},
        html(
            'table',
            {},
            row('th', headings),
            rows.map(cells => row('td', cells)),
        ),
    );
}

function saveFile(name, extension, type, text) {
    const href = URL.createObjectURL(new Blob([text], {type}));
    const stem =
        name
            .replace(/[^\p{L}\p{N}.[\]_-]+/gu, '_')
            .replace(/^[._-]+/, '')
            .slice(0, 100) || 'chart';
    html('a', {href, download: `${stem}.${extension}`}).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
}

function saveSvg(name, picture) {
    saveFile(name, 'svg', 'image/svg+xml', new XMLSerializer().serializeToString(picture));
}

/** As in the result files, what a spreadsheet would run as a formula gets an apostrophe in front. */
function csvCell(value) {
    let text = String(value ?? '');
    if (/^[=+\-@\t\r]/.test(text) && text !== '-inf' && isNaN(Number(text))) text = `'${text}`;
    return /[,;"\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function saveCsv(name, rows) {
    saveFile(name, 'csv', 'text/csv', rows.map(row => row.map(csvCell).join(',') + '\n').join(''));
}
