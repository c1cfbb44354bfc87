// Paints a plot as SVG that needs no style sheet: for the page, for saving and for printing.

import {isPlottable, makeScale, rangeOf, roomAlong, roomUp, widthOfText} from './axes.js';
import {formatMoment} from './dates.js';
import {svg} from './elements.js';
import {drawSample, drawSeries, showsExtent} from './marks.js';

/** @typedef {import('./types.js').Axis} Axis */
/** @typedef {import('./types.js').Interval} Interval */
/** @typedef {import('./types.js').Pixel} Pixel */
/** @typedef {import('./types.js').Plot} Plot */
/** @typedef {import('./types.js').Point} Point */
/** @typedef {import('./types.js').Tick} Tick */
/** @typedef {ReturnType<typeof paint>} Painting */

/**
 * The stretches of points without a gap. A line keeps one point beyond each end of the window, to reach the edge.
 * @param {Plot} plot
 * @param {(Point | null)[]} points
 * @param {Interval} window
 */
function findVisibleRuns(plot, points, [low, high]) {
    /** @type {Point[][]} */
    const runs = [[]];
    const isOrdered = plot.mark !== 'dots' && plot.mark !== 'spans';
    for (const [i, point] of points.entries()) {
        if (!point || !isPlottable(point.y)) {
            runs.push([]);
            continue;
        }
        const from = isOrdered ? (points[i - 1] ?? point).x : point.x;
        const until = isOrdered ? (points[i + 1] ?? point).x : point.until ?? point.x;
        if (until >= low && from <= high) runs[runs.length - 1].push(point);
    }
    return runs.filter(run => run.length > 0);
}

/**
 * Breaks at blanks, and within a word that is too long for a line.
 * @param {string} text
 * @param {number} width
 */
function wrapText(text, width) {
    const lines = [];
    let line = '';
    for (const word of text.split(/(?<= )/)) {
        for (const piece of widthOfText(word) > width ? word : [word]) {
            if (line && widthOfText(line + piece.trimEnd()) > width) {
                lines.push(line.trimEnd());
                line = '';
            }
            line += piece;
        }
    }
    return [...lines, line];
}

/**
 * Cuts the start off, because the end of a path or of a setting tells most.
 * @param {string} text
 * @param {number} width
 */
function shortenText(text, width) {
    const characters = [...text];
    if (widthOfText(text) <= width) return text;
    while (characters.length > 1 && widthOfText(`…${characters.join('')}`) > width) characters.shift();
    return `…${characters.join('')}`;
}

/**
 * The labels of the x axis are level if they fit, slanted if they are short, and else numbered with a key.
 * @param {Axis} axis
 * @param {Tick[]} ticks
 * @param {number} pixels
 */
function arrangeLabels(axis, ticks, pixels) {
    const widest = Math.max(0, ...ticks.map(tick => widthOfText(tick.label)));
    if (!axis.categories || widest + 6 <= pixels / ticks.length) return {ticks, slantHeight: 0, key: []};
    if (widest <= 90) return {ticks, slantHeight: widest * 0.8, key: []};
    return {
        ticks: ticks.map(({v}) => ({v, label: String(v + 1)})),
        slantHeight: 0,
        key: ticks.map(({v, label}) => `${v + 1}: ${label}`),
    };
}

/** @param {Axis} axis */
const titleOf = axis => axis.title + (axis.isLog ? ', logarithmic scale' : '');
/** @type {(axis: Axis, zoom?: Interval) => Axis} */
const zoomed = (axis, zoom) => (zoom ? {...axis, margin: 0, startsAtZero: false} : axis);
/** A browser draws a path badly if it reaches very far outside the picture. */
const confine = (/** @type {number} */ pixel) => Math.max(-1e5, Math.min(pixel, 1e5));

let clipCount = 0;

/**
 * @param {Plot} plot
 * @param {number} width
 * @param {object} options
 * @param {import('./types.js').Zoom} [options.zoom]
 * @param {{heading: string, notes: string[]}} [options.alone] Makes a picture that needs no page around it.
 */
