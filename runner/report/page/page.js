// Brings the report to life. A chart's data is read, and the chart drawn, only when it comes near the window.

import {Chart} from '../charts/chart.js';
import {html, saveCsv, toFileName} from '../charts/elements.js';
import {plotGantt, weekKind} from './activity_plots.js';
import {makeExplorable} from './network.js';
import {estimatesKind, histogramKind, vectorKind} from './result_plots.js';
import {Sweep, all, allSettings, chooseAxisVariable, countValues, dataOf, describeSetting, study} from './study.js';
import {pathOf, plotEffects, plotRanking, plotTradeOffs} from './study_plots.js';

/** @typedef {import('../charts/types.js').Plot} Plot */
/** @typedef {import('./study.js').Scalar} Scalar */
/** @typedef {import('./study.js').View} View */

/** @type {Record<string, import('./result_plots.js').ChartKind>} By the `kind` in a card's data. */
const chartKinds = {estimates: estimatesKind, histogram: histogramKind, vector: vectorKind, week: weekKind};

/** @type {Map<Element, string>} A name for the files that each card saves. No two cards have the same. */
const fileNames = new Map();
const takenNames = new Set();
for (const figure of all('figure')) {
    const section = figure.closest('section')?.id.toLowerCase() ?? '';
    const stem =
        toFileName([figure.dataset.name, section === 'differences' && section].filter(Boolean).join('.') || section);
    let name = stem;
    for (let count = 2; takenNames.has(name.toLowerCase()); ++count) name = `${stem}-${count}`;
    takenNames.add(name.toLowerCase());
    fileNames.set(figure, name);
}
/** @param {Element} figure */
const fileNameOf = figure => fileNames.get(figure) ?? '';

/** @type {Map<Element, (figure: HTMLElement) => Plot>} How each section makes its plots, as the reader has chosen. */
const plotters = new Map();
/** @type {Map<HTMLElement, Chart>} */
const charts = new Map();

/** @param {HTMLElement} figure */
function makePlot(figure) {
    const plotter = plotters.get(figure.closest('section') ?? figure);
    if (plotter) return plotter(figure);
    const data = dataOf(figure);
    return chartKinds[data.kind].plot(data, {label: '', settings: allSettings, sweep: firstSweep});
}

/** @param {HTMLElement} figure */
function chartOf(figure) {
    let chart = charts.get(figure);
    if (!chart) {
        const remark = figure.querySelector('figcaption + p')?.textContent;
        const subject = figure.dataset.heading ?? figure.dataset.name ?? figure.closest('section')?.id;
        chart = new Chart(figure, {name: fileNameOf(figure), heading: `${subject}${remark ? ` (${remark})` : ''}`});
        charts.set(figure, chart);
        chart.show(makePlot(figure));
    }
    return chart;
}

/**
 * Adds a list to the choices above a section's charts. They are drawn anew when it changes.
 * @param {HTMLElement} section
 * @param {string} label
 * @param {string[]} options
 * @param {number} chosen
 * @param {() => void} [onChange]
 */
function offerChoice(section, label, options, chosen, onChange) {
    const change = () => {
        onChange?.();
        for (const figure of all('figure', section)) {
            charts.get(figure)?.resetZoom();
            charts.get(figure)?.show(makePlot(figure));
        }
    };
    const list = html('select', {change}, options.map(option => html('option', {}, option)));
    list.selectedIndex = Math.max(chosen, 0);
    if (!section.querySelector('.choices')) section.querySelector('.cards')?.before(html('div', {class: 'choices'}));
    section.querySelector('.choices')?.append(html('label', options.length > 1 ? {} : {hidden: ''}, `${label} `, list));
    return list;
}

const firstSweep = new Sweep(chooseAxisVariable());
const varied = [...study.variables.keys()].filter(variable => countValues(variable) > 1);

/**
 * Lets the reader choose which settings the section's charts show. At first they show the best one, if there is one.
 * @param {HTMLElement} section
 */
