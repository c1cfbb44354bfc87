// A card with a chart: its picture, legend, readings and tools.

function groupBy(items, keyOf) {
    const groups = new Map();
    for (const item of items) groups.get(keyOf(item))?.push(item) ?? groups.set(keyOf(item), [item]);
    return [...groups.values()];
}

/** Lets dygraphs draw a vector, for zooming. It gets no text of the model's, which it would read as HTML. */
function drawZoomable(holder, plot, zoom, onZoom, onPoint) {
    const rows = plot.series
        .flatMap((series, column) =>
            series.points.map((point, i) => {
                const row = [(point ?? series.points[i - 1]).x, ...plot.series.map(() => null)];
                row[column + 1] = isPlottable(point?.y) ? [point.low, point.y, point.high] : [NaN, NaN, NaN];
                return row;
            }),
        )
        .sort((a, b) => a[0] - b[0]);
    const labels = plot.series.map((series, i) => `s${i}`);
    const heights = rangeOf(rows.flat().filter(Array.isArray).flat()) ?? [0, 1];
    const widest = Math.max(0, ...roundTicks(...heights, 165, false, roomUp).map(tick => widthOfText(tick.label)));
    const canvas = html('div');
    holder.replaceChildren(html('div', {}, plot.y.title), canvas, html('div', {class: 'along'}, plot.x.title));
    return new Dygraph(canvas, rows, {
        width: holder.clientWidth,
        height: 194,
        labels: ['x', ...labels],
        legend: 'never',
        dateWindow: zoom ?? null,
        series: Object.fromEntries(
            plot.series.map((series, i) => [labels[i], {color: series.colour, drawPoints: series.hasDots}]),
        ),
        customBars: true,
        connectSeparatedPoints: true,
        fillAlpha: 0.25,
        pointSize: 2.5,
        rightGap: 30,
        xRangePad: 4,
        yRangePad: 8,
        axisLabelFontSize: 12,
        axisLineColor: '#8a8f98',
        gridLineColor: 'rgba(138,143,152,0.25)',
        gridLineWidth: 1,
        axes: {
            x: {axisLabelWidth: 66, ticker: (low, high, pixels) => roundTicks(low, high, pixels, false, roomAlong)},
            y: {
                axisLabelWidth: Math.max(30, widest + 14),
                ticker: (low, high, pixels) => roundTicks(low, high, pixels, plot.y.isWhole, roomUp),
            },
        },
        drawCallback: self => onZoom(self.isZoomed('x') ? self.xAxisRange() : undefined),
        highlightCallback: (event, x) => onPoint(event, x),
    });
}

/** Settings that share their random numbers can give the very same curve, and the last then hides the others. */
function noteCoinciding(series) {
    return groupBy(series, each => each.points.map(point => point && `${point.x} ${point.y}`).join())
        .filter(group => group.length > 1)
        .map(group => `These curves coincide: ${group.map(each => each.label).join('; ')}.`);
}

class Chart {
    /** `getView` gives the settings to show. */
    constructor(figure, data, getView) {
        Object.assign(this, {
            figure,
            data,
            getView,
            kind: chartKinds[data.kind],
            hiddenLabels: new Set(),
            isLog: false,
        });
        this.name = `${data.module}.${data.name}`;
        this.holder = figure.querySelector('.chart');
        this.legend = html('div', {class: 'legend'});
        this.notes = html('p');
        this.reading = html('div', {class: 'reading', hidden: ''});
        this.logButton = html('button', {
            click: () => {
                this.isLog = !this.isLog;
                this.draw();
            },
        });
        this.wholeButton = html('button', {hidden: '', click: () => this.graph.resetZoom()}, 'Whole run');
        const tools = html(
            'div',
            {class: 'tools'},
            html('button', {click: () => saveSvg(this.name, this.paintAlone())}, 'Save SVG'),
            html('button', {click: () => saveCsv(this.name, this.kind.rows(data))}, 'Save CSV'),
            this.kind.figures ? [html('button', {click: () => this.toggleFigures()}, 'Figures'), this.logButton] : [],
            this.wholeButton,
        );
        figure.append(this.legend, this.notes, tools, this.reading);
        this.holder.addEventListener('pointerleave', () => {
            this.reading.hidden = true;
        });
    }

    /** With a `printWidth` it is a still picture of that width. */
    draw(printWidth) {
        const whole = this.kind.plot(this.data, this.getView());
        const drawable = whole.series.filter(series => series.points.some(point => isPlottable(point?.y)));
        const plot = (this.plot = {...whole, series: drawable.filter(series => !this.hiddenLabels.has(series.label))});
        this.logButton.hidden = !plot.series.every(series => series.points.every(point => !point || point.y > 0));
        plot.y.isLog = this.isLog && !this.logButton.hidden;
        this.logButton.textContent = plot.y.isLog ? 'Linear scale' : 'Log scale';
        plot.notes = [...(plot.notes ?? []), ...noteCoinciding(plot.series)];
        this.notes.textContent = plot.notes.join(' ');
        this.legend.replaceChildren(
            ...drawable.filter(series => series.label).map(series => this.makeLegendEntry(series)),
        );

        this.graph?.destroy();
        this.graph = undefined;
        this.width = this.holder.clientWidth;
        if (plot.series.length === 0) {
            this.holder.replaceChildren(html('p', {}, 'No values to plot.'));
        } else if (plot.style === 'trace' && window.Dygraph && !printWidth) {
            const onZoom = zoom => {
                this.zoom = zoom;
                this.wholeButton.hidden = !zoom;
            };
            this.graph = drawZoomable(this.holder, plot, this.zoom, onZoom, (event, x) => this.showReading(event, x));
        } else {
            const {picture, xAt} = paint(plot, printWidth ?? this.width, {zoom: this.zoom});
            const read = event => this.showReading(event, xAt(event.clientX - picture.getBoundingClientRect().left));
            this.holder.replaceChildren(fill(picture, {pointermove: read, click: read}, []));
        }
    }

    makeLegendEntry({label, colour}) {
        const click = () => {
            if (!this.hiddenLabels.delete(label)) this.hiddenLabels.add(label);
            this.draw();
        };
        const swatch = svg('svg', {width: 10, height: 10}, svg('rect', {width: 10, height: 10, rx: 3, fill: colour}));
        return html(
            'button',
            {click, 'aria-pressed': !this.hiddenLabels.has(label), title: 'Show or hide'},
            swatch,
            label,
        );
    }

    /** On the side that the pointer is not. */
    showReading(event, x) {
        const lines = this.plot.read(x, this.plot.series);
        const box = this.figure.getBoundingClientRect();
        const isLeft = event.clientX > box.left + box.width / 2;
        Object.assign(this.reading.style, {left: isLeft ? '14px' : '', right: isLeft ? '' : '14px'});
        this.reading.textContent = lines.join('\n');
        this.reading.hidden = lines.length === 0;
    }

    toggleFigures() {
        const table = this.figure.querySelector('.scroll');
        table ? table.remove() : this.figure.append(tabulate(this.kind.figures(this.data)));
    }

    paintAlone() {
        const remark = this.figure.querySelector('figcaption + p')?.textContent;
        const heading = [this.name + (remark ? ` (${remark})` : ''), ...this.plot.notes].join('. ');
        return paint(this.plot, 720, {heading, zoom: this.zoom}).picture;
    }
}
