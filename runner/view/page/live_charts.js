// Charts of values that the page reads while the run goes on. The run's history fills in what the page has not seen.

import {Chart} from '../../report/charts/chart.js';
import {html} from '../../report/charts/elements.js';
import {tracePlot} from '../../report/charts/traces.js';
import {countEarly} from './event_store.js';
import {getStartDate, shortenPath} from './format.js';

/** @typedef {{until: string, numbers: string[][]}} HistoryRequest */
/**
 * @typedef {object} LiveChart
 * @property {string} path Empty for the run's lateness.
 * @property {string} name
 * @property {string} unit
 * @property {number[][]} samples Times and values, in the order of time.
 * @property {number} historyEnd Up to this time, a history has given all that it can.
 * @property {HTMLElement} figure
 * @property {Chart} chart
 */

const mostCharts = 8;
const mostSamples = 4000;
/** The share of the time axis that may lack a history, so that not every step starts a repeat of the run. */
const widestGap = 0.02;

/** @type {(chart: LiveChart, time: number, value: unknown) => void} */
function addSample(chart, time, value) {
    if (typeof value !== 'number') return;
    const place = countEarly(chart.samples, ([at]) => at < time);
    chart.samples.splice(place, chart.samples[place]?.[0] === time ? 1 : 0, [time, value]);
    if (chart.samples.length <= mostSamples) return;
    chart.samples = thin(chart.samples);
}

/**
 * Thins by time, and not by count, which keeps the early part of a long run. Each slice of time keeps its first
 * sample, its extremes and the samples that end them.
 * @param {number[][]} samples
 */
function thin(samples) {
    const width = (10 * (samples[samples.length - 1][0] - samples[0][0])) / mostSamples;
    /** @type {Map<number, number[]>} The indices of the first, the lowest and the highest. */
    const slices = new Map();
    samples.forEach(([at, value], i) => {
        const slice = Math.floor(at / width);
        const [first, low, high] = slices.get(slice) ?? [i, i, i];
        slices.set(slice, [first, value < samples[low][1] ? i : low, value > samples[high][1] ? i : high]);
    });
    const kept = new Set([...slices.values()].flatMap(([first, low, high]) => [first, low, low + 1, high, high + 1]));
    return samples.filter((sample, i) => kept.has(i));
}

export class LiveCharts {
    element = html('div', {id: 'charts'}, html('p', {}, 'Click a number in the inspector to chart it.'));
    /** @type {Map<string, LiveChart>} */
    #charts = new Map();
    /** @type {{request: HistoryRequest, charts: LiveChart[]} | undefined} The history that is being read. */
    #history;
    /** It changes whenever the charts have to be drawn again though the time has not moved. */
    version = 0;

    /** @type {(path: string, name: string, unit: string) => void} The path is empty for the run's lateness. */
    add(path, name, unit) {
        const key = path ? `${shortenPath(path)}.${name}` : `lateness (${name})`;
        if (this.#charts.has(key)) return;
        if (this.#charts.size === mostCharts) this.#remove([...this.#charts.keys()][0]);
        const close = html('button', {title: 'Remove this chart', click: () => this.#remove(key)}, '×');
        const figure = this.element.appendChild(html('figure', {}, html('figcaption', {}, key, close)));
        const chart = new Chart(figure, {name: key});
        this.#charts.set(key, {path, name, unit, samples: [], historyEnd: path ? -Infinity : Infinity, figure, chart});
        this.#history = undefined;
    }

    /** @param {string} key */
    #remove(key) {
        this.#charts.get(key)?.chart.dispose();
        this.#charts.get(key)?.figure.remove();
        this.#charts.delete(key);
        this.#history = undefined;
        ++this.version;
    }

    /** The modules whose numbers are needed. */
    listPaths() {
        return [...new Set([...this.#charts.values()].flatMap(({path}) => path || []))];
    }

    /**
     * @param {number} time
     * @param {Map<string, Record<string, number | null> | undefined>} numbers By path.
     */
    sample(time, numbers) {
        for (const each of this.#charts.values()) addSample(each, time, numbers.get(each.path)?.[each.name]);
    }

    /**
     * Reads some more of the history of the charts that have gaps before that time. True if there is more to read.
     * @param {number} start Of the run.
     * @param {string} until
     * @param {(request: HistoryRequest) => Promise<import('./types.js').Reply>} ask
     */
    async fillGaps(start, until, ask) {
        const end = Number(until);
        /** @param {LiveChart} chart What the page has sampled itself may lack peaks, and so does not count. */
        const hasGap = ({historyEnd}) => end - Math.max(start, historyEnd) > widestGap * (end - start);
        if (!this.#history) {
            const charts = [...this.#charts.values()].filter(hasGap);
            if (charts.length === 0) return false;
            this.#history = {request: {until, numbers: charts.map(({path, name}) => [path, name])}, charts};
        }
        const {request, charts} = this.#history;
        const {result = {rows: [], is_complete: true}} = await ask(request);
        charts.forEach((chart, i) => {
            for (const row of result.rows) addSample(chart, row[0], row[i + 1]);
            if (result.is_complete) chart.historyEnd = Number(request.until);
            chart.figure.ariaBusy = String(!result.is_complete);
        });
        if (result.is_complete) this.#history = undefined;
        ++this.version;
        return true;
    }

    /** @param {number} time The curves end there, also if more is known. */
    draw(time) {
        for (const {name, unit, samples, chart} of this.#charts.values()) {
            const shown = samples.filter(([at]) => at <= time);
            const stretches = shown.map(([at, value], i) => [at, shown[i + 1]?.[0] ?? time, value]);
            const quantity = name.replace(/.*\./, '');
            const curves = [{label: '', stretches}];
            const plot = tracePlot({quantity, unit, holdsValue: true, curves, date: getStartDate()});
            chart.show({...plot, height: Math.max(60, this.element.clientHeight - 128)});
        }
    }
}
