// Brings the page to life. A chart's data is read, and the chart drawn, only when it comes near the window.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const dataOf = figure => JSON.parse(figure.querySelector('script').textContent);

const chunksOf = (items, size) =>
    groupBy(items.keys(), i => Math.floor(i / size)).map(chunk => chunk.map(i => items[i]));
const spanOf = labels => (labels.length > 1 ? `${labels[0]} to ${labels.at(-1)}` : labels[0]);

/** More curves than this cannot be told apart, so a list chooses among views of the settings. */
const mostCurves = 8;

function listViews(kind) {
    const settings = [...study.settings.keys()];
    if (kind === 'sweep') {
        return chunksOf(
            groupBy(settings, i => study.settings[i].curve),
            mostCurves,
        ).map(curves => ({
            settings: curves.flat(),
            label: spanOf(curves.map(([i]) => study.curves[study.settings[i].curve])),
        }));
    }
    const groups = groupBy(
        settings.filter(i => study.settings[i].hasPlots),
        i => (hasCurves ? study.settings[i].x : 0),
    );
    return groups.flatMap(group =>
        chunksOf(group, mostCurves).map(chunk => ({
            settings: chunk,
            label:
                hasCurves && chunk.length === group.length
                    ? study.settings[chunk[0]].place
                    : spanOf(chunk.map(i => study.settings[i].label)),
        })),
    );
}

const viewOfSection = new Map();
const charts = new Map();

function offerViews(section) {
    const views = listViews(section.dataset.views);
    viewOfSection.set(section, views[0].settings);
    if (views.length < 2) return;
    const change = event => {
        viewOfSection.set(section, views[event.target.selectedIndex].settings);
        for (const figure of all('figure', section)) {
            if (!charts.has(figure)) continue;
            charts.get(figure).width = undefined;
            refresh(figure);
        }
    };
    const total = views.reduce((sum, view) => sum + view.settings.length, 0);
    section.querySelector('.cards').before(
        html(
            'label',
            {class: 'views'},
            `The ${total} settings are too many for one chart. Shown: `,
            html(
                'select',
                {change},
                views.map(view => html('option', {}, view.label)),
            ),
        ),
    );
}

function chartOf(figure) {
    if (!charts.has(figure)) {
        charts.set(figure, new Chart(figure, dataOf(figure), () => viewOfSection.get(figure.closest('section'))));
    }
    return charts.get(figure);
}

const isShown = figure => !figure.closest('[hidden], details:not([open])');
let isPrinting = false;

function refresh(figure) {
    if (isPrinting || !isShown(figure)) return;
    const chart = chartOf(figure);
    if (chart.width !== chart.holder.clientWidth) chart.draw();
}

function watchCharts(figures) {
    const onResize = new ResizeObserver(entries =>
        requestAnimationFrame(() => entries.forEach(entry => refresh(entry.target))),
    );
    const onApproach = new IntersectionObserver(
        entries => {
            for (const {target} of entries.filter(entry => entry.isIntersecting)) {
                refresh(target);
                onResize.observe(target);
            }
        },
        {rootMargin: '800px'},
    );
    for (const figure of figures) onApproach.observe(figure);
    // The observer reports only after the first frame, which is the one that a screenshot takes.
    const isInWindow = figure => isShown(figure) && figure.getBoundingClientRect().top < innerHeight;
    if (scrollY === 0) figures.filter(isInWindow).forEach(refresh);

    addEventListener('beforeprint', () => {
        isPrinting = true;
        for (const figure of figures.filter(isShown)) chartOf(figure).draw(figure.closest('.wide') ? 670 : 320);
    });
    addEventListener('afterprint', () => {
        isPrinting = false;
        for (const [figure, chart] of charts) {
            chart.width = undefined;
            refresh(figure);
        }
    });
}

/** Keeps the results whose name holds every word. */
function filterResults(text) {
    const words = text
        .toLowerCase()
        .split(/[\s*]+/)
        .filter(Boolean);
    const matches = name => words.every(word => name.toLowerCase().includes(word));
    const figures = all('figure[data-name]');
    for (const figure of figures) {
        const rows = figure.classList.contains('list') ? all('tr', figure).slice(1) : [];
        for (const row of rows) row.hidden = !matches(`${figure.dataset.name}.${row.cells[0].textContent}`);
        figure.hidden = rows.length > 0 ? rows.every(row => row.hidden) : !matches(figure.dataset.name);
    }
    for (const group of all('section, section > details')) {
        const inside = all('figure[data-name]', group);
        group.hidden = words.length > 0 && inside.every(figure => figure.hidden);
        if (group.tagName === 'DETAILS') group.open = words.length > 0;
    }
    document.getElementById('unmatched').hidden = words.length === 0 || figures.some(figure => !figure.hidden);
}

function addTool(figure, label, click) {
    figure.append(html('div', {class: 'tools'}, html('button', {click}, label)));
}

for (const figure of all('figure:has(.drawing)')) {
    const picture = figure.querySelector('svg');
    const original = picture.cloneNode(true);
    addTool(figure, 'Save SVG', () => saveSvg('network', original));
    // Names must stay readable, so a drawing with names scrolls where one of dots shrinks.
    const width = picture.width.baseVal.value;
    Object.assign(picture.style, {maxWidth: '100%', minWidth: picture.querySelector('text') ? `${0.8 * width}px` : ''});
}
for (const figure of all('figure:has(table):has(script)')) {
    addTool(figure, 'Save CSV', () => saveCsv(figure.dataset.name, dataOf(figure).rows));
}
all('section[data-views]').forEach(offerViews);
watchCharts(all('figure:has(.chart)'));
document
    .querySelector('nav')
    .append(
        html('input', {
            type: 'search',
            placeholder: 'Filter results by name',
            'aria-label': 'Filter results by name',
            input: event => filterResults(event.target.value),
        }),
    );
document
    .querySelector('main')
    .append(html('p', {id: 'unmatched', class: 'warning', hidden: ''}, 'No result on this page has such a name.'));