export function paint(plot, width, {zoom = {}, alone} = {}) {
    const places = plot.series.flatMap(each => each.points.flatMap(p => (p ? [p.x, p.until, p.left, p.right] : [])));
    const xRange = zoom.x ?? rangeOf([...places, ...(plot.x.ticks ?? []).map(tick => tick.v)]) ?? [0, 1];
    const runs = plot.series.map(series => findVisibleRuns(plot, series.points, xRange));
    const heights = runs.flat(2).flatMap(point => (showsExtent(plot) ? [point.y, point.low, point.high] : point.y));
    const yRange = zoom.y ?? rangeOf(heights.filter(value => !plot.y.isLog || Number(value) > 0)) ?? [0, 1];

    /** @type {SVGElement[]} */
    const parts = [];
    let bottom = 0;
    /** @type {(text: string, x: number, attributes?: Record<string, string>) => void} */
    const write = (text, x, attributes = {}) => {
        for (const line of wrapText(text, width - 12 - (attributes['text-anchor'] ? 0 : x))) {
            parts.push(svg('text', {x, y: (bottom += 16), ...attributes}, line));
        }
    };
    const inset = alone ? 8 : 0;
    const height = plot.height ?? (alone ? 300 : 165);
    const isTitleUpright = Boolean(alone) && widthOfText(titleOf(plot.y)) <= height;
    if (alone) write(alone.heading, inset);
    if (!isTitleUpright) write(titleOf(plot.y), inset);

    const top = bottom + 10;
    const y = makeScale(zoomed(plot.y, zoom.y), yRange, height, roomUp);
    const yTicks = y.ticks.map(({v, label}) => ({v, label: shortenText(label, width * 0.45)}));
    const labelWidth = Math.max(plot.x.categories ? 36 : 16, ...yTicks.map(tick => widthOfText(tick.label)));
    const left = inset + (isTitleUpright ? 20 : 0) + labelWidth + 8;
    const length = Math.max(1, width - left - 20);
    const x = makeScale(zoomed(plot.x, zoom.x), xRange, length, roomAlong);
    /** Categories run from the top down, and numbers from the bottom up. */
    const flip = (/** @type {number} */ pixel) => (plot.y.categories ? pixel : height - pixel);
    /** @type {Pixel} */
    const pixel = point => [confine(left + x.place(point.x)), confine(top + flip(y.place(point.y)))];

    /** @param {string} d */
    const grid = d => svg('path', {d, class: 'grid', stroke: '#8a8f98', 'stroke-opacity': 0.25});
    if (isTitleUpright) {
        const transform = `translate(${inset + 10} ${top + height / 2}) rotate(-90)`;
        parts.push(svg('text', {transform, 'text-anchor': 'middle'}, titleOf(plot.y)));
    }
    for (const {v, label} of yTicks) {
        const at = top + flip(y.place(v));
        parts.push(grid(`M${left} ${at}h${length}`));
        parts.push(svg('text', {class: 'y', x: left - 6, y: at + 4, 'text-anchor': 'end'}, label));
    }
    const labels = arrangeLabels(plot.x, x.ticks, length);
    for (const {v, label} of labels.ticks) {
        const at = left + x.place(v);
        const slant = labels.slantHeight ? ' translate(4 -4) rotate(-55)' : '';
        const transform = `translate(${Math.min(at, width - widthOfText(label) / 2)} ${top + height + 18})${slant}`;
        parts.push(grid(`M${at} ${top}v${height + 4}`));
        parts.push(svg('text', {class: 'x', transform, 'text-anchor': slant ? 'end' : 'middle'}, label));
    }

    // Estimates stand side by side, so that no interval hides another.
    const columns = plot.mark === 'estimates' ? (plot.x.categories ?? plot.x.ticks)?.length : 0;
    const curves = plot.series.filter(series => !series.isRinged);
    const room = plot.x.categories ? 1 : 0.4;
    const pitch = columns ? Math.min(8 * room, (room * length) / columns / (curves.length + 1)) : 0;
    const drawn = plot.series.map((series, i) => {
        const column = curves.findIndex(each => (series.isRinged ? each.look === series.look : each === series));
        const shift = column < 0 ? 0 : (column - (curves.length - 1) / 2) * pitch;
        return drawSeries(plot, series, runs[i], point => {
            const [along, down] = pixel(point);
            return [along + shift, down];
        });
    });
    const id = `clip${++clipCount}`;
    parts.push(svg('clipPath', {id}, svg('rect', {x: left - 1, y: top - 4, width: length + 2, height: height + 8})));
    parts.push(svg('g', {'clip-path': `url(#${id})`}, drawn));

    bottom = top + height + 20 + labels.slantHeight;
    // The ticks of a date axis may show only times of day.
    const start = plot.x.date === undefined || plot.x.isWeekly ? '' : `, from ${formatMoment(plot.x.date + xRange[0])}`;
    write(titleOf(plot.x) + start, width / 2, {'text-anchor': 'middle'});
    for (const line of labels.key) write(line, inset);
    if (alone) {
        for (const series of plot.series.filter(each => each.label)) {
            parts.push(svg('g', {transform: `translate(${inset + 13} ${bottom + 12})`}, drawSample(plot, series)));
            write(series.label, inset + 34);
        }
        if (alone.notes.length > 0) write(alone.notes.join(' '), inset, {fill: '#444'});
    }
    bottom += 6 + inset;

    const picture = svg('svg', {
        role: 'img',
        'aria-label': `${titleOf(plot.y)} against ${titleOf(plot.x)}`,
        width,
        height: bottom,
        viewBox: `0 0 ${width} ${bottom}`,
        'font-family': 'sans-serif',
        'font-size': 12,
        fill: alone ? '#000' : 'currentColor',
    });
    picture.append(...(alone ? [svg('rect', {width, height: bottom, fill: '#fff'})] : []), ...parts);
    /** @type {(along: number, down: number) => {x: number, y: number}} The inverse of `pixel`. */
    const valueAt = (along, down) => ({x: x.valueAt(along - left), y: y.valueAt(flip(down - top))});
    return {picture, pixel, valueAt, area: {left, top, right: left + length, bottom: top + height}};
}
