// Paints a plot as SVG that needs no style sheet: for the page, for saving and for printing.
//
// A plot has the axes `x` and `y`, a `style` and `series`. A series has a `label`, a `colour` and `points`, each with
// x, y, low and high, or null for a gap.

/** Runs of points that can be drawn, with one beyond each end of the window so that lines reach the edge. */
function unbrokenRuns(points, [low, high]) {
    const runs = [[]];
    points.forEach((point, i) => {
        if (!isPlottable(point?.y)) return runs.push([]);
        if ((points[i + 1] ?? point).x >= low && (points[i - 1] ?? point).x <= high) runs.at(-1).push(point);
    });
    return runs.filter(run => run.length > 0);
}

function paintSeries(plot, series, runs, toX, toY) {
    const trace = (points, part) =>
        points.map(point => `${toX(point.x).toFixed(1)} ${toY(point[part]).toFixed(1)}`).join('L');
    const path = (d, attributes) => (d ? [svg('path', {d, ...attributes})] : []);
    const area = {fill: series.colour, 'fill-opacity': 0.15, stroke: 'none'};
    const points = runs.flat();
    const isDense = points.length > 200;
    const parts = [];
    if (plot.style === 'bins') parts.push(path(runs.map(run => `M${trace(run, 'y')}`).join(''), area));
    if (plot.style === 'trace') {
        const banded = runs
            .map(run => run.filter(point => isPlottable(point.low) && isPlottable(point.high)))
            .filter(run => run.some(point => point.low < point.high));
        parts.push(
            path(banded.map(run => `M${trace(run, 'high')}L${trace([...run].reverse(), 'low')}z`).join(''), area),
        );
    }
    if (!plot.x.categories) parts.push(path(runs.map(run => `M${trace(run, 'y')}h0`).join(''), {}));
    if (plot.style === 'estimates') {
        const bars = points.filter(
            point => point.low < point.high && isPlottable(point.low) && isPlottable(point.high),
        );
        parts.push(
            path(
                bars
                    .map(point => `M${trace([point], 'low')}m-3 0h6m-3 0V${toY(point.high).toFixed(1)}m-3 0h6`)
                    .join(''),
                {},
            ),
        );
    }
    if (plot.style === 'estimates' || series.hasDots) {
        parts.push(path(points.map(point => `M${trace([point], 'y')}h0`).join(''), {'stroke-width': isDense ? 3 : 6}));
    }
    return svg(
        'g',
        {
            class: 'series',
            fill: 'none',
            stroke: series.colour,
            'stroke-width': isDense ? 1 : 1.6,
            'stroke-linecap': 'round',
            'stroke-linejoin': 'round',
        },
        parts.flat(),
    );
}

function wrapText(text, width) {
    const lines = [''];
    for (const character of text) {
        if (widthOfText(lines.at(-1) + character) > width) lines.push('');
        lines[lines.length - 1] += character;
    }
    return lines;
}

/** The labels of the x axis: level if they fit, slanted if they are short, and else numbered with a key. */
function arrangeLabels(axis, ticks, pixels) {
    const widest = Math.max(0, ...ticks.map(tick => widthOfText(tick.label)));
    if (!axis.categories || widest + 6 <= pixels / ticks.length) return {ticks, height: 0, key: []};
    if (widest <= 90) return {ticks, isSlanted: true, height: widest * 0.8, key: []};
    return {
        ticks: ticks.map(({v}) => ({v, label: String(v + 1)})),
        height: 0,
        key: ticks.map(({v, label}) => `${v + 1}: ${label}`),
    };
}

let clipCount = 0;

/**
 * Gives the picture, and `xAt(pixel)`. With a `heading` it stands alone, with that heading, a legend and a ground.
 * `zoom` is the part of the x axis to show.
 */
