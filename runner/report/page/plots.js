// Turns a card's data into a plot for the painter, and into rows for a CSV file.
//
// A plot also has `read(x)`, the lines of text for that place. Its series are made for the settings of one `view`.

const study = JSON.parse(document.getElementById('study').textContent);
const hasCurves = study.curves.length > 1;

// Okabe and Ito's colours stay apart for colour-blind readers. Further ones go round the hues, so none comes twice.
const palette = ['#1a85c7', '#e69f00', '#009e73', '#d55e00', '#cc79a7', '#56b4e9', '#7a5bd0', '#8c6d31'];
const colourAt = index =>
    palette[index] ?? `hsl(${((index * 137.508) % 360).toFixed(1)}, 60%, ${38 + (index % 3) * 8}%)`;
/** A colour means one thing on the whole page: a curve of the sweep or, if that has only one, a setting. */
const colourOfSetting = index => colourAt(hasCurves ? study.settings[index].curve : index);

const namedValues = (label, text) => (label ? `${label}: ${text}` : text);
const csvHeadings = own => [...study.variables.map(name => (own.includes(name) ? `${name}.var` : name)), ...own];

function sweepAxis() {
    const {label, unit, categories} = study.axis;
    if (categories.length > 0) return {...shortenCategories(label, categories), factor: 1};
    const values = [...new Set(study.settings.map(setting => setting.x))].sort((a, b) => a - b);
    const {name, factor} = chooseUnit(unit, values);
    const marks = values.map(value => value * factor);
    // Evenly spaced values, however wide their range, read best on a linear scale.
    const isLog =
        values[0] > 0 &&
        values.at(-1) >= 100 * values[0] &&
        values.at(-1) - values.at(-2) > 4 * (values[1] - values[0]);
    return {title: withUnit(label, name), factor, marks, isLog, margin: 0.06, isWhole: marks.every(Number.isInteger)};
}

/** `data.estimates` has [mean, half-width, count, text] for each setting. */
const estimates = {
    plot(data, view) {
        const x = sweepAxis();
        const {name, factor} = chooseUnit(
            data.unit,
            data.estimates.map(([mean]) => mean),
        );
        const series = study.curves.map((label, curve) => ({
            label,
            colour: hasCurves ? colourAt(curve) : 'currentColor',
            points: [],
        }));
        for (const index of [...view].sort((a, b) => study.settings[a].x - study.settings[b].x)) {
            const setting = study.settings[index];
            const [mean, halfWidth, , text] = data.estimates[index];
            const reach = isPlottable(halfWidth) ? halfWidth : 0;
            series[setting.curve].points.push(
                !isPlottable(mean)
                    ? null
                    : {
                          x: setting.x * x.factor,
                          y: mean * factor,
                          low: (mean - reach) * factor,
                          high: (mean + reach) * factor,
                          reading: `${setting.label}: ${text} ${data.unit}`,
                      },
            );
        }
        const read = (at, shown) => {
            const points = shown.flatMap(each => each.points).filter(Boolean);
            const nearest = Math.min(...points.map(point => Math.abs(point.x - at)));
            return points.filter(point => Math.abs(point.x - at) === nearest).map(point => point.reading);
        };
        const isWhole = factor === 1 && data.estimates.every(([mean]) => mean === null || Number.isInteger(mean));
        return {style: 'estimates', x, y: {title: withUnit(data.name, name), margin: 0.05, isWhole}, series, read};
    },
    rows: data => [
        csvHeadings(['module', 'name', 'unit', 'mean', 'halfwidth', 'runs']),
        ...data.estimates.map(([mean, halfWidth, count], i) => [
            ...study.settings[i].values,
            data.module,
            data.name,
            data.unit,
            mean,
            halfWidth,
            count,
        ]),
    ],
    figures: data => [
        [...study.variables, withUnit('value', data.unit)],
        ...data.estimates.map(([, , , text], i) => [...study.settings[i].values, text]),
    ],
};

const curvesInView = (data, view) => data.curves.filter(curve => view.includes(curve.setting));
const startSeries = curve => ({
    label: study.settings[curve.setting].label,
    colour: colourOfSetting(curve.setting),
    curve,
});
const startRow = (data, curve) => [
    ...study.settings[curve.setting].values,
    curve.run,
    data.module,
    data.name,
    data.unit,
];

