// Draws one series. Each look has its own dashes and marker as well as a colour, so that grey prints stay readable.

import {isPlottable} from './axes.js';
import {svg} from './elements.js';

/** @typedef {import('./types.js').Pixel} Pixel */
/** @typedef {import('./types.js').Plot} Plot */
/** @typedef {import('./types.js').Point} Point */
/** @typedef {import('./types.js').Series} Series */

// The first six are Okabe and Ito's, which stay apart for colour-blind readers.
const palette = ['#1a85c7', '#e69f00', '#009e73', '#d55e00', '#cc79a7', '#56b4e9', '#7a5bd0', '#8c6d31'];
const dashes = ['none', '7 4', '1.5 4', '9 4 1.5 4', '13 4', '4 4', '9 4 1.5 4 1.5 4', '4 8'];
/** A circle, a square, a triangle, a diamond, an inverted triangle, a plus, a bow tie and an hourglass. */
const markers = [
    'm-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0z',
    'm-2.8-2.8h5.6v5.6h-5.6z',
    'm0-4l3.6 6.4h-7.2z',
    'm0-4l3.6 4l-3.6 4l-3.6-4z',
    'm0 4l3.6-6.4h-7.2z',
    'm-.7-4h1.4v3.3h3.3v1.4h-3.3v3.3h-1.4v-3.3h-3.3v-1.4h3.3z',
    'm-3.5-3l7 6v-6l-7 6z',
    'm-3-3.5h6l-6 7h6z',
];
/** A line of more points than this is drawn thin and solid, because dashes would blur it. */
const mostSparsePoints = 200;
const pixelsBetweenMarkers = 110;

/**
 * Beyond the palette, the colours go round the hues, so that none comes twice.
 * @param {number} look
 */
export const colourAt = look =>
    palette[look] ?? `hsl(${((look * 137.508) % 360).toFixed(1)}, 60%, ${38 + (look % 3) * 8}%)`;

/** @type {(d: string, attributes?: Record<string, string | number>) => SVGPathElement[]} */
const path = (d, attributes = {}) => (d ? [svg('path', {d, ...attributes})] : []);
/** @param {Series} series */
const markerOf = series => markers[series.look % markers.length];
/** @param {Series} series */
const isDense = series => series.points.length > mostSparsePoints;
/** @type {(plot: Plot, series: Series) => string} */
const dashesOf = (plot, series) =>
    plot.mark === 'line' && isDense(series) ? 'none' : dashes[series.look % dashes.length];
/** @type {(plot: Plot, series: Series) => boolean} */
const hasLine = (plot, series) =>
    plot.mark === 'dots' ? Boolean(series.isJoined) : plot.mark !== 'estimates' || !plot.x.categories;
/** @param {Series} series */
const spanStyleOf = series => ({
    fill: colourAt(series.look),
    'fill-opacity': [0.85, 0.25, 0.55, 0.05][series.look % 4],
    'stroke-width': 0.6,
});

/** @type {(centre: [number, number], r: number) => SVGElement} */
const drawRing = ([cx, cy], r) => svg('circle', {cx, cy, r, fill: 'none', stroke: 'currentColor', 'stroke-width': 1.6});

/** @param {Point | null} point */
export const hasBar = point => isPlottable(point?.low) && isPlottable(point?.high) && point?.low !== point?.high;

/**
 * The bands of several lines would merge into one block, so only a lone line has its band drawn.
 * @param {Plot} plot
 */
export const showsExtent = plot => plot.mark !== 'line' || plot.series.length === 1;

/**
 * A sample of the series for a legend, 26 pixels wide and centred on the origin.
 * @param {Plot} plot
 * @param {Series} series
 */
export function drawSample(plot, series) {
    if (series.isRinged) return drawRing([0, 0], 5.5);
    const colour = colourAt(series.look);
    if (plot.mark === 'spans') return svg('g', {stroke: colour}, path('M-9-5h18v10h-18z', spanStyleOf(series)));
    const line = hasLine(plot, series) ? 'M-13 0h26' : '';
    const isHollow = series.points.every(point => !point || point.isHollow);
    return svg(
        'g',
        {stroke: colour},
        path(line, {'stroke-width': 1.6, 'stroke-dasharray': dashesOf(plot, series)}),
        path(`M0 0${markerOf(series)}`, {fill: isHollow ? 'none' : colour}),
    );
}

