// The grid and the coordinates behind modules that have positions.

import {formatNumber} from '../../report/charts/axes.js';

/** @typedef {import('./diagram.js').Place} Place */

/** In pixels on the screen. */
const leastGridGap = 60;

/**
 * @param {import('./cards.js').Pen} pen
 * @param {[Place, Place]} corners The top left and the bottom right of what is in sight.
 * @param {number} scale Pixels of the diagram for each unit of a position.
 * @param {number} zoom
 */
export function paintGrid(pen, [first, last], scale, zoom) {
    const least = leastGridGap / zoom / scale;
    const decade = 10 ** Math.floor(Math.log10(least));
    const step = decade * ([1, 2, 5].find(factor => factor * decade >= least) ?? 10);
    /** @type {(from: number, to: number) => number[]} */
    const listLines = (from, to) =>
        Array.from({length: Math.ceil((to - from) / scale / step)}, (each, i) =>
            (Math.ceil(from / scale / step) + i) * step);
    const [xs, ys] = [listLines(first.x, last.x), listLines(first.y, last.y)];

    const context = pen.context;
    context.fillStyle = pen.colours.rule;
    for (const x of xs) context.fillRect(x * scale, first.y, 1 / zoom, last.y - first.y);
    for (const y of ys) context.fillRect(first.x, y * scale, last.x - first.x, 1 / zoom);
    const style = {size: 10 / zoom, colour: pen.colours.wire};
    for (const x of xs) pen.write(formatNumber(x), x * scale + 4 / zoom, last.y - 8 / zoom, style);
    // The name of the level stands at the top.
    for (const y of ys.filter(each => each * scale > first.y + 50 / zoom && each * scale < last.y - 16 / zoom)) {
        pen.write(formatNumber(0 - y), first.x + 4 / zoom, y * scale - 7 / zoom, style);
    }
}
