// The plots that look across the settings: their ranking, the trade-offs of two results, and the variables' effects.

import {formatNumber} from '../charts/axes.js';
import {readNearest, readRow} from '../charts/chart.js';
import {groupBy} from '../charts/elements.js';
import {countOf, describeBars} from './result_plots.js';
import {allSettings, countValues, csvHeadings, describeSetting, presentScalar, study, valueOf} from './study.js';

/** @typedef {import('../charts/types.js').Plot} Plot */
/** @typedef {import('./study.js').Scalar} Scalar */
/** @typedef {{scalar: Scalar, isMaximised: boolean}} Aim */

const mostRankedRows = 20;
const rowHeight = 19;

/** @param {number} setting */
const isFeasible = setting => study.settings[setting].isFeasible !== false;
/** @param {number[]} values */
const sum = values => values.reduce((total, value) => total + value, 0);
/** @param {Scalar} scalar */
export const pathOf = scalar => (scalar.module ? `${scalar.module}.${scalar.name}` : scalar.name);

/**
 * The objective of the leading settings, from the best down.
 * @param {Scalar} objective
 * @returns {Plot}
 */
export function plotRanking(objective) {
    const {at, title, unit} = presentScalar(objective);
    /** @param {number} setting */
    const rankOf = setting => study.settings[setting].rank ?? Infinity;
    const ranked = allSettings.filter(setting => !isNaN(at(setting).value)).sort((a, b) => rankOf(a) - rankOf(b));
    const shown = ranked.slice(0, mostRankedRows);
    /** @type {(label: string, look: number, belongs: (setting: number) => boolean) => Plot['series'][0]} */
    const makeSeries = (label, look, belongs) => ({
        label,
        look,
        points: shown.filter(belongs).map(setting => {
            const {value, reach, text, count} = at(setting);
            const reading = `${describeSetting(setting)}: ${text}${unit && ' '}${unit}, ${countOf(count, 'run')}`;
            const isHollow = !isFeasible(setting);
            return {x: value, y: shown.indexOf(setting), left: value - reach, right: value + reach, isHollow, reading};
        }),
    });
    const barred = shown.filter(setting => at(setting).reach > 0);
    const pairing = 'Settings are compared run by run, so one can be dropped although its interval overlaps the best.';
    const categories = shown.map(setting => study.settings[setting].values.join(', '));
    return {
        mark: 'dots',
        x: {title, margin: 0.04},
        y: {title: study.variables.map(variable => variable.title).join(', '), categories},
        height: rowHeight * Math.max(shown.length, 4),
        series: [
            makeSeries('', 3, setting => setting === study.best),
            {...makeSeries('best', 3, setting => setting === study.best), isRinged: true},
            makeSeries('others', 0, setting => setting !== study.best && isFeasible(setting)),
            makeSeries('misses a constraint', 1, setting => setting !== study.best && !isFeasible(setting)),
        ],
        read: readRow,
        notes: [
            ...(shown.length < ranked.length ? [`The first ${shown.length} of ${ranked.length} settings.`] : []),
            ...describeBars(barred.map(setting => at(setting).count)),
            ...(barred.length > 0 ? [pairing] : []),
        ],
        rows: () => [
            csvHeadings(['rank', 'feasible', 'unit', 'mean', 'halfwidth', 'runs']),
            ...ranked.map((setting, place) => {
                const {values} = study.settings[setting];
                return [
                    ...values, place + 1, String(isFeasible(setting)), objective.unit, ...objective.estimates[setting]
                ];
            }),
        ],
    };
}

/**
 * Each setting as a dot. The best trade-offs (the Pareto front) are the feasible settings that no other feasible one
 * beats in one result without losing in the other.
 * @param {Aim} across
 * @param {Aim} up
 * @returns {Plot}
 */