function offerViews(section) {
    const isSweep = section.dataset.views === 'sweep';
    let views = isSweep ? firstSweep.listCurveViews() : firstSweep.listSettingViews();
    const findBest = () => views.findIndex(view => view.settings.includes(study.best ?? -1));
    if (isSweep) {
        const titles = varied.map(variable => study.variables[variable].title);
        const along = offerChoice(section, 'Along the axis:', titles, varied.indexOf(firstSweep.along), () => {
            views = new Sweep(varied[along.selectedIndex]).listCurveViews();
            shown.replaceChildren(...views.map(view => html('option', {}, view.label)));
            shown.selectedIndex = Math.max(findBest(), 0);
            shown.parentElement?.toggleAttribute('hidden', views.length < 2);
        });
        along.classList.add('along');
    }
    const shown =
        offerChoice(section, 'Too many curves for one chart. Shown:', views.map(view => view.label), findBest());
    plotters.set(section, figure => {
        const data = dataOf(figure);
        return chartKinds[data.kind].plot(data, views[shown.selectedIndex]);
    });
}

/** @param {HTMLElement} section */
function offerGanttCharts(section) {
    /** @type {import('./activity_plots.js').ActivityLog[]} */
    const logs = dataOf(section);
    const label = logs.length < study.settings.length ? `Setting, of the first ${logs.length}:` : 'Setting:';
    const shown = offerChoice(section, label, logs.map(log => describeSetting(log.setting)), 0);
    plotters.set(section, () => plotGantt(logs[shown.selectedIndex]));
}

/** The results that have charts, and then the numeric variables, which can stand for a cost. */
function listQuantities() {
    /** @type {Scalar[]} */
    const results = all('#Results figure:has(.chart)').map(dataOf);
    /** @type {Scalar[]} */
    const variables = varied.flatMap(variable => {
        const {name, title, unit, numbers} = study.variables[variable];
        return numbers ? {module: '', name: `$${name}`, title, unit, estimates: numbers.map(x => [x, null, 1])} : [];
    });
    return {results, variables};
}

/** @param {Scalar} scalar */
const describeQuantity = scalar =>
    (scalar.name.endsWith(scalar.title) ? pathOf(scalar) : `${scalar.title}: ${pathOf(scalar)}`);

function offerStudyCharts() {
    const [ranking, tradeOffs, effects] = ['Ranking', 'Trade-offs', 'Effects'].map(id => document.getElementById(id));
    if (!ranking && !tradeOffs && !effects) return;
    const {results, variables} = listQuantities();
    const quantities = [...results, ...variables];
    /** @param {number} place */
    const findAim = place => results.findIndex(scalar => pathOf(scalar) === study.aims[place]?.path);
    const objective = Math.max(findAim(0), 0);
    if (ranking) plotters.set(ranking, () => plotRanking(results[objective]));
    if (effects) {
        const result = offerChoice(effects, 'On', results.map(describeQuantity), objective);
        plotters.set(effects, () => plotEffects(results[result.selectedIndex]));
    }
    if (!tradeOffs) return;
    /** @param {Scalar} scalar */
    const varies = scalar => new Set(scalar.estimates.map(([mean]) => mean)).size > 1;
    // Two figures of one statistic, such as its mean and its median, hardly ever trade off.
    const statisticOf = (/** @type {Scalar} */ scalar) => scalar.name.split(':')[0];
    const rivals = quantities.filter((each, i) => i !== objective && varies(each));
    const unlike = rivals.find(each => statisticOf(each) !== statisticOf(quantities[objective]));
    const rival = findAim(1) >= 0 ? findAim(1) : quantities.indexOf(unlike ?? rivals[0]);
    const [across, up] = [rival, objective].map((first, axis) => {
        /** @param {number} place */
        const findSense = place =>
            Number(study.aims.some(aim => aim.isMaximised && aim.path === pathOf(quantities[place])));
        const quantity =
            offerChoice(tradeOffs, axis ? 'Up:' : 'Across:', quantities.map(describeQuantity), first, () => {
                sense.selectedIndex = findSense(quantity.selectedIndex);
            });
        const sense =
            offerChoice(tradeOffs, 'where', ['lower is better', 'higher is better'], findSense(quantity.selectedIndex));
        return () => ({scalar: quantities[quantity.selectedIndex], isMaximised: sense.selectedIndex === 1});
    });
    plotters.set(tradeOffs, () => {
        const aims = [across(), up()];
        // Results of two modules may have one title, and then only their paths tell the axes apart.
        const isAlike = aims[0].scalar.title === aims[1].scalar.title;
        const [x, y] = aims.map(aim => (isAlike ? {...aim, scalar: {...aim.scalar, title: pathOf(aim.scalar)}} : aim));
        return plotTradeOffs(x, y);
    });
}

