// The study's variables and settings, and how the settings spread over the axis and the curves of a chart.

import {chooseUnit, formatNumber, isPlottable, shortenCategories, withUnit} from '../charts/axes.js';
import {groupBy} from '../charts/elements.js';

/**
 * @typedef {object} Variable
 * @property {string} name
 * @property {string} title
 * @property {string} unit
 * @property {string} suffix What follows a value in a label: the unit, unless the values have it already.
 * @property {number[] | null} numbers Its value in each setting, in that unit, unless some value is no number.
 */

/**
 * @typedef {object} Setting
 * @property {string[]} values
 * @property {number} runs How many gave results. The settings that have none come last.
 * @property {number} planned
 * @property {boolean} hasPlots
 * @property {number} [rank] From 0, under select-best.
 * @property {boolean} [isFeasible]
 */

/**
 * @typedef {object} Study
 * @property {Variable[]} variables
 * @property {Setting[]} settings
 * @property {string} compared The name of the variable that `compare` names.
 * @property {{path: string, isMaximised: boolean}[]} aims The objective of select-best, and then its constraints.
 * @property {number | null} best The setting that select-best chose.
 * @property {number | null} date That of t = 0, in seconds since 1970, if all runs have the same.
 */

/**
 * A result, with [mean, half-width, count] for each setting that has runs.
 * @typedef {object} Scalar
 * @property {string} module
 * @property {string} name
 * @property {string} title
 * @property {string} unit
 * @property {import('../charts/axes.js').ShownUnit | null} [chosenUnit] What the option `titles` asks for.
 * @property {[number | string | null, number | string | null, number][]} estimates
 */

/** @type {(selector: string, root?: ParentNode) => HTMLElement[]} */
export const all = (selector, root = document) => /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);
/** @param {ParentNode} card */
export const dataOf = card => JSON.parse(card.querySelector('script')?.textContent ?? '{}');

/** @type {Study} */
export const study = JSON.parse(document.getElementById('study')?.textContent ?? '');
export const allSettings = [...study.settings.keys()];

/** More curves than this cannot be told apart, so a list chooses among views of the settings. */
const mostCurves = 8;

/** @type {(setting: number, variable: number) => string} */
export const valueOf = (setting, variable) => study.settings[setting].values[variable];
/** @param {number} variable */
export const countValues = variable => new Set(allSettings.map(setting => valueOf(setting, variable))).size;

/**
 * "load = 20 Mbps, servers = 2"
 * @param {number} setting
 * @param {(variable: number) => boolean} isNamed
 */
export function describeSetting(setting, isNamed = () => true) {
    const parts = study.variables.map(({title, suffix}, i) => `${title} = ${valueOf(setting, i)}${suffix}`);
    return parts.filter((_, i) => isNamed(i)).join(', ');
}

/** @param {string[]} own The headings that follow those of the variables. */
export const csvHeadings =
    own => [...study.variables.map(({name}) => (own.includes(name) ? `${name}.var` : name)), ...own];

/**
 * One result as a chart shows it, in the unit that reads best. Its axis, readings and figures all use that unit.
 * @param {Scalar} scalar
 */
export function presentScalar(scalar) {
    const {name: unit, factor} = scalar.chosenUnit ?? chooseUnit(scalar.unit, scalar.estimates.map(([mean]) => mean));
    /** @param {number} setting */
    const at = setting => {
        const [mean, halfWidth, count] = scalar.estimates[setting] ?? [null, null, 0];
        const value = isPlottable(mean) ? mean * factor : NaN;
        const reach = isPlottable(halfWidth) ? halfWidth * factor : 0;
        // The mean has at least the digits that its interval can tell apart, and a whole number has all.
        const resolved = reach > 0 ? Math.ceil(Math.log10(Math.abs(value) / reach)) + 1 : 0;
        const digits = Number.isInteger(value) ? 15 : Math.max(5, Math.min(resolved, 12));
        const figure = count === 0 ? '-' : formatNumber(isPlottable(mean) ? value : mean, digits);
        return {value, reach, count, text: reach > 0 ? `${figure} ± ${formatNumber(reach, 3)}` : figure};
    };
    const isWhole = factor === 1 && scalar.estimates.every(([mean]) => mean === null || Number.isInteger(mean));
    return {at, unit, isWhole, title: withUnit(scalar.title, unit)};
}

/** The variable with the most values runs along the axis. The compared one is for the curves, if another varies. */
export function chooseAxisVariable() {
    const merits =
        study.variables.map(({name}, i) => Math.min(countValues(i), name === study.compared ? 1.5 : Infinity));
    return merits.indexOf(Math.max(...merits));
}

