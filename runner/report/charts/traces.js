// Makes the plot of values over simulated time, for a recorded vector or a live one.

import {chooseUnit, formatNumber, formatToStep, isPlottable, withUnit} from './axes.js';
import {formatMoment} from './dates.js';
import {hasBar} from './marks.js';

/** @typedef {import('./types.js').Plot} Plot */
/** @typedef {import('./types.js').Series} Series */

/**
 * [from, until, value] or [from, until, mean, min, max], with times in seconds. A sample has two equal times. A time
 * may be text, which keeps all its digits, and so may a value that JSON cannot hold.
 * @typedef {(number | string | null)[]} Stretch
 */

/**
 * @typedef {object} Trace
 * @property {string} label
 * @property {(Stretch | null)[]} stretches In the order of time. Null is a gap.
 * @property {number} [look] By default, its place among the curves.
 * @property {string} [width] How long the stretches that have a mean are, such as "100 ms".
 */

/** @type {(label: string, text: string) => string} */
export const withLabel = (label, text) => (label ? `${label}: ${text}` : text);

/**
 * An axis of simulated time. It shows dates if there is a start date, unless the times all lie within a minute of it.
 * @param {number[]} times In seconds.
 * @param {number | null} [date] That of t = 0, in seconds since 1970.
 * @returns {{axis: import('./types.js').Axis, factor: number, format: (x: number, step: number) => string}} With the
 * factor from seconds to the axis, and the text for a place on it that is known to within `step`.
 */
export function makeTimeAxis(times, date) {
    if (typeof date === 'number' && times.some(time => time >= 60)) {
        return {axis: {title: 'date', date}, factor: 1, format: (x, step) => formatMoment(date + x, step)};
    }
    const {name, factor} = chooseUnit('s', times);
    const axis = {title: withUnit('simulated time', name)};
    return {axis, factor, format: (x, step) => `${formatToStep(x, step)} ${name}`};
}

/**
 * The stretch that holds at that time. Between samples it is the nearer one, and in a gap there is none.
 * @param {(Stretch | null)[]} stretches
 * @param {number} time
 * @param {boolean} holdsValue
 */
function findStretch(stretches, time, holdsValue) {
    let place = stretches.length - 1;
    while (place >= 0 && !(Number(stretches[place]?.[0] ?? NaN) <= time)) --place;
    const [before, after] = [stretches[place], stretches[place + 1]];
    if (before && time <= Number(before[1])) return before;
    if (before && after) return time - Number(before[1]) <= Number(after[0]) - time ? before : after;
    const isInGap = place >= 0 && place < stretches.length - 1;
    return holdsValue || isInGap ? undefined : before ?? after;
}

/**
 * Says which of the lines are means, and whether a band is drawn.
 * @param {{label: string, width?: string, isBanded: boolean}[]} shown
 */
function describeAveraging(shown) {
    const averaged = shown.filter(each => each.width || each.isBanded);
    if (averaged.length === 0) return [];
    const width = [...new Set(averaged.map(each => each.width || 'stretch of time'))].join(' or ');
    if (shown.length === 1) {
        return [
            `The line is the mean of each ${width}${shown[0].isBanded ? ', and the band reaches its extremes' : ''}.`
        ];
    }
    const which = averaged.length < shown.length ? ` for ${averaged.map(each => each.label).join('; ')}` : '';
    return [
        `The line${which} is the mean of each ${width}. A curve that is shown alone also has a band of its extremes.`
    ];
}

/**
 * @param {object} vector
 * @param {string} vector.quantity What is measured, for the value axis.
 * @param {string} vector.unit
 * @param {import('./axes.js').ShownUnit | null} [vector.chosenUnit] By default, the one in which the values read best.
 * @param {boolean} vector.holdsValue True for a level, which keeps each value until the next.
 * @param {Trace[]} vector.curves
 * @param {number | null} [vector.date] That of t = 0, in seconds since 1970.
 * @returns {Plot}
 */
export function tracePlot({quantity, unit, chosenUnit, holdsValue, curves, date}) {
    const all = curves.flatMap(curve => curve.stretches.flatMap(stretch => (stretch ? [stretch] : [])));
    const time = makeTimeAxis(all.map(stretch => Number(stretch[1])), date);
    const {name, factor} = chosenUnit ?? chooseUnit(unit, all.map(stretch => stretch.at(-1)));
    /** @param {unknown} value */
    const scale = value => (isPlottable(value) ? value * factor : NaN);
    const series = curves.map(({label, look, stretches}, i) => ({
        label,
        look: look ?? i,
        hasDots: !holdsValue && stretches.length <= 100,
        points: stretches.flatMap(stretch => {
            if (!stretch) return [null];
            const [from, until, mean, min = mean, max = mean] = stretch;
            const extent = {y: scale(mean), low: scale(min), high: scale(max)};
            const points = [...new Set([from, until])].map(x => ({x: Number(x) * time.factor, ...extent}));
            return /** @type {Series['points']} */ (points);
        }),
    }));
    /** @param {Series} shown */
    const curveOf = shown => curves[series.findIndex(each => each === shown)];

    /** @type {Plot['read']} */
    const read = (x, shown, y, pixel) => {
        const step = Math.abs(x) > 0 ? Math.abs(x / (pixel({x, y})[0] - pixel({x: 0, y})[0])) : 1;
        /** @param {number} at */
        const formatTime = at => `at ${time.format(at, Number.isFinite(step) && step > 0 ? step : at / 1e4)}`;
        /** @param {Stretch[0]} value */
        const format = value =>
            formatNumber(isPlottable(value) ? value * factor : value, Number.isInteger(value) ? 12 : 4);
        return shown.flatMap(each => {
            const stretch = findStretch(curveOf(each).stretches, x / time.factor, holdsValue);
            if (!stretch) return [];
            const [from, until, mean, min, max] = stretch;
            const band = min === undefined ? '' : ` on average, ${format(min)} to ${format(max)},`;
            const when = formatTime(from === until ? Number(from) * time.factor : x);
            return withLabel(each.label, `${format(mean)}${name && ' '}${name}${band} ${when}`);
        });
    };
    return {
        mark: 'line',
        x: time.axis,
        y: {
            title: withUnit(quantity, name),
            margin: 0.05,
            isWhole: factor === 1 && all.every(stretch => Number.isInteger(stretch[2])),
        },
        series,
        read,
        isZoomable: true,
        notes: shown => describeAveraging(shown.map(each => ({...curveOf(each), isBanded: each.points.some(hasBar)}))),
        rows: () => [
            ['curve', 'unit', 'time', 'until', 'value', 'min', 'max'],
            ...curves.flatMap(({label, stretches}) =>
                stretches.flatMap(row => (row ? [[label, unit, row[0], row[1], row[2], row[3], row[4]]] : [])),
            ),
        ],
    };
}
