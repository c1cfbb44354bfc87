// Numbers, units, scales and ticks.

import {listDateTicks} from './dates.js';

/** @typedef {import('./types.js').Axis} Axis */
/** @typedef {import('./types.js').Interval} Interval */
/** @typedef {import('./types.js').Tick} Tick */
/** @typedef {{name: string, factor: number}} ShownUnit With the factor from the recorded unit to it. */
/** @typedef {(label: string) => number} Room How many pixels a tick needs along its axis. */

/**
 * @param {unknown} value
 * @returns {value is number}
 */
export function isPlottable(value) {
    return typeof value === 'number' && Math.abs(value) < 1e300;
}

/**
 * 0.25, 1200 or 2×10⁸. JSON has no infinities and no NaN, so they come as text and as null.
 * @param {number | string | null | undefined} value
 * @param {number} digits How many are significant.
 */
export function formatNumber(value, digits = 6) {
    if (typeof value !== 'number') return value ?? 'nan';
    const rounded = Number(value.toPrecision(Math.max(1, Math.min(digits, 17))));
    const [mantissa, exponent] = rounded.toExponential().split('e');
    const power = Number(exponent);
    if (!(power < -4 || power >= Math.max(7, mantissa.length))) return String(rounded);
    const raised = [...String(power)].map(digit => '⁰¹²³⁴⁵⁶⁷⁸⁹'[Number(digit)] ?? '⁻').join('');
    return `${mantissa === '1' ? '' : `${mantissa}×`}10${raised}`;
}

/**
 * The value with just the digits that tell it from one that lies `step` away.
 * @param {number} value
 * @param {number} step
 */
export function formatToStep(value, step) {
    const digits = Math.floor(Math.log10(Math.abs(value))) - Math.floor(Math.log10(step)) + 1;
    return formatNumber(value, Number.isFinite(digits) ? Math.min(digits, 15) : 6);
}

/**
 * The lowest and the highest of the values that can be drawn, if there are any.
 * @param {Iterable<unknown>} values
 * @returns {Interval | undefined}
 */
export function rangeOf(values) {
    let [low, high] = [Infinity, -Infinity];
    for (const value of values) {
        if (!isPlottable(value)) continue;
        low = Math.min(low, value);
        high = Math.max(high, value);
    }
    return low <= high ? [low, high] : undefined;
}

/** Each unit of time, with its seconds and the number of seconds from which it reads best. */
const timeUnits = [
    {unit: 'd', name: 'days', seconds: 86400, from: 2 * 86400},
    {unit: 'h', name: 'hours', seconds: 3600, from: 3 * 3600},
    {unit: 'min', name: 'minutes', seconds: 60, from: Infinity},
    {unit: 's', name: 's', seconds: 1, from: 1},
    {unit: 'ms', name: 'ms', seconds: 1e-3, from: 1e-3},
    {unit: 'us', name: 'µs', seconds: 1e-6, from: 1e-6},
    {unit: 'ns', name: 'ns', seconds: 1e-9, from: 0},
];
const unitsWithPrefixes = /^(b|bit|B|bps|Bps|b\/s|bit\/s|B\/s|Hz|W|J)$/;

/**
 * The unit to show these values in, and the factor to it. A unit changes only if the values read badly in it.
 * @param {string} unit
 * @param {Iterable<unknown>} values
 */
export function chooseUnit(unit, values) {
    const magnitude = Math.max(...(rangeOf(values) ?? [0]).map(Math.abs));
    if (unitsWithPrefixes.test(unit) && magnitude >= 1e4) {
        const thousands = Math.min(4, Math.floor(Math.log10(magnitude) / 3));
        return {name: ' kMGT'[thousands] + unit, factor: 1000 ** -thousands};
    }
    const given = timeUnits.find(each => each.unit === unit);
    if (!given) return {name: unit, factor: 1};
    // Seconds are what a model records by default, while any other unit was somebody's choice.
    const readsWell = magnitude === 0 || (magnitude >= (unit === 's' ? 1 : 0.01) && magnitude < 10800);
    const shown = readsWell ? given : timeUnits.find(each => magnitude * given.seconds >= each.from) ?? given;
    return {name: shown.name, factor: given.seconds / shown.seconds};
}

/** @type {(text: string, unit: string) => string} */
export const withUnit = (text, unit) => (unit ? `${text} (${unit})` : text);

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement('canvas').getContext('2d'));
ruler.font = '12px sans-serif';
/** @param {string} text */
export const widthOfText = text => ruler.measureText(text).width;

/** @type {Room} */
export const roomAlong = label => widthOfText(label) + 24;
/** @type {Room} */
export const roomUp = () => 26;

/**
 * Ever sparser sets of ticks at round numbers.
 * @param {number} low
 * @param {number} high
 * @param {boolean} [isWhole]
 * @returns {Tick[][]}
 */
function listLinearTicks(low, high, isWhole) {
    if (!(high - low > Math.max(Math.abs(low), Math.abs(high)) * 1e-14)) return [];
    const decade = 10 ** Math.floor(Math.log10((high - low) / 12));
    return [1, 2, 5, 10, 20, 50, 100]
        .map(factor => factor * decade)
        .filter(step => (high - low) / step <= 12 && !(isWhole && step < 0.9))
        .map(step => {
            const ticks = [];
            for (let i = Math.ceil(low / step - 1e-9); i <= high / step + 1e-9; ++i) {
                ticks.push({v: i * step, label: formatToStep(i * step + 0, step / 2)});
            }
            return ticks;
        });
}