/**
 * @param {number} along
 * @returns {{axis: import('../charts/types.js').Axis, places: number[]}} With each setting's place on the axis.
 */
export function makeVariableAxis(along) {
    const {title, unit, numbers} = study.variables[along];
    if (!numbers) {
        const names = [...new Set(allSettings.map(setting => valueOf(setting, along)))];
        const places = allSettings.map(setting => names.indexOf(valueOf(setting, along)));
        return {axis: shortenCategories(withUnit(title, unit), names), places};
    }
    const {name, factor} = chooseUnit(unit, numbers);
    const places = numbers.map(number => number * factor);
    const values = [...new Set(places)].sort((a, b) => a - b);
    const [first, last] = [values[0], values[values.length - 1]];
    // Evenly spaced values, however wide their range, read best on a linear scale.
    const isLog = first > 0 && last >= 100 * first && last - values[values.length - 2] > 4 * (values[1] - first);
    const ticks = values.map(v => ({v, label: formatNumber(v)}));
    const isWhole = values.every(Number.isInteger);
    return {axis: {title: withUnit(title, name), ticks, isLog, margin: 0.06, isWhole}, places};
}

/**
 * @template T
 * @param {T[]} items
 */
const inChunks = items => groupBy(items.keys(), i => Math.floor(i / mostCurves)).map(chunk => chunk.map(i => items[i]));
/** @param {string[]} labels */
const spanOf = labels => (labels.length > 1 ? `${labels[0]} to ${labels[labels.length - 1]}` : labels[0]);

/** @typedef {{label: string, settings: number[], sweep: Sweep}} View The settings that a chart shows together. */

/** The settings as curves over one variable. Each combination of the other variables is a curve. */
export class Sweep {
    /** @param {number} along */
    constructor(along) {
        this.along = along;
        /** @param {number} setting */
        const labelOf = setting => describeSetting(setting, variable => variable !== along);
        const groups = groupBy(allSettings, labelOf);
        // Where the variables move together, as in a settings file, most combinations of the others occur only once.
        const isGrid = groups.length <= allSettings.length * 0.6;
        this.curves = isGrid ? groups.map(group => (groups.length > 1 ? labelOf(group[0]) : '')) : [''];
        this.curveOf = allSettings.map(() => 0);
        if (isGrid) groups.forEach((group, curve) => group.forEach(setting => (this.curveOf[setting] = curve)));
        /** True if no line should join the settings, because other variables jump about between them. */
        this.isScattered = !isGrid && along >= 0 && !this.#movesInStep();
    }

    /** True if each value of the variable comes once, and each numeric variable only rises or only falls with it. */
    #movesInStep() {
        const {numbers: places} = study.variables[this.along];
        const order = [...allSettings].sort((a, b) => (places ? places[a] - places[b] : 0));
        const isMonotonic = (/** @type {Variable} */ {numbers}) => !numbers ||
            [1, -1].some(sign => order.slice(1).every((each, i) => sign * (numbers[each] - numbers[order[i]]) >= 0));
        return countValues(this.along) === allSettings.length && study.variables.every(isMonotonic);
    }

    /**
     * A look means one thing on the whole page: a curve of the sweep or, if that has only one, a setting.
     * @param {number} setting
     */
    lookOf(setting) {
        return this.curves.length > 1 ? this.curveOf[setting] : setting;
    }

    /** @returns {View[]} For the charts of scalars. */
    listCurveViews() {
        return inChunks(groupBy(allSettings, setting => this.curveOf[setting])).map(curves => ({
            settings: curves.flat(),
            label: spanOf(curves.map(([setting]) => this.curves[this.curveOf[setting]])),
            sweep: this,
        }));
    }

    /** @returns {View[]} For histograms and vectors, where each setting is a curve. Ranked settings come in order. */
    listSettingViews() {
        /** @param {number} setting */
        const rankOf = setting => study.settings[setting].rank ?? 0;
        const plotted = allSettings.filter(each => study.settings[each].hasPlots).sort((a, b) => rankOf(a) - rankOf(b));
        const isByPlace = this.curves.length > 1 && study.aims.length === 0;
        return groupBy(plotted, setting => isByPlace && valueOf(setting, this.along)).flatMap(group =>
            inChunks(group).map(settings => ({
                settings,
                label:
                    isByPlace && settings.length === group.length
                        ? describeSetting(settings[0], variable => variable === this.along)
                        : spanOf(settings.map(setting => describeSetting(setting))),
                sweep: this,
            })),
        );
    }
}
