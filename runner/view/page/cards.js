// Paints the cards of modules, queues and processes, and tells where each process stands in them.

import {formatNumber} from '../../report/charts/axes.js';
import {describeWait, formatCount, shortenType} from './format.js';

/** @typedef {import('./diagram.js').Card} Card */
/** @typedef {import('./diagram.js').Place} Place */
/** @typedef {import('./types.js').Process} Process */
/** @typedef {import('./types.js').Queue} Queue */
/** @typedef {{process: Process, card: Card, x: number, y: number, radius: number, isWaiting?: boolean}} Seat */

/** More servers or items than this are drawn as a bar. */
const mostSlots = 24;

export class Pen {
    /** @type {Record<string, string>} */
    colours = {};
    /** @type {Seat[]} Where the cards that have been painted want their processes. */
    seats = [];

    /** @param {CanvasRenderingContext2D} context */
    constructor(context) {
        this.context = context;
    }

    /** Takes the colours of the light or dark style. */
    readStyle() {
        const style = getComputedStyle(document.body);
        for (const name of ['page', 'card', 'ink', 'soft', 'rule', 'accent', 'tint', 'wire', 'bad', 'now']) {
            this.colours[name] = style.getPropertyValue(`--${name}`);
        }
    }

    /**
     * Cuts the text off at that width.
     * @param {string} text
     * @param {number} x
     * @param {number} y
     * @param {{size?: number, colour?: string, isBold?: boolean, align?: CanvasTextAlign, width?: number}} style
     */
    write(text, x, y, {size = 12, colour = this.colours.soft, isBold = false, align = 'left', width = Infinity} = {}) {
        const context = this.context;
        context.font = `${isBold ? 600 : 400} ${size}px system-ui, "Liberation Sans", sans-serif`;
        [context.fillStyle, context.textAlign, context.textBaseline] = [colour, align, 'middle'];
        const excess = context.measureText(text).width / width;
        context.fillText(excess > 1 ? `${text.slice(0, Math.floor(text.length / excess) - 1)}…` : text, x, y);
    }

    /** @type {(text: string, x: number, y: number, zoom: number) => void} Readable on any ground, at any zoom. */
    writeTag(text, x, y, zoom) {
        this.write('', x, y, {size: 11 / zoom});
        const width = Math.min(this.context.measureText(text).width, 260 / zoom);
        const box = [x - width / 2 - 6 / zoom, y - 9 / zoom, width + 12 / zoom, 18 / zoom];
        this.box(box, 9 / zoom, this.colours.ink);
        this.write(text, x, y, {size: 11 / zoom, colour: this.colours.card, align: 'center', width: 260 / zoom});
    }

    /**
     * @param {number[]} box
     * @param {number} radius
     */
    box([x, y, width, height], radius, fill = '', stroke = '', lineWidth = 1) {
        const context = this.context;
        context.beginPath();
        const [right, bottom, round] = [x + width, y + height, Math.max(0, Math.min(radius, width / 2, height / 2))];
        context.moveTo(x + round, y);
        context.arcTo(right, y, right, bottom, round);
        context.arcTo(right, bottom, x, bottom, round);
        context.arcTo(x, bottom, x, y, round);
        context.arcTo(x, y, right, y, round);
        this.finish(fill, stroke, lineWidth);
    }

    /**
     * @param {number} x
     * @param {number} y
     * @param {number} radius
     */
    circle(x, y, radius, fill = '', stroke = '', lineWidth = 1) {
        this.context.beginPath();
        this.context.arc(x, y, radius, 0, 2 * Math.PI);
        this.finish(fill, stroke, lineWidth);
    }

    /** @type {(from: Place, to: Place, colour: string, width: number) => void} */
    line(from, to, colour, width) {
        this.context.beginPath();
        this.context.moveTo(from.x, from.y);
        this.context.lineTo(to.x, to.y);
        this.finish('', colour, width);
    }

    /** Fills and strokes the current path, each unless its colour is empty. */
    finish(fill = '', stroke = '', lineWidth = 1) {
        const context = this.context;
        if (fill) {
            context.fillStyle = fill;
            context.fill();
        }
        if (stroke) {
            [context.strokeStyle, context.lineWidth] = [stroke, lineWidth];
            context.stroke();
        }
    }
}