/** A curve has `edges`, `bins`, their total `weight`, an `underflow` and an `overflow`. */
const histogram = {
    plot(data, view) {
        const edges = data.curves.flatMap(curve => curve.edges);
        const {name, factor} = chooseUnit(data.unit, edges);
        // Densities, because the settings' bins differ in width.
        const series = curvesInView(data, view).map(curve => ({
            ...startSeries(curve),
            points: curve.bins.flatMap((weight, i) => {
                const [low, high] = [curve.edges[i] * factor, curve.edges[i + 1] * factor];
                const y = weight / curve.weight / (high - low);
                return [
                    ...(i === 0 ? [{x: low, y: 0}] : []),
                    {x: low, y},
                    {x: high, y},
                    ...(i === curve.bins.length - 1 ? [{x: high, y: 0}] : []),
                ];
            }),
        }));
        const percent = (curve, weight) => `${formatNumber((100 * weight) / curve.weight, 3)}%`;
        const read = (at, shown) =>
            shown.flatMap(({label, curve}) => {
                const i = curve.edges.findIndex(edge => edge * factor > at) - 1;
                if (i < 0) return [];
                const [low, high] = [i, i + 1].map(edge => formatNumber(curve.edges[edge] * factor));
                return namedValues(label, `${percent(curve, curve.bins[i])} from ${low} to ${high} ${name}`);
            });
        const notes = series
            .filter(({curve}) => curve.underflow + curve.overflow > 0)
            .map(({label, curve}) =>
                namedValues(label, `${percent(curve, curve.underflow + curve.overflow)} lie outside the bins.`),
            );
        const per = name ? `, per ${name.replace(/(minute|hour|day)s$/, '$1')}` : '';
        return {
            style: 'bins',
            series,
            read,
            notes,
            x: {title: withUnit(data.quantity, name), isWhole: edges.every(edge => Number.isInteger(edge * factor))},
            y: {title: `density${data.isWeighted ? ' of time' : ''}${per}`, margin: 0.05, startsAtZero: true},
        };
    },
    rows: data => [
        csvHeadings(['run', 'module', 'name', 'unit', 'lower', 'upper', 'value']),
        ...data.curves.flatMap(curve => {
            const edges = ['-inf', ...curve.edges, 'inf'];
            return [curve.underflow, ...curve.bins, curve.overflow].map((weight, i) => [
                ...startRow(data, curve),
                edges[i],
                edges[i + 1],
                weight,
            ]);
        }),
    ],
};

/** Each of a curve's stretches is [from, until, value], [from, until, mean, min, max], or null for a gap. */
const vector = {
    plot(data, view) {
        const all = data.curves.flatMap(curve => curve.stretches).filter(Boolean);
        const time = chooseUnit(
            's',
            all.map(stretch => Number(stretch[1])),
        );
        const {name, factor} = chooseUnit(
            data.unit,
            all.map(stretch => stretch.at(-1)),
        );
        const scale = value => (isPlottable(value) ? value * factor : NaN);
        const series = curvesInView(data, view).map(curve => ({
            ...startSeries(curve),
            hasDots: !data.holdsValue && curve.stretches.length <= 100,
            points: curve.stretches.flatMap(stretch => {
                if (!stretch) return [null];
                const [from, until, mean, min = mean, max = mean] = stretch;
                return [...new Set([from, until])].map(x => ({
                    x: Number(x) * time.factor,
                    y: scale(mean),
                    low: scale(min),
                    high: scale(max),
                    stretch,
                }));
            }),
        }));
        const read = (at, shown) =>
            shown.flatMap(({label, points}) => {
                const i = points.findLastIndex(point => point && point.x <= at);
                if (i < 0 || (!points[i + 1] && points[i].x < at)) return [];
                const [from, until, mean, min, max] = points[i].stretch;
                const band = min === undefined ? '' : ` on average, ${formatNumber(min)} to ${formatNumber(max)},`;
                const when = from === until ? `at ${from} s` : `from ${from} s to ${until} s`;
                return namedValues(label, `${formatNumber(mean)}${data.unit && ' '}${data.unit}${band} ${when}`);
            });
        const isWhole = factor === 1 && all.every(stretch => Number.isInteger(stretch.at(-1)));
        const notes = [...new Set(series.map(({curve}) => curve.width).filter(Boolean))];
        return {
            style: 'trace',
            series,
            read,
            x: {title: withUnit('simulated time', time.name)},
            y: {title: withUnit(data.quantity, name), margin: 0.05, isWhole},
            notes: notes.length
                ? [`The line is the mean of each ${notes.join(' or ')}, and the band reaches its extremes.`]
                : [],
        };
    },
    rows: data => [
        csvHeadings(['run', 'module', 'name', 'unit', 'time', 'until', 'value', 'min', 'max']),
        ...data.curves.flatMap(curve =>
            curve.stretches
                .filter(Boolean)
                .map(([from, until, value, min, max]) => [...startRow(data, curve), from, until, value, min, max]),
        ),
    ],
};

const chartKinds = {estimates, histogram, vector};
