// The sequence chart and the log. Both show the events around the same moment; those that are yet to run are pale.

import {groupBy, html, svg} from '../../report/charts/elements.js';
import {describeEntry, describeMessage, findProcess, formatClock, shortenPath} from './format.js';

/** @typedef {import('./event_store.js').EventStore} EventStore */
/** @typedef {import('./types.js').Actions} Actions */
/** @typedef {import('./types.js').Entry} Entry */

const [labelWidth, columnWidth, leastRowHeight] = [128, 42, 17];

/** @type {(entry: Entry, store: EventStore, selected?: number) => string} */
const classify = ({number}, {now}, selected) =>
    `${number > now ? 'future' : number === now ? 'now' : ''} ${number === selected ? 'selected' : ''}`;

/** @type {(entry: Entry, actions: Actions) => Record<string, () => void>} */
const listenTo = ({number}, actions) => ({
    click: () => actions.selectEvent(number),
    dblclick: () => actions.go({event: number}),
});

/** @type {(entry: Entry) => string} Names the lifeline of its module, or of its process. */
const findLifeline = ({module, handler}) => [module, ...(findProcess(handler) ?? [])].join(' ');

/**
 * A line for each module or process, and a column for each event. A solid arrow is a message, and a dashed one any
 * other cause. A short arrow comes from an event that is out of sight.
 * @param {HTMLElement} holder
 * @param {EventStore} store
 * @param {number | undefined} selected
 * @param {Actions} actions
 */
export function drawSequence(holder, store, selected, actions) {
    const {clientWidth: width, clientHeight: height} = holder;
    const columns = Math.max(2, Math.floor((width - labelWidth - 8) / columnWidth));
    let entries = store.listAround(store.now, columns, 2).slice(-columns);
    if (selected !== undefined && !entries.some(entry => entry.number === selected)) {
        entries = store.listAround(selected, columns, 2).slice(-columns);
    }
    const chosen = selected === undefined ? undefined : store.find(selected);
    const chain = chosen ? store.listCauses(chosen) : [];
    // In a busy network, the events between an event and its causes are only in the way.
    if (chain.length > 1 && !entries.includes(chain[1])) entries = chain.slice(0, columns).reverse();
    const rows = Math.max(1, Math.floor((height - 44) / leastRowHeight));
    const listLines = () => [...new Set(entries.map(findLifeline))];
    while (listLines().length > rows && entries[0].number !== selected) entries = entries.slice(1);
    const lines = listLines().slice(0, rows).sort((a, b) => a.localeCompare(b, 'en', {numeric: true}));
    entries = entries.filter(entry => lines.includes(findLifeline(entry)));

    const rowHeight = Math.min(56, (height - 44) / lines.length);
    /** @param {Entry} entry */
    const yOf = entry => 22 + (lines.indexOf(findLifeline(entry)) + 0.5) * rowHeight;
    /** @param {Entry} entry */
    const xOf = entry => labelWidth + (entries.indexOf(entry) + 0.5) * columnWidth;

    const lifelines = groupBy(entries, findLifeline).map(([entry]) => {
        const [line, y] = [findLifeline(entry), yOf(entry)];
        const name = entry.module.includes('.') ? shortenPath(line) : findProcess(entry.handler)?.join(' ') ?? line;
        return svg('g', {class: 'lifeline', click: () => actions.selectModule(entry.module)}, svg('title', {}, line),
            svg('line', {x1: labelWidth, x2: width - 6, y1: y, y2: y}),
            svg('text', {x: labelWidth - 6, y: y + 4}, name.length > 18 ? `…${name.slice(-17)}` : name));
    });
    const arrows = entries.flatMap(entry => {
        const cause = store.findCause(entry);
        if (typeof cause !== 'object') return [];
        const [x2, y2] = [xOf(entry), yOf(entry)];
        const [x1, y1] = entries.includes(cause) ? [xOf(cause), yOf(cause)] : [x2 - 22, y2 - 9];
        const lift = y1 === y2 ? Math.min(rowHeight * 0.9, 8 + (x2 - x1) / 6) : 0;
        const kind = cause.sends.some(send => send.call === entry.origin) ? 'message' : 'other';
        return svg('path', {
            class: `arrow ${kind} ${chain.includes(entry) ? 'chain' : ''} ${entry.number > store.now ? 'future' : ''}`,
            d: `M${x1} ${y1}Q${(x1 + x2) / 2} ${(y1 + y2) / 2 - lift} ${x2} ${y2}`,
            'marker-end': 'url(#head)',
        });
    });
    let lastLabel = {x: -Infinity, time: ''};
    const events = entries.map(entry => {
        const x = xOf(entry);
        const time = formatClock(entry.time, 5);
        const hasTime = time !== lastLabel.time && x - lastLabel.x > Math.max(60, 6.5 * time.length);
        if (hasTime) lastLabel = {x, time};
        return svg('g', {class: `event ${classify(entry, store, selected)}`, ...listenTo(entry, actions)},
            svg('title', {}, `#${entry.number} ${shortenPath(entry.module)} ${describeEntry(entry)}`),
            svg('rect', {x: x - columnWidth / 2, y: 2, width: columnWidth, height: height - 22, rx: 6}),
            svg('text', {x, y: 15}, entry.number < 1e4 ? `#${entry.number}` : `…${String(entry.number).slice(-4)}`),
            svg('circle', {cx: x, cy: yOf(entry), r: 4.5}),
            hasTime ? svg('text', {x, y: height - 6}, time) : '');
    });
    const head = {id: 'head', viewBox: '0 0 10 10', refX: 16, refY: 5, markerWidth: 8, markerHeight: 8};
    const marker = svg('marker', {...head, orient: 'auto', markerUnits: 'userSpaceOnUse'},
        svg('path', {d: 'M0 0L10 5L0 10z'}));
    holder.replaceChildren(svg('svg', {width, height}, marker, lifelines, events, arrows));
}

