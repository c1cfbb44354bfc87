// Plots what the activity log tells: a Gantt chart, and a resource's load or wait by hour of the week.

import {chooseUnit, formatNumber, withUnit} from '../charts/axes.js';
import {firstMonday, formatMoment} from '../charts/dates.js';
import {groupBy} from '../charts/elements.js';
import {makeTimeAxis, withLabel} from '../charts/traces.js';
import {countOf, curvesInView, startRow} from './result_plots.js';
import {csvHeadings, describeSetting, study} from './study.js';

/**
 * The first activities of one run. Times are seconds.
 * @typedef {object} ActivityLog
 * @property {number} setting
 * @property {number} run
 * @property {number | null} date That of t = 0, in seconds since 1970.
 * @property {number} from The end of the warm-up.
 * @property {number} until No activity is missing before this time.
 * @property {number} leftOut
 * @property {[string, string, number, number, number, number, string][]} spans Each has the cells of `logColumns`.
 */

const logColumns = ['case', 'resource', 'unit', 'requested', 'started', 'ended', 'outcome'];
const outcomes = ['completed', 'preempted', 'interrupted', 'unfinished'];
const mostLanes = 60;

/**
 * People's waits read better in minutes than in thousands of seconds.
 * @param {(number | null)[]} seconds
 */
function chooseWaitUnit(seconds) {
    const unit = chooseUnit('s', seconds);
    return unit.name === 's' && seconds.some(each => Number(each) >= 120) ? {name: 'minutes', factor: 1 / 60} : unit;
}

/** @param {number} seconds */
function formatLength(seconds) {
    const {name, factor} = chooseWaitUnit([seconds]);
    return `${formatNumber(seconds * factor, 3)} ${name}`;
}

/**
 * A lane for each unit of each resource, with a bar for each activity.
 * @param {ActivityLog} log
 * @returns {import('../charts/types.js').Plot}
 */
export function plotGantt({setting, run, date, from, until, leftOut, spans}) {
    const time = makeTimeAxis([from, until], date);
    const resources = groupBy(spans, ([, resource]) => resource)
        .sort(([a], [b]) => a[1].localeCompare(b[1], 'en', {numeric: true}))
        .map(own => groupBy(own, ([, , unit]) => unit).sort(([a], [b]) => a[2] - b[2]));
    // A large pool must not crowd the other resources out, so the highest units go first.
    let depth = mostLanes;
    while (depth > 1 && resources.flatMap(units => units.slice(0, depth)).length > mostLanes) --depth;
    const lanes = resources.flatMap(units => units.slice(0, depth)).slice(0, mostLanes);
    const hiddenLanes = resources.flat().length - lanes.length;
    const total = spans.length + leftOut;
    const end = leftOut > 0 && until > from ? until : Infinity;
    const bars = lanes.flatMap((lane, y) => lane.map(([name, resource, unit, requested, started, ended, outcome]) => {
        const start = time.format(started * time.factor, ((ended - started) * time.factor) / 20 || 1e-9);
        const reading = `${name} held unit ${unit} of ${resource} from ${start} ` +
            `for ${formatLength(ended - started)}, after a wait of ${formatLength(started - requested)}: ${outcome}`;
        const [left, right] = [Math.max(started, from), Math.min(ended, end)].map(each => each * time.factor);
        return {x: left, until: right, y, reading, outcome};
    }));
    return {
        mark: 'spans',
        x: time.axis,
        y: {
            title: 'resource and unit',
            categories: lanes.map(([[, resource, unit]]) => `${resource.slice(resource.indexOf('.') + 1)} ${unit}`),
        },
        height: Math.max(lanes.length, 2) * (lanes.length > 20 ? 14 : 24),
        series: outcomes.map((label, look) => ({label, look, points: bars.filter(bar => bar.outcome === label)})),
        isZoomable: true,
        read: (x, shown, y) => shown.flatMap(series => series.points.flatMap(bar => {
            return bar?.y === Math.round(y) && bar.x <= x && x <= Number(bar.until) ? bar.reading ?? [] : [];
        })),
        notes: [
            ...(study.settings.length > 1 ? [`Run ${run}: ${describeSetting(setting)}.`] : []),
            ...(leftOut > 0 ? [`The first ${spans.length} of ${total} activities after the warm-up.`] : []),
            ...(hiddenLanes > 0 ? [`Not shown: ${countOf(hiddenLanes, 'further unit')}.`] : []),
        ],
        rows: () => [
            csvHeadings(['run', ...logColumns]),
            ...spans.map(span => [...study.settings[setting].values, run, ...span]),
        ],
    };
}

/** @param {number} hour Counts from Monday 00:00. */
const nameHour = hour => formatMoment(firstMonday + 3600 * hour).replace(/ \S+/, '');

/** @type {import('./result_plots.js').ChartKind} */
export const weekKind = {
    /** @param {import('./result_plots.js').Curves<{hours: (number | null)[]}>} data */
    plot(data, view) {
        const values = data.curves.flatMap(curve => curve.hours);
        const {name, factor} = data.unit === 's' ? chooseWaitUnit(values) : {name: '', factor: 1};
        /** @type {import('../charts/types.js').Series[]} */
        const series = curvesInView(data, view).map(({label, look, hours}) => ({
            label,
            look,
            points: hours.flatMap((value, hour) =>
                [hour, hour + 1].map(edge => (value === null ? null : {x: 3600 * edge, y: value * factor}))),
        }));
        return {
            mark: 'line',
            x: {
                title: 'hour of the week',
                date: firstMonday,
                isWeekly: true,
                ticks: [0, 1, 2, 3, 4, 5, 6, 7].map(day => ({v: 86400 * day, label: nameHour(24 * day).slice(0, 3)})),
            },
            y: {title: withUnit(data.quantity, name), margin: 0.05, startsAtZero: true},
            series,
            isZoomable: true,
            read: (x, shown) => shown.flatMap(({label, points}) => {
                const hour = Math.floor(x / 3600);
                const point = points[2 * hour];
                const when = `in the hour from ${nameHour(hour)}`;
                return point ? withLabel(label, `${formatNumber(point.y, 3)}${name && ' '}${name} ${when}`) : [];
            }),
            rows: () => [
                csvHeadings(['run', 'module', 'name', 'unit', 'hour', 'value']),
                ...data.curves.flatMap(curve =>
                    curve.hours.map((value, hour) => [...startRow(data, curve), nameHour(hour), value])),
            ],
        };
    },
};