/** @param {HTMLElement} figure */
const isShown = figure => !figure.closest('[hidden], details:not([open])');

/** @param {HTMLElement[]} figures */
function drawWhenNear(figures) {
    /** @param {IntersectionObserverEntry[]} entries */
    const draw = entries => {
        for (const {target, isIntersecting} of entries) {
            if (isIntersecting && target instanceof HTMLElement) chartOf(target);
        }
    };
    const observer = new IntersectionObserver(draw, {rootMargin: '800px'});
    for (const figure of figures) observer.observe(figure);
    // The observer reports only after the first frame, which is the one that a screenshot takes.
    if (scrollY === 0)
        figures.filter(each => isShown(each) && each.getBoundingClientRect().top < innerHeight).forEach(chartOf);

    addEventListener('beforeprint', () => {
        for (const figure of figures.filter(isShown)) chartOf(figure).draw(figure.closest('.wide') ? 670 : 320);
    });
    addEventListener('afterprint', () => charts.forEach(chart => chart.draw()));
}

const unmatched = html('p', {id: 'unmatched', class: 'warning', hidden: ''}, 'No result on this page has such a name.');

/**
 * Keeps the cards and rows in which every word occurs: in the result's path or title, or in the section's heading.
 * @param {string} text
 */
function filterResults(text) {
    const words = text.toLowerCase().split(/[\s*]+/).filter(Boolean);
    /** @param {string} name */
    const matches = name => words.every(word => name.toLowerCase().includes(word));
    for (const figure of all('figure')) {
        const {name = '', heading = ''} = figure.dataset;
        const about = `${figure.closest('section')?.id} ${heading} ${name}`;
        const rows = figure.classList.contains('list') ? all('tr', figure).slice(1) : [];
        for (const row of rows) row.hidden = !matches(`${about}.${row.firstChild?.textContent}`);
        figure.hidden = rows.length > 0 ? rows.every(row => row.hidden) : !matches(about);
    }
    for (const group of all('section, section > details')) {
        const hasMatch = all('figure', group).some(figure => !figure.hidden) || (group.id !== '' && matches(group.id));
        group.hidden = words.length > 0 && !hasMatch;
        if (group instanceof HTMLDetailsElement) group.open = words.length > 0;
    }
    unmatched.hidden = all('section').some(section => !section.hidden);
}

for (const figure of all('figure:has(.drawing)')) makeExplorable(figure, fileNameOf(figure));
for (const figure of all('figure:has(table):has(script)')) {
    const click = () => saveCsv(fileNameOf(figure), dataOf(figure).rows);
    figure.append(html('div', {class: 'tools'}, html('button', {click}, 'Save CSV')));
}
all('section[data-views]').forEach(offerViews);
all('#Activities').forEach(offerGanttCharts);
offerStudyCharts();
drawWhenNear(all('figure:has(.chart)'));
const filter =
    html('input', {type: 'search', placeholder: 'Filter results by name', 'aria-label': 'Filter results by name'});
filter.addEventListener('input', () => filterResults(filter.value));
document.querySelector('nav')?.append(filter);
document.querySelector('main')?.append(unmatched);