function paint(plot, width, {heading, zoom} = {}) {
    const xRange = zoom ??
        rangeOf(plot.x.marks ?? plot.series.flatMap(series => series.points.map(point => point?.x))) ?? [0, 1];
    const runs = plot.series.map(series => unbrokenRuns(series.points, xRange));
    const heights = runs.flat(2).flatMap(point => [point.y, point.low, point.high]);
    const yRange = rangeOf(plot.y.isLog ? heights.filter(height => height > 0) : heights) ?? [0, 1];

    const parts = [];
    let bottom = 0;
    const write = (text, x, attributes = {}) => {
        for (const line of wrapText(text, width - 12 - (attributes['text-anchor'] ? 0 : x))) {
            parts.push(svg('text', {x, y: (bottom += 16), ...attributes}, line));
        }
    };
    const title = axis => axis.title + (axis.isLog ? ', logarithmic scale' : '');
    const inset = heading ? 8 : 0;
    if (heading) write(heading, inset, {fill: '#1b2330'});
    write(title(plot.y), inset);

    const [top, height] = [bottom + 10, heading ? 300 : 165];
    const y = makeScale(plot.y, yRange, height, roomUp);
    const left =
        inset + Math.max(plot.x.categories ? 44 : 24, 8 + Math.max(...y.ticks.map(tick => widthOfText(tick.label))));
    const length = width - left - 20;
    const x = makeScale(plot.x, xRange, length, roomAlong);
    const toY = value => top + height - Math.max(-1e4, y.place(value));
    const grid = d => svg('path', {d, class: 'grid', stroke: '#8a8f98', 'stroke-opacity': 0.25});
    for (const {v, label} of y.ticks) {
        parts.push(
            grid(`M${left} ${toY(v)}h${length}`),
            svg('text', {x: left - 6, y: toY(v) + 4, 'text-anchor': 'end'}, label),
        );
    }
    const labels = arrangeLabels(plot.x, x.ticks, length);
    for (const {v, label} of labels.ticks) {
        const at = left + x.place(v);
        const slant = labels.isSlanted ? ' translate(4 -4) rotate(-55)' : '';
        parts.push(
            grid(`M${at} ${top}v${height + 4}`),
            svg(
                'text',
                {
                    class: 'x',
                    transform: `translate(${at} ${top + height + 18})${slant}`,
                    'text-anchor': slant ? 'end' : 'middle',
                },
                label,
            ),
        );
    }
    const clip = `clip${++clipCount}`;
    parts.push(
        svg('clipPath', {id: clip}, svg('rect', {x: left - 1, y: top - 4, width: length + 2, height: height + 8})),
    );
    parts.push(
        svg(
            'g',
            {'clip-path': `url(#${clip})`},
            plot.series.map((series, i) => {
                // Estimates stand side by side, so that no interval hides another.
                const places = (plot.x.categories ?? plot.x.marks)?.length;
                const pitch = places
                    ? Math.min(plot.x.categories ? 8 : 3, length / places / (plot.series.length + 1))
                    : 0;
                const shift = (i - (plot.series.length - 1) / 2) * pitch;
                return paintSeries(plot, series, runs[i], value => left + x.place(value) + shift, toY);
            }),
        ),
    );

    bottom = top + height + 20 + labels.height;
    write(title(plot.x), width / 2, {'text-anchor': 'middle'});
    for (const line of labels.key) write(line, inset);
    for (const series of heading ? plot.series.filter(each => each.label) : []) {
        parts.push(svg('rect', {x: left, y: bottom + 7, width: 10, height: 10, rx: 3, fill: series.colour}));
        write(series.label, left + 15);
    }
    bottom += 6 + inset;
    const ground = heading ? [svg('rect', {width, height: bottom, fill: '#fff'})] : [];
    const picture = svg(
        'svg',
        {
            role: 'img',
            'aria-label': `${title(plot.y)} against ${title(plot.x)}`,
            width,
            height: bottom,
            viewBox: `0 0 ${width} ${bottom}`,
            'font-family': 'sans-serif',
            'font-size': 12,
            fill: 'currentColor',
            ...(heading ? {color: '#5d6879'} : {}),
        },
        ground,
        parts,
    );
    return {picture, xAt: pixel => x.valueAt(pixel - left)};
}