/**
 * @param {HTMLElement} holder
 * @param {EventStore} store
 * @param {number | undefined} selected
 * @param {Actions} actions
 * @param {{length: number, showsGaps: boolean}} options
 */
export function drawLog(holder, store, selected, actions, {length, showsGaps}) {
    const entries = store.listAround(store.now, length, 3);
    const lines = entries.flatMap((entry, i) => {
        const skipped = i > 0 && showsGaps ? entry.number - entries[i - 1].number - 1 : 0;
        // A process of the network itself needs no module to name it.
        const isOwn = !entry.module.includes('.') && findProcess(entry.handler);
        const module = isOwn ? [] : [html('b', {}, shortenPath(entry.module)), ' '];
        const details = [
            ...entry.sends.slice(0, 5).map(send =>
                html('div', {class: 'send'}, `sends ${describeMessage(send.message)} to ${shortenPath(send.to)}`)),
            ...entry.lines.slice(0, 20).map(line => html('div', {class: `line ${line.level}`}, line.text)),
        ];
        return [
            ...(skipped > 0 ? [html('div', {class: 'gap'}, `${skipped} events are not listed`)] : []),
            html('div', {class: `entry ${classify(entry, store, selected)}`, ...listenTo(entry, actions)},
                html('span', {}, `#${entry.number}`),
                html('span', {}, formatClock(entry.time, 6)),
                html('div', {}, html('div', {class: 'what'}, module, describeEntry(entry)), details)),
        ];
    });
    holder.replaceChildren(...lines);
    const widestTime = Math.max(...entries.map(entry => formatClock(entry.time, 6).length));
    holder.style.setProperty('--columns', `${String(entries.at(-1)?.number).length + 1}ch ${widestTime}ch`);
    // The reader's place in the list is kept until the run moves.
    if (holder.dataset.now !== `${store.now} ${entries.length}`) {
        holder.scrollTop = holder.scrollHeight;
        const top = holder.querySelector('.now')?.getBoundingClientRect().top ?? Infinity;
        holder.scrollTop -= Math.max(0, holder.getBoundingClientRect().top - top);
    }
    holder.dataset.now = `${store.now} ${entries.length}`;
}