/** @param {Queue} queue */
function summariseQueue({kind, level, capacity, length}) {
    const held = `${formatNumber(level, 4)}${capacity === null ? '' : ` of ${formatNumber(capacity, 4)}`}`;
    const word = kind === 'resource' ? 'busy' : kind === 'store' ? 'stored' : 'filled';
    return length > 0 ? `${formatCount(length)} waiting, ${held} ${word}` : `${held} ${word}`;
}

/**
 * A row with the line at the left, and the servers or the stock at the right.
 * @param {Pen} pen
 * @param {Card} card
 * @param {Queue} queue
 * @param {number} y Of its middle.
 * @param {number} radius Of a process.
 * @param {number} height What the servers may take, if they need several rows.
 */
function paintQueue(pen, card, queue, y, radius, height) {
    const {page, wire, accent} = pen.colours;
    const [left, right, pitch] = [card.x - card.width / 2 + 12, card.x + card.width / 2 - 12, 2 * radius + 3];
    const units = Math.max(queue.capacity ?? 4, queue.level, 1);
    const isBar = queue.kind === 'tank' || (units > mostSlots && queue.capacity !== null);
    const slots = isBar ? 4 : Math.min(Math.ceil(units), mostSlots);
    const rows = slots <= 4 ? 1 : slots <= 12 ? 2 : 3;
    const [columns, slotPitch] = [Math.ceil(slots / rows), Math.min(pitch, height / rows)];
    const divide = right - columns * slotPitch - 6;
    pen.box([left, y - radius - 3, divide - left - 5, 2 * radius + 6], radius + 3, page);
    const room = Math.floor((divide - left - 8) / pitch);
    const shown = queue.length > room ? room - 1 : room;
    queue.waiting.forEach((process, i) => {
        const x = divide - 7 - (Math.min(i, shown) + 0.5) * pitch;
        pen.seats.push({process, card, x, y, radius: i < shown ? radius : 0, isWaiting: true});
    });
    if (queue.length > room) pen.write(`+${queue.length - shown}`, left + 4, y, {size: 10});

    if (isBar) {
        const bar = [divide + 3, y - radius, right - divide - 3, 2 * radius];
        pen.box(bar, 4, page, wire);
        pen.box([bar[0], bar[1], (bar[2] * queue.level) / (queue.capacity || units), bar[3]], 4, accent);
        for (const process of queue.served) pen.seats.push({process, card, x: divide + pitch, y, radius: 0});
        return;
    }
    const size = slotPitch / 2 - 1.5;
    /** @param {number} slot */
    const placeOf = slot => ({
        x: divide + 6 + ((slot % columns) + 0.5) * slotPitch,
        y: y + (Math.floor(slot / columns) - (rows - 1) / 2) * slotPitch,
    });
    for (let slot = 0; slot < slots; ++slot) {
        const [at, fill] = [placeOf(slot), slot < queue.level ? accent : undefined];
        if (queue.kind === 'store') pen.box([at.x - size, at.y - size, 2 * size, 2 * size], size / 3, fill, wire);
        else pen.circle(at.x, at.y, size, fill, wire);
    }
    queue.served.forEach((process, i) => {
        pen.seats.push({process, card, ...placeOf(Math.min(i, slots - 1)), radius: i < slots ? size : 0});
    });
}

/** @type {(card: Card) => number[]} */
const boxOf = card => [card.x - card.width / 2, card.y - card.height / 2, card.width, card.height];

/**
 * @param {Pen} pen
 * @param {Card} card
 * @param {import('./types.js').GraphNode} node
 * @param {import('./types.js').Look} look
 * @param {{isSelected: boolean, isActive: boolean, zoom: number, hasRoom: boolean}} state
 */
