// Charts of values that the page reads while the run goes on.

import {Chart} from '../../report/charts/chart.js';
import {html} from '../../report/charts/elements.js';
import {tracePlot} from '../../report/charts/traces.js';
import {countEarly} from './event_store.js';
import {shortenPath} from './format.js';

const mostCharts = 8;
const mostSamples = 1200;

export class LiveCharts {
    element = html('div', {id: 'charts'}, html('p', {}, 'Click a number in the inspector to chart it.'));
    /** @type {Map<string, {path: string, name: string, unit: string, samples: number[][], figure: HTMLElement,
     *                      chart: Chart}>} */
    #charts = new Map();

    /** @type {(path: string, name: string, unit: string) => void} The path is empty for the run's lateness. */
    add(path, name, unit) {
        const key = path ? `${shortenPath(path)}.${name}` : `lateness (${name})`;
        if (this.#charts.has(key)) return;
        if (this.#charts.size === mostCharts) this.#remove([...this.#charts.keys()][0]);
        const close = html('button', {title: 'Remove this chart', click: () => this.#remove(key)}, '×');
        const figure = this.element.appendChild(html('figure', {}, html('figcaption', {}, key, close)));
        this.#charts.set(key, {path, name, unit, samples: [], figure, chart: new Chart(figure, {name: key})});
    }

    /** @param {string} key */
    #remove(key) {
        this.#charts.get(key)?.chart.dispose();
        this.#charts.get(key)?.figure.remove();
        this.#charts.delete(key);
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
        for (const each of this.#charts.values()) {
            const value = numbers.get(each.path)?.[each.name];
            if (typeof value !== 'number') continue;
            const place = countEarly(each.samples, ([at]) => at < time);
            each.samples.splice(place, each.samples[place]?.[0] === time ? 1 : 0, [time, value]);
            if (each.samples.length > mostSamples) each.samples = each.samples.filter((sample, i) => i % 2 === 0);
        }
    }

    /** @param {number} time The curves end there, also if more is known. */
    draw(time) {
        for (const {name, unit, samples, chart} of this.#charts.values()) {
            const shown = samples.filter(([at]) => at <= time);
            const stretches = shown.map(([at, value], i) => [at, shown[i + 1]?.[0] ?? time, value]);
            const quantity = name.replace(/.*\./, '');
            const plot = tracePlot({quantity, unit, holdsValue: true, curves: [{label: '', stretches}]});
            chart.show({...plot, height: Math.max(60, this.element.clientHeight - 128)});
        }
    }
}