export function plotTradeOffs(across, up) {
    const [x, y] = [presentScalar(across.scalar), presentScalar(up.scalar)];
    const dots =
        allSettings.map(setting => ({setting, x: x.at(setting), y: y.at(setting)}))
            .filter(dot => !isNaN(dot.x.value + dot.y.value))
            .map(dot => {
                const costs =
                    [across.isMaximised ? -dot.x.value : dot.x.value, up.isMaximised ? -dot.y.value : dot.y.value];
                return {...dot, costs, isOnFront: false};
            })
            .sort((a, b) => a.costs[0] - b.costs[0] || a.costs[1] - b.costs[1]);
    let last = [Infinity, Infinity];
    for (const dot of dots.filter(each => isFeasible(each.setting))) {
        dot.isOnFront = dot.costs[1] < last[1] || dot.costs.every((cost, i) => cost === last[i]);
        if (dot.isOnFront) last = dot.costs;
    }
    /** @param {(dot: typeof dots[0]) => boolean} belongs */
    const pointsOf = belongs =>
        dots.filter(belongs).map(dot => ({
            x: dot.x.value,
            y: dot.y.value,
            isHollow: !isFeasible(dot.setting),
            reading: `${describeSetting(dot.setting)}\n${x.title}: ${dot.x.text}\n${y.title}: ${dot.y.text}`,
            ...(dot.isOnFront && {left: dot.x.value - dot.x.reach, right: dot.x.value + dot.x.reach}),
            ...(dot.isOnFront && {low: dot.y.value - dot.y.reach, high: dot.y.value + dot.y.reach}),
        }));
    const front = dots.filter(dot => dot.isOnFront);
    const best = pointsOf(dot => dot.setting === study.best).map(point => ({x: point.x, y: point.y}));
    /** @param {Aim} aim */
    const describeAim = aim => `${aim.isMaximised ? 'higher' : 'lower'} ${aim.scalar.title}`;
    return {
        mark: 'dots',
        x: {title: x.title, margin: 0.05, isWhole: x.isWhole},
        y: {title: y.title, margin: 0.05, isWhole: y.isWhole},
        height: 300,
        series: [
            {label: 'misses a constraint', look: 1, points: pointsOf(dot => !isFeasible(dot.setting))},
            {label: 'other settings', look: 0, points: pointsOf(dot => isFeasible(dot.setting) && !dot.isOnFront)},
            {label: 'best trade-offs', look: 3, isJoined: true, points: pointsOf(dot => dot.isOnFront)},
            {
                label: study.best === null ? '' : `best: ${describeSetting(study.best)}`,
                look: 0,
                isRinged: true,
                points: best
            },
        ],
        isZoomable: true,
        offersLog: true,
        read: readNearest,
        notes: [
            `The aims are ${describeAim(across)} and ${describeAim(up)}. ` +
                'By the means, a best trade-off cannot be bettered in one without losing in the other.',
            ...describeBars(
                front.filter(dot => dot.x.reach + dot.y.reach > 0).map(dot => Math.max(dot.x.count, dot.y.count))
            ),
        ],
        rows: () => [
            csvHeadings([`x: ${pathOf(across.scalar)}`, `y: ${pathOf(up.scalar)}`, 'feasible', 'best trade-off']),
            ...dots.map(({setting, isOnFront}) => [
                ...study.settings[setting].values,
                ...[across, up].map(aim => aim.scalar.estimates[setting][0]),
                String(isFeasible(setting)),
                String(isOnFront),
            ]),
        ],
        figures: () => [
            ['best trade-offs', x.title, y.title],
            ...front.map(dot => [describeSetting(dot.setting), dot.x.text, dot.y.text]),
        ],
    };
}

/**
 * The share of the variance between the settings that one variable explains alone: its first-order effect.
 *
 * The settings are grouped by the variable's value. If most values come only once, as in a Latin hypercube,
 * neighbouring values form the groups, and what so many groups would explain by chance is taken off.
 * @param {number} variable
 * @param {{setting: number, deviation: number}[]} means Each setting's mean, less the mean of them all.
 * @returns {number} NaN if each setting has a value of its own that is no number.
 */
function measureEffect(variable, means) {
    const {numbers} = study.variables[variable];
    let groups = groupBy(means, each => valueOf(each.setting, variable));
    const isSparse = groups.length > means.length / 2;
    if (isSparse && numbers) {
        const sorted = groups.sort((a, b) => numbers[a[0].setting] - numbers[b[0].setting]);
        const count = Math.max(2, Math.round(Math.sqrt(means.length)));
        groups = groupBy(
                     sorted.keys(), i => Math.floor((i * count) / sorted.length)
        ).map(bin => bin.flatMap(i => sorted[i]));
    }
    if (groups.length === means.length) return NaN;
    const between = sum(groups.map(group => sum(group.map(each => each.deviation)) ** 2 / group.length));
    const share = between / sum(means.map(each => each.deviation ** 2));
    return isSparse ? Math.max(0, 1 - ((1 - share) * (means.length - 1)) / (means.length - groups.length)) : share;
}

/**
 * @param {Scalar} scalar
 * @returns {Plot}
 */
export function plotEffects(scalar) {
    const {at} = presentScalar(scalar);
    const settings = allSettings.filter(setting => !isNaN(at(setting).value));
    const centre = sum(settings.map(setting => at(setting).value)) / settings.length;
    const means = settings.map(setting => ({setting, deviation: at(setting).value - centre}));
    const varies = new Set(settings.map(setting => at(setting).value)).size > 1;
    const effects = study.variables
        .map((variable, i) => ({...variable, share: varies && countValues(i) > 1 ? measureEffect(i, means) : NaN}))
        .filter(effect => !isNaN(effect.share))
        .sort((a, b) => b.share - a.share);
    const total = sum(effects.map(effect => effect.share));
    const isWithinChance = means.every(each => Math.abs(each.deviation) <= at(each.setting).reach);
    const points = effects.map(({title, share}, y) => {
        return {x: 0, until: 100 * share, y, reading: `${title}: ${formatNumber(100 * share, 3)}%`};
    });
    const remarks = [
        varies && total < 0.95 &&
            `The other ${Math.round(100 - 100 * total)}% is from variables acting together, and chance.`,
        total > 1.05 && 'The shares add up to over 100%, because the variables move together in these settings.',
        varies && isWithinChance && 'The settings differ by less than their intervals, so these shares may be chance.',
        !varies && 'This result is the same in all settings.',
    ];
    return {
        mark: 'spans',
        x: {
            title: `share of the variance of ${scalar.title} (%)`,
            ticks: [0, 25, 50, 75, 100].map(v => ({v, label: `${v}`}))
        },
        y: {title: 'variable', categories: effects.map(effect => effect.title)},
        height: 28 * Math.max(effects.length, 2),
        series: [{label: '', look: 0, points}],
        read: readRow,
        notes: [
            `How much of the variance between the means of ${
                countOf(settings.length, 'setting')} each variable explains alone.`,
            ...remarks.flatMap(remark => remark || []),
        ],
        rows: () => [['variable', 'result', 'share'], ...effects.map(({name, share}) => [name, pathOf(scalar), share])],
    };
}