/**
 * The same for a logarithmic axis: 1, 2 and 5 in each decade, then 1 and 3, then ever fewer powers of ten.
 * @param {number} low
 * @param {number} high
 */
function listLogTicks(low, high) {
    const first = Math.floor(Math.log10(low));
    const powers = Array.from({length: Math.ceil(Math.log10(high)) - first + 1}, (_, i) => first + i);
    const dense = [[1, 2, 5], [1, 3]].map(steps => powers.flatMap(power => steps.map(step => step * 10 ** power)));
    const sparse = [1, 2, 5, 10, 20, 50, 100].map(stride =>
        powers.filter(power => power % stride === 0).map(power => 10 ** power),
    );
    const sets = [...dense, ...sparse].map(values =>
        values.filter(v => v >= low && v <= high).map(v => ({v, label: formatNumber(v)})),
    );
    return sets[0].length >= 3 ? sets : listLinearTicks(low, high);
}

/**
 * Maps an axis to pixels from 0 to `pixels`, and chooses its ticks.
 * @param {Axis} axis
 * @param {Interval} range
 * @param {number} pixels
 * @param {Room} room
 */
export function makeScale(axis, [low, high], pixels, room) {
    /** @param {number} value */
    const warp = value => (axis.isLog ? Math.log10(Math.max(value, 1e-300)) : value);
    let [start, end] = [warp(axis.startsAtZero && !axis.isLog ? Math.min(low, 0) : low), warp(high)];
    const magnitude = Math.max(Math.abs(start), Math.abs(end));
    if (magnitude < 1e-290) [start, end] = [axis.isLog ? -1 : 0, 1];
    else if (end - start <= magnitude * 1e-12) [start, end] = [start - magnitude / 10, end + magnitude / 10];
    const margin = (end - start) * (axis.margin ?? 0);
    if (start !== 0 || !axis.startsAtZero) start -= margin;
    end += margin;
    if (axis.categories) [start, end] = [-0.5, Math.max(1, axis.categories.length) - 0.5];

    /** @param {number} value */
    const place = value => ((warp(value) - start) / (end - start)) * pixels;
    /** @param {number} pixel */
    const valueAt = pixel => {
        const warped = start + (pixel / pixels) * (end - start);
        return axis.isLog ? 10 ** warped : warped;
    };
    /** @type {(ticks: Tick[], slack?: number) => boolean} */
    const fit = (ticks, slack = 0) =>
        ticks.slice(1).every((tick, i) => {
            return place(tick.v) - place(ticks[i].v) >= (room(tick.label) + room(ticks[i].label)) / 2 - slack;
        });

    const chooseTicks = () => {
        if (axis.categories) {
            const stride = Math.ceil((axis.categories.length * (room === roomUp ? 13 : 22)) / pixels);
            return axis.categories.map((label, v) => ({v, label})).filter(tick => tick.v % stride === 0);
        }
        const given = (axis.ticks ?? []).filter(tick => place(tick.v) > -0.5 && place(tick.v) < pixels + 0.5);
        if (given.length >= Math.min(2, axis.ticks?.length ?? 1) && fit(given, 16)) return given;
        const [from, to] = [valueAt(0), valueAt(pixels)];
        const listNumbers = () => (axis.isLog ? listLogTicks(from, to) : listLinearTicks(from, to, axis.isWhole));
        const sets = axis.date === undefined ? listNumbers() : listDateTicks(from, to, axis.date, axis.isWeekly);
        // One tick gives no scale. If no set fits, the two ends of the sparsest will do.
        const usable = sets.filter(ticks => ticks.length >= 2);
        const ends = usable.at(-1)?.filter((_, i, all) => i === 0 || i === all.length - 1);
        return usable.find(ticks => fit(ticks)) ?? ends ?? sets[0] ?? [];
    };
    return {place, valueAt, ticks: chooseTicks()};
}

/**
 * Takes out what all the names share, as in exponential(80ms) and exponential(70ms), and puts it into the title.
 * @param {string} title
 * @param {string[]} names
 */
export function shortenCategories(title, names) {
    const words = names.map(name => name.match(/[\p{L}\p{N}.]+|[^]/gu) ?? []);
    const shortest = Math.min(...words.map(list => list.length));
    /** @param {number} place */
    const isShared = place => words.every(list => list.at(place) === words[0].at(place));
    let [before, after] = [0, 0];
    while (before < shortest - 1 && isShared(before)) ++before;
    while (before + after < shortest - 1 && isShared(-1 - after)) ++after;
    const [prefix, suffix] = [words[0].slice(0, before).join(''), words[0].slice(words[0].length - after).join('')];
    if (names.length < 2 || prefix.length + suffix.length < 4) return {title, categories: names};
    return {
        title: `${title} = ${prefix}…${suffix}`,
        categories: words.map(list => list.slice(before, list.length - after).join('')),
    };
}