export function paintModule(pen, card, node, look, {isSelected, isActive, zoom, hasRoom}) {
    const {ink, accent, wire, now} = pen.colours;
    const colour = look.color && CSS.supports('color', look.color) ? look.color : undefined;
    if (card.isDot) {
        const radius = Math.max(colour ? 2 : 1.3, Math.min(7 * zoom, 8), card.isRare ? 5.5 : 0) / zoom;
        if (isActive || isSelected) pen.circle(card.x, card.y, radius + 4 / zoom, '', isActive ? now : ink, 2 / zoom);
        pen.circle(card.x, card.y, radius, colour ?? (card.isRare ? accent : pen.colours.soft));
        if (!hasRoom && !isSelected && !card.isRare) return;
        const text = look.label ? `${node.name}: ${look.label}` : node.name;
        const emphasis = card.isRare ? {colour: ink, isBold: true} : {};
        const style = /** @type {const} */ ({size: 11 / zoom, align: 'center', width: 130 / zoom, ...emphasis});
        pen.write(text, card.x, card.y + radius + 10 / zoom, style);
        return;
    }
    const [left, top, width, height] = boxOf(card);
    if (node.count > 1) pen.box([left + 5, top + 5, width, height], 10, pen.colours.card, wire);
    if (isActive) pen.box([left - 4, top - 4, width + 8, height + 8], 13, '', now, 3);
    pen.box(boxOf(card), 10, isSelected ? pen.colours.tint : pen.colours.card, isSelected ? accent : wire, 1.2);
    if (colour) pen.box([left + 3, top + 8, 4, Math.min(height, 58) - 16], 2, colour);
    if (zoom < 0.2) return;
    if (height < 50) {
        const style = /** @type {const} */ ({align: 'center', width: width - 12});
        pen.write(node.name, card.x, card.y - (look.label ? 8 : 0), {...style, size: 17, colour: ink});
        pen.write(look.label ?? '', card.x, card.y + 13, {...style, size: 13});
        return;
    }
    const name = {size: 15, colour: ink, isBold: true, width: width - 44};
    pen.write(node.name, left + 13, top + 20, name);
    if (node.opens && card.index > 0) pen.write('⤢', left + width - 20, top + 19, {size: 14});
    const type = shortenType(node.type);
    const caption = node.count > 1 ? `${formatCount(node.count)} × ${type}` : look.label || type;
    pen.write(caption === node.name ? '' : caption, left + 13, top + 40, {width: width - 24});
    if (card.index === 0) return;
    look.queues?.slice(0, node.queues).forEach((queue, i) => {
        const y = top + 60 + 46 * i;
        pen.write(queue.name, left + 13, y, {size: 11, colour: ink, width: 62});
        pen.write(summariseQueue(queue), left + width - 12, y, {size: 10.5, align: 'right', width: width - 86});
        paintQueue(pen, card, queue, y + 22, 9, 28);
    });
}

/** @type {(pen: Pen, card: Card, queue: Queue) => void} */
export function paintOwnQueue(pen, card, queue) {
    const [left, top, width] = boxOf(card);
    pen.box(boxOf(card), 10, pen.colours.card, pen.colours.wire, 1.2);
    pen.write(queue.name, left + 13, top + 20, {size: 15, colour: pen.colours.ink, isBold: true, width: width - 24});
    pen.write(summariseQueue(queue), left + 13, top + 40);
    paintQueue(pen, card, queue, top + 75, 12, 46);
}

/** @type {(pen: Pen, card: Card, processes: Process[]) => void} Those that stand at no queue in sight. */
export function paintProcesses(pen, card, processes) {
    const [left, top, width] = boxOf(card);
    pen.box(boxOf(card), 10, pen.colours.card, pen.colours.rule, 1.2);
    pen.write('processes', left + 13, top + 20, {size: 15, colour: pen.colours.ink, isBold: true});
    if (processes.length > 5) pen.write('and more', left + width - 12, top + 20, {size: 11, align: 'right'});
    processes.forEach((process, i) => {
        const y = top + 46 + 22 * Math.min(i, 4);
        pen.seats.push({process, card, x: left + 23, y, radius: i < 5 ? 9 : 0});
        if (i >= 5) return;
        pen.write(process.name, left + 39, y, {colour: pen.colours.ink, width: 80});
        const wait = describeWait(process.wait).replace(/^waits /, '');
        pen.write(wait, left + width - 12, y, {size: 11, align: 'right', width: width - 132});
    });
}