/**
 * A few points along a line, at other places for each series, whose markers tell it from the other lines.
 * @param {Point[]} points
 * @param {number} share Of the distance between markers, by which the first one is put off.
 * @param {Pixel} pixel
 */
function chooseMarkedPoints(points, share, pixel) {
    let next = points.length > 0 ? Math.max(0, pixel(points[0])[0]) + share * pixelsBetweenMarkers : 0;
    return points.filter(point => {
        const [x] = pixel(point);
        if (x < next) return false;
        next += Math.ceil((x - next + 1) / pixelsBetweenMarkers) * pixelsBetweenMarkers;
        return true;
    });
}

/**
 * @param {Plot} plot
 * @param {Series} series
 * @param {Point[][]} runs Its visible points, parted at the gaps.
 * @param {Pixel} pixel
 */
export function drawSeries(plot, series, runs, pixel) {
    if (series.isRinged) return svg('g', {class: 'rings'}, runs.flat().map(point => drawRing(pixel(point), 8)));
    /** @type {(x: number, y?: number) => string} */
    const at = (x, y = 0) => pixel({x, y}).map(each => each.toFixed(1)).join(' ');
    /** @type {(run: Point[], part?: 'y' | 'low' | 'high') => string} */
    const trace = (run, part = 'y') => run.map(point => at(point.x, point[part] ?? point.y)).join('L');
    const colour = colourAt(series.look);
    const area = {fill: colour, 'fill-opacity': 0.15, stroke: 'none'};
    const points = runs.flat();
    const lines = runs.map(run => `M${trace(run)}h0`).join('');
    const group = svg('g', {
        class: 'series',
        fill: 'none',
        stroke: colour,
        'stroke-width': isDense(series) ? 1 : 1.6,
        'stroke-linecap': 'round',
        'stroke-linejoin': 'round',
    });

    if (plot.mark === 'spans') {
        const boxes = points.map(({x, y, until = x}) => {
            return `M${at(x, y - 0.35)}L${at(until, y - 0.35)}L${at(until, y + 0.35)}L${at(x, y + 0.35)}z`;
        });
        group.append(...path(boxes.join(''), spanStyleOf(series)));
        return group;
    }
    if (plot.mark === 'bins' && plot.series.length === 1) group.append(...path(lines, area));
    if (plot.mark === 'line' && showsExtent(plot)) {
        const banded = runs.filter(run => run.some(hasBar));
        const bands = banded.map(run => `M${trace(run, 'high')}L${trace([...run].reverse(), 'low')}z`);
        group.append(...path(bands.join(''), {class: 'band', ...area}));
    }
    if (hasLine(plot, series)) {
        const pattern = plot.series.length > 1 ? dashesOf(plot, series) : 'none';
        group.append(...path(lines, {class: 'line', 'stroke-dasharray': pattern}));
    }

    const isPointwise = plot.mark === 'estimates' || plot.mark === 'dots';
    if (isPointwise) {
        const cap = plot.mark === 'estimates' ? 'm-3 0h6m-3 0' : '';
        const upright = points.filter(hasBar).map(({x, low, high}) => `M${at(x, low)}${cap}L${at(x, high)}${cap}`);
        const level = points.map(({y, left, right}) => {
            return isPlottable(left) && isPlottable(right) ? `M${at(left, y)}L${at(right, y)}` : '';
        });
        const opacity = points.length > 40 ? 0.35 : 1;
        group.append(...path([...upright, ...level].join(''), {'stroke-width': 1, 'stroke-opacity': opacity}));
    }
    const share = (plot.series.indexOf(series) + 0.5) / plot.series.length;
    const few = plot.series.length > 1 ? chooseMarkedPoints(points, share, pixel) : [];
    const marked = isPointwise || series.hasDots ? points : few;
    for (const isHollow of [false, true]) {
        const chosen = marked.filter(point => Boolean(point.isHollow) === isHollow);
        const d = chosen.map(point => `M${at(point.x, point.y)}${markerOf(series)}`).join('');
        group.append(...path(d, {fill: isHollow ? 'none' : colour, 'stroke-width': 1}));
    }
    return group;
}
