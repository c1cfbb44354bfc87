// Times, counts and paths in words.

import {formatNumber} from '../../report/charts/axes.js';
import {formatMoment} from '../../report/charts/dates.js';

/** @type {[string, number][]} */
const timeUnits = [
    ['d', 86400], ['h', 3600], ['min', 60], ['s', 1], ['ms', 1e-3], ['µs', 1e-6], ['ns', 1e-9], ['ps', 1e-12],
];

/** @type {Pick<import('./types.js').About, 'network' | 'date'>} The run that the page shows. */
let run = {network: '', date: null};

/** @param {typeof run} about From now on, times are dates if that run has a start date. */
export function adoptRun(about) {
    run = about;
}

/** In seconds since 1970, or null. */
export const getStartDate = () => run.date;

/**
 * In the largest unit that suits it: "4.5 min".
 * @param {number} seconds
 */
export function formatSpan(seconds, digits = 3) {
    /** @param {number} size 100 s reads better than 1.667 min. */
    const fits = size => seconds >= size * 0.9999 && (size <= 1 || seconds >= 3 * size || seconds % size === 0);
    const [name, size] = timeUnits.find(([, each]) => fits(each)) ?? ['s', 1];
    return `${formatNumber(seconds / size, digits)} ${name}`;
}

/**
 * "12.76 s", or from ten minutes on "2 d 03:15:20".
 * @param {number} seconds
 */
function formatElapsed(seconds, digits = 7) {
    if (seconds < 1) return formatSpan(seconds, digits);
    if (seconds < 600) return `${formatNumber(seconds, digits)} s`;
    const days = Math.floor(seconds / 86400);
    return `${days > 0 ? `${days} d ` : ''}${new Date((seconds % 86400) * 1000).toISOString().slice(11, 19)}`;
}

/**
 * A time on the run's clock: "12.76 s", "2 d 03:15:20", or with a start date "1 Mar 07:10:31".
 * @param {number} seconds
 */
export function formatClock(seconds, digits = 7) {
    const date = new Date(Math.round(((run.date ?? NaN) + seconds) * 1000));
    const [, day, time] = date.toUTCString().match(/, 0?(\d+ \w+) \S+ (\S+)/) ?? [];
    return day ? `${day} ${time}` : formatElapsed(seconds, digits);
}

/**
 * The same, but a date is given in full: "Mon 2027-03-01 07:10:31".
 * @param {number} seconds
 */
export function formatInFull(seconds, digits = 7) {
    return run.date === null ? formatElapsed(seconds, digits) : formatMoment(run.date + seconds, 1);
}

/** @param {number} count */
export const formatCount = count => count.toLocaleString('en');

/**
 * Shortens the long numbers in a text such as "t=1234.567890123s" or "Job{created: 1.874160471647s}".
 * @param {string} text
 */
export const shortenTimes = text =>
    text.replace(/"(?:\\.|[^"\\])*"|\bt=([\d.]+)s\b|\b(\d+\.\d{7,}(?:e[-+]\d+)?)(s?)\b/g, (all, time, number, unit) => {
        if (time) return formatClock(Number(time), 6);
        // A field in seconds may be a duration, and so is never shown as a date.
        if (unit) return formatElapsed(Number(number), 6);
        return number ? formatNumber(Number(number)) : all;
    });

/** @param {string} wait As the run words it: "t=5s", "Net.doctors" or "the end of its work at Net.doctors". */
export function describeWait(wait) {
    const text = `waits ${wait.startsWith('t=') ? 'until' : 'for'} ${shortenTimes(wait)}`;
    return text.replace('waits for the end of its work', 'is served').replaceAll(` ${run.network}.`, ' ');
}

/** @param {string} handler As the run words it: "timer retry" or "process visit 2, which waited for Net.nurses". */
export const describeHandler = handler =>
    handler.replace(', which waited for the end of its work', ' is done').replace(', which waited', ' has waited')
        .replaceAll(` ${run.network}.`, ' ');

/** @param {string} message */
export const describeMessage = message => shortenTimes(message).replace(/^tickwork::/, '');

/** @param {string} handler Gives the name and the number of the process that it resumes, or nothing. */
export const findProcess = handler => handler.match(/^process (.*?) (\d+)(?:,|$)/)?.slice(1);

/**
 * The path without the network's name, which all paths share.
 * @param {string} path
 */
export const shortenPath = path => path.slice(path.indexOf('.') + 1);

/** @param {string} type Loses its outermost namespace. */
export const shortenType = type => type.replace(/^(\(anonymous namespace\)|\w+)::/, '');

/**
 * The module that this one is inside. A link is named like "host.out[2].link", and is inside "host".
 * @param {string} path
 */
export const parentOf = path => path.replace(/\.[^.]+\.link$|\.[^.]+$/, '');

/** @param {import('./types.js').Entry} entry */
export const describeEntry = entry =>
    entry.message ? `${entry.handler}: ${describeMessage(entry.message)}` : describeHandler(entry.handler);

/**
 * The fields of a text such as `Order{number: 6, tags: [1, 2]}`. None if it is no record.
 * @param {string} message
 * @returns {[string, string][]}
 */
export function splitFields(message) {
    const start = message.indexOf('{');
    if (start <= 0) return [];
    const parts = [''];
    let depth = 0;
    for (const [piece] of message.slice(start + 1).matchAll(/"(?:\\.|[^"\\])*"|./gs)) {
        depth += Number('[{('.includes(piece)) - Number(']})'.includes(piece));
        if (depth < 0) break;
        if (depth === 0 && piece === ',') parts.push('');
        else parts[parts.length - 1] += piece;
    }
    return parts.flatMap(part => {
        const colon = part.indexOf(':');
        return colon < 0 ? [] : [[part.slice(0, colon).trim(), part.slice(colon + 1).trim()]];
    });
}

const palette = ['#0072b2', '#d55e00', '#009e73', '#b5508c', '#b07d00', '#6a5acd', '#3a8fa3'];
/** @type {Map<string, string>} */
const colours = new Map();

/**
 * Each kind of message or process gets a colour when it is first drawn.
 * @param {string} kind
 */
export function colourOf(kind) {
    if (colours.size > 1000) colours.clear();
    const colour = colours.get(kind) ?? palette[colours.size % palette.length];
    colours.set(kind, colour);
    return colour;
}

/**
 * Among many modules, the few that are not like the others: those of the smallest vectors, and those of none.
 * @param {string[]} names
 */
export function findRareNames(names) {
    /** @type {Map<string, string[]>} */
    const vectors = new Map();
    for (const name of names) {
        const vector = name.replace(/\[.*/, '');
        if (!vectors.get(vector)?.push(name)) vectors.set(vector, [name]);
    }
    /** @type {Set<string>} */
    const rare = new Set();
    const bySize = [...vectors.values()].sort((a, b) => a.length - b.length);
    const most = Math.min(20, (bySize.at(-1)?.length ?? 0) / 5);
    for (const members of bySize) {
        if (rare.size + members.length <= most) members.forEach(name => rare.add(name));
    }
    return rare;
}
