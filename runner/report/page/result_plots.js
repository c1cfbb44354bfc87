// Turns the data of a result's card into a plot of the settings in one view.

import {chooseUnit, formatNumber, withUnit} from '../charts/axes.js';
import {readColumn, readNearest} from '../charts/chart.js';
import {hasBar} from '../charts/marks.js';
import {tracePlot, withLabel} from '../charts/traces.js';
import {allSettings, csvHeadings, describeSetting, makeVariableAxis, presentScalar, study} from './study.js';

/** @typedef {import('../charts/types.js').Plot} Plot */
/** @typedef {import('../charts/types.js').Series} Series */
/** @typedef {import('./study.js').View} View */
/** @typedef {{plot: (data: any, view: View) => Plot}} ChartKind */

/**
 * A histogram or a vector, with a curve from one run of each setting.
 * @template Curve
 * @typedef {object} Curves
 * @property {string} module
 * @property {string} name
 * @property {string} quantity
 * @property {string} unit
 * @property {import('../charts/axes.js').ShownUnit | null} chosenUnit
 * @property {(Curve & {setting: number, run: number})[]} curves
 */

/** @type {(count: number, noun: string) => string} */
export const countOf = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;

/**
 * Says what the bars are, and over how many runs.
 * @param {number[]} counts Those of the estimates that have a bar.
 */
export function describeBars(counts) {
    if (counts.length === 0) return [];
    const [fewest, most] = [Math.min(...counts), Math.max(...counts)];
    return [`Means of ${fewest < most ? `${fewest} to ` : ''}${most} runs, with 95% confidence intervals.`];
}

/** @param {number} setting */
const isShort = setting => study.settings[setting].runs < study.settings[setting].planned;

/** @type {ChartKind} */
export const estimatesKind = {
    /** @param {import('./study.js').Scalar} data */
    plot(data, {settings, sweep}) {
        const {axis, places} = makeVariableAxis(sweep.along);
        const {at, unit, title, isWhole} = presentScalar(data);
        /** @param {number} setting */
        const pointOf = setting => {
            const {value, reach, count, text} = at(setting);
            const reading = `${describeSetting(setting)}: ${text}${unit && ' '}${unit}, ${countOf(count, 'run')}`;
            const extent = {low: value - reach, high: value + reach};
            return isNaN(value) ? null : {x: places[setting], y: value, ...extent, isHollow: isShort(setting), reading};
        };
        const members = sweep.curves.map(() => /** @type {number[]} */ ([]));
        for (const each of [...settings].sort((a, b) => places[a] - places[b])) members[sweep.curveOf[each]].push(each);
        /** @type {Series[]} */
        const series = sweep.curves.map((label, look) => ({label, look, points: members[look].map(pointOf)}));
        if (study.best !== null && settings.includes(study.best)) {
            const label = `best: ${describeSetting(study.best)}`;
            const best = pointOf(study.best);
            const points = [best && {x: best.x, y: best.y}];
            series.push({label, look: sweep.curveOf[study.best], isRinged: true, points});
        }
        return {
            mark: sweep.isScattered ? 'dots' : 'estimates',
            x: axis,
            y: {title, margin: 0.08, isWhole},
            series,
            offersLog: true,
            read: sweep.isScattered ? readNearest : readColumn,
            notes: shown => {
                const visible = shown.flatMap(each => (each.isRinged ? [] : members[each.look]));
                const missing = visible.filter(setting => study.settings[setting].runs === 0).length;
                return [
                    ...describeBars(visible.filter(each => hasBar(pointOf(each))).map(each => at(each).count)),
                    ...(visible.some(each => pointOf(each)?.isHollow) ? ['A hollow mark lacks some of its runs.'] : []),
                    ...(missing > 0 ? [`Incomplete: no run finished in ${countOf(missing, 'setting')}.`] : []),
                    ...(sweep.isScattered ? ['The other variables differ from dot to dot.'] : []),
                ];
            },
            rows: () => [
                csvHeadings(['module', 'name', 'unit', 'mean', 'halfwidth', 'runs']),
                ...study.settings.map(({values}, i) => {
                    return [...values, data.module, data.name, data.unit, ...(data.estimates[i] ?? [null, null, 0])];
                }),
            ],
            figures: () => [
                [...study.variables.map(each => withUnit(each.title, each.suffix.trim())), 'runs', title],
                ...allSettings.map(setting => [...study.settings[setting].values, at(setting).count, at(setting).text]),
            ],
        };
    },
};

/**
 * The curves of the view's settings, in its order, each with its label and look.
 * @template Curve
 * @param {Curves<Curve>} data
 * @param {View} view
 */
export function curvesInView(data, {settings, sweep}) {
    return settings.flatMap((setting, place) => {
        const look = study.aims.length > 0 ? place : sweep.lookOf(setting);
        const label = (setting === study.best ? 'best: ' : '') + describeSetting(setting);
        return data.curves.filter(curve => curve.setting === setting).map(curve => ({...curve, label, look}));
    });
}

/** @type {(data: Curves<unknown>, curve: {setting: number, run: number}) => (string | number)[]} */
export const startRow = (data, {setting, run}) =>
    [...study.settings[setting].values, run, data.module, data.name, data.unit];

/** @typedef {{edges: number[], bins: number[], weight: number, underflow: number, overflow: number}} Bins */

/** @type {ChartKind} */
export const histogramKind = {
    /** @param {Curves<Bins> & {isWeighted: boolean}} data */
    plot(data, view) {
        const edges = data.curves.flatMap(curve => curve.edges);
        const {name, factor} = data.chosenUnit ?? chooseUnit(data.unit, edges);
        const per = name ? ` per ${name.replace(/(minute|hour|day)s$/, '$1')}` : '';
        // The settings' bins differ in width, so only densities can be compared.
        /** @type {(curve: Bins, bin: number) => number} */
        const densityOf = ({bins, weight, edges}, bin) => bins[bin] / weight / ((edges[bin + 1] - edges[bin]) * factor);
        /** @type {(curve: Bins, weight: number) => string} */
        const percent = (curve, weight) => `${formatNumber((100 * weight) / curve.weight, 3)}%`;
        const curves = curvesInView(data, view);
        /** @type {Series[]} */
        const series = curves.map(curve => ({
            label: curve.label,
            look: curve.look,
            points: curve.edges.flatMap((edge, i) =>
                [i - 1, i].map(bin => ({x: edge * factor, y: bin in curve.bins ? densityOf(curve, bin) : 0})),
            ),
        }));
        /** @param {Series[]} shown */
        const curvesOf = shown => shown.map(each => curves[series.indexOf(each)]);
        return {
            mark: 'bins',
            x: {title: withUnit(data.quantity, name), isWhole: edges.every(edge => Number.isInteger(edge * factor))},
            y: {
                title: `density${data.isWeighted ? ' of time' : ''}${per && ','}${per}`,
                margin: 0.05,
                startsAtZero: true
            },
            series,
            isZoomable: true,
            read: (x, shown) => curvesOf(shown).flatMap(curve => {
                const bin = curve.edges.findIndex(edge => edge * factor > x) - 1;
                if (bin < 0) return [];
                const [low, high] = [bin, bin + 1].map(edge => formatNumber(curve.edges[edge] * factor));
                const share = `${percent(curve, curve.bins[bin])} from ${low} to ${high}${name && ' '}${name}`;
                return withLabel(curve.label, `density ${formatNumber(densityOf(curve, bin), 3)}${per} (${share})`);
            }),
            notes: shown =>
                curvesOf(shown)
                    .filter(curve => curve.underflow + curve.overflow > 0)
                    .map(
                        curve => withLabel(
                            curve.label, `${percent(curve, curve.underflow + curve.overflow)} lie outside the bins.`
                        )
                    ),
            rows: () => [
                csvHeadings(['run', 'module', 'name', 'unit', 'lower', 'upper', 'value']),
                ...data.curves.flatMap(curve => {
                    const ends = ['-inf', ...curve.edges, 'inf'];
                    const weights = [curve.underflow, ...curve.bins, curve.overflow];
                    return weights.map((weight, i) => [...startRow(data, curve), ends[i], ends[i + 1], weight]);
                }),
            ],
        };
    },
};

/** @type {ChartKind} */
export const vectorKind = {
    /** @param {Curves<Omit<import('../charts/traces.js').Trace, 'label'>> & {holdsValue: boolean}} data */
    plot: (data, view) => ({
        ...tracePlot({...data, curves: curvesInView(data, view), date: study.date}),
        rows: () => [
            csvHeadings(['run', 'module', 'name', 'unit', 'time', 'until', 'value', 'min', 'max']),
            ...data.curves.flatMap(curve => curve.stretches.flatMap(row => {
                return row ? [[...startRow(data, curve), ...[0, 1, 2, 3, 4].map(i => row[i])]] : [];
            })),
        ],
    }),
};
