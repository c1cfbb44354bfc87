// A chart in a card, with its legend, notes, reading, zoom and tools.

import {isPlottable} from './axes.js';
import {fill, groupBy, html, saveCsv, saveSvg, svg, tabulate} from './elements.js';
import {followPointer} from './gestures.js';
import {drawSample} from './marks.js';
import {paint} from './painter.js';

/** @typedef {import('./gestures.js').Place} Place */
/** @typedef {import('./types.js').Interval} Interval */
/** @typedef {import('./types.js').Plot} Plot */
/** @typedef {import('./types.js').Point} Point */
/** @typedef {import('./types.js').Series} Series */

const savedWidth = 640;
/** A drag zooms only those axes along which it goes this many pixels. */
const leastZoomDrag = 16;

/**
 * @param {Series[]} shown
 * @param {(point: Point) => number} distanceOf
 */
function readClosest(shown, distanceOf) {
    const own = shown.filter(series => !series.isRinged);
    const points = own.flatMap(series => series.points.flatMap(point => (point?.reading ? [point] : [])));
    const least = points.reduce((best, point) => Math.min(best, distanceOf(point)), Infinity);
    return points.filter(point => distanceOf(point) === least).map(point => point.reading ?? '').slice(0, 12);
}

/** @type {Plot['read']} The `reading` of the points that are nearest along the x axis. */
export const readColumn = (x, shown, y, pixel) =>
    readClosest(shown, point => Math.abs(pixel(point)[0] - pixel({x, y})[0]));

/** @type {Plot['read']} The `reading` of the points that are nearest along the y axis. */
export const readRow = (x, shown, y) => readClosest(shown, point => Math.abs(point.y - y));

/** @type {Plot['read']} The `reading` of the points that are nearest in the picture. */
export const readNearest = (x, shown, y, pixel) =>
    readClosest(shown, point => Math.hypot(...pixel(point).map((each, i) => each - pixel({x, y})[i])));

/**
 * Settings that share their random numbers can give the very same curve, and the last then hides the others.
 * @param {Series[]} series
 */
function noteCoinciding(series) {
    if (series.length < 2) return [];
    return groupBy(series, each => each.points.map(point => point && `${point.x} ${point.y}`).join())
        .filter(group => group.length > 1)
        .map(group => `These curves coincide: ${group.map(each => each.label).join('; ')}.`);
}

/** @type {(label: string, click: () => void) => HTMLButtonElement} */
const button = (label, click) => html('button', {type: 'button', click}, label);

export class Chart {
    /** @type {Plot | undefined} As it was given. */
    #whole;
    /** @type {Plot | undefined} Without the series that are hidden. */
    #shown;
    /** @type {import('./painter.js').Painting | undefined} */
    #painting;
    /** @type {import('./types.js').Zoom} */
    #zoom = {};
    /** @type {Place | undefined} Where the pointer is. */
    #pointer;
    /** @type {number | undefined} The value of x that was last read, on which the buttons zoom. */
    #focus;
    /** @type {Place | undefined} How far a drag has panned. */
    #panned;
    /** @type {Set<string>} */
    #hiddenLabels = new Set();
    #isLog = false;
    #width = 0;

    #holder;
    #legend = html('div', {class: 'legend'});
    #notes = html('p', {class: 'notes'});
    #reading = html('div', {class: 'reading', hidden: ''});
    #selection = html('div', {class: 'selection', hidden: ''});
    #figures = html('div', {hidden: ''});
    #buttons = {
        figures: button('Figures', () => this.#change(() => (this.#figures.hidden = !this.#figures.hidden))),
        log: button('Log scale', () => this.#change(() => ([this.#isLog, this.#zoom.y] = [!this.#isLog, undefined]))),
        zoomIn: button('Zoom in', () => this.#scale(0.4)),
        zoomOut: button('Show all', () => this.#change(() => (this.#zoom = {}))),
    };
    #resizes = new ResizeObserver(() => requestAnimationFrame(() => this.#fit()));
    /** A finger cannot leave the chart, so its reading goes when something else is touched. */
    #dismiss = (/** @type {Event} */ event) => event.composedPath().includes(this.#holder) || this.#point();

    /**
     * @param {HTMLElement} figure The chart goes into its element of the class "chart", or else at its end.
     * @param {object} names
     * @param {string} names.name For saved files.
     * @param {string} [names.heading] For a saved picture, if it is not the name.
     */
    constructor(figure, {name, heading = name}) {
        this.name = name;
        this.heading = heading;
        const given = figure.querySelector('.chart');
        this.#holder = given instanceof HTMLElement ? given : figure.appendChild(html('div', {class: 'chart'}));
        const tools = html(
            'div',
            {class: 'tools'},
            button('Save SVG', () => this.#saveSvg()),
            button('Save CSV', () => saveCsv(this.name, this.#whole?.rows() ?? [])),
            Object.values(this.#buttons),
        );
        this.#holder.append(html('p'), this.#selection, this.#reading);
        this.#holder.after(this.#legend, this.#notes, tools, this.#figures);
        followPointer(this.#holder, {
            point: place => this.#point(place),
            drag: (from, to, event) => this.#drag(from, to, event.shiftKey),
            drop: (from, to) => this.#drop(from, to),
        });
        fill(this.#holder, {dblclick: () => this.#buttons.zoomOut.click()});
        document.addEventListener('pointerdown', this.#dismiss);
        this.#resizes.observe(this.#holder);
    }

    /**
     * Draws the plot in place of the last one. The zoom, the hidden series and the keyboard's focus stay.
     * @param {Plot} plot
     */
    show(plot) {
        this.#whole = plot;
        this.draw();
    }

    /** Call it before showing a plot with other axes. */
    resetZoom() {
        this.#zoom = {};
    }

    /** Call it when the chart leaves the page. */
    dispose() {
        this.#resizes.disconnect();
        document.removeEventListener('pointerdown', this.#dismiss);
    }

    /** @param {number} [printWidth] For printing. The picture keeps that width until the next call. */
    draw(printWidth) {
        if (!this.#whole) return;
        const drawable = this.#whole.series.filter(series => series.points.some(point => isPlottable(point?.y)));
        const series = drawable.filter(each => !this.#hiddenLabels.has(each.label));
        const canLog = this.#whole.offersLog && series.every(each => each.points.every(point => !point || point.y > 0));
        const isLog = this.#whole.y.isLog || (canLog && this.#isLog);
        const plot = (this.#shown = {...this.#whole, series, y: {...this.#whole.y, isLog}});

        const {figures, log, zoomIn, zoomOut} = this.#buttons;
        figures.hidden = !plot.figures;
        log.hidden = !canLog;
        log.textContent = isLog ? 'Linear scale' : 'Log scale';
        zoomIn.hidden = !plot.isZoomable;
        zoomOut.hidden = !this.#zoom.x && !this.#zoom.y;
        this.#notes.textContent = this.#listNotes(plot).join(' ');
        this.#drawLegend(plot, drawable.filter(each => each.label));
        this.#figures.replaceChildren(...(plot.figures && !this.#figures.hidden ? [tabulate(plot.figures())] : []));

        this.#width = printWidth ? NaN : this.#holder.clientWidth;
        const width = printWidth ?? (this.#width || savedWidth);
        this.#painting = series.length > 0 ? paint(plot, width, {zoom: this.#zoom}) : undefined;
        const excuse = drawable.length > 0 ? 'All curves are hidden.' : 'No values to plot.';
        this.#holder.firstChild?.replaceWith(this.#painting?.picture ?? html('p', {}, excuse));
        this.#point(this.#pointer);
    }

    /** @param {() => unknown} change */
    #change(change) {
        change();
        this.draw();
    }

    #fit() {
        const width = this.#holder.clientWidth;
        if (width > 0 && width !== this.#width && !Number.isNaN(this.#width)) this.draw();
    }

    /** @param {Plot} plot */
    #listNotes({notes = [], series, mark}) {
        const own = typeof notes === 'function' ? notes(series) : notes;
        return [
            ...own,
            ...(mark === 'dots' || mark === 'spans' ? [] : noteCoinciding(series.filter(each => !each.isRinged)))
        ];
    }

    /**
     * The buttons stay as long as their labels do, so that none loses the focus or a click.
     * @param {Plot} plot
     * @param {Series[]} series
     */
    #drawLegend(plot, series) {
        const key = JSON.stringify(series.map(({label, look}) => [label, look]));
        if (this.#legend.dataset.key !== key) {
            this.#legend.dataset.key = key;
            const entries = series.map(each => {
                const toggle = () => this.#hiddenLabels.delete(each.label) || this.#hiddenLabels.add(each.label);
                const sample = svg('svg', {width: 26, height: 10, viewBox: '-13 -5 26 10'}, drawSample(plot, each));
                return html('button', {click: () => this.#change(toggle), title: 'Show or hide'}, sample, each.label);
            });
            this.#legend.replaceChildren(...entries);
        }
        series.forEach(
            ({label}, i) => fill(this.#legend.children[i], {'aria-pressed': !this.#hiddenLabels.has(label)})
        );
    }

    /**
     * Shows the reading below the chart, or above it at the foot of the window, so that it hides no data.
     * @param {Place} [place]
     */
    #point(place) {
        this.#pointer = place;
        this.#reading.hidden = this.#selection.hidden = true;
        if (!place || !this.#painting || !this.#shown) return;
        const {area, valueAt, pixel} = this.#painting;
        const along = Math.max(area.left, Math.min(place.x, area.right));
        const {x, y} = valueAt(along, place.y);
        this.#focus = x;
        const lines = this.#shown.read(x, this.#shown.series, y, pixel);
        this.#reading.textContent = lines.join('\n');
        this.#reading.hidden = lines.length === 0;
        const box = this.#holder.getBoundingClientRect();
        const needed = this.#reading.offsetHeight;
        this.#reading.classList.toggle('above', box.bottom + needed > innerHeight && box.top > needed);
        if (this.#shown.mark === 'line') this.#select([along, along], [area.top, area.bottom]);
    }

    /**
     * @param {Interval} along
     * @param {Interval} down
     */
    #select([left, right], [top, bottom]) {
        this.#selection.hidden = false;
        this.#selection.style.cssText = `left:${left}px;top:${top}px;width:${right - left}px;height:${bottom - top}px`;
    }

    /**
     * The pixels that a drag covers along each axis that it zooms.
     * @param {Place} from
     * @param {Place} to
     * @param {import('./painter.js').Painting['area']} area
     */
    #measureDrag(from, to, area) {
        /** @type {(a: number, b: number, low: number, high: number) => Interval | undefined} */
        const cover = (a, b, low, high) => {
            const [start, end] = [Math.max(low, Math.min(a, b)), Math.min(high, Math.max(a, b))];
            return end - start >= leastZoomDrag ? [start, end] : undefined;
        };
        const down = this.#shown?.y.categories ? undefined : cover(from.y, to.y, area.top, area.bottom);
        return {along: cover(from.x, to.x, area.left, area.right), down};
    }

    /**
     * @param {Place} from
     * @param {Place} to
     * @param {boolean} pans
     */
    #drag(from, to, pans) {
        if (!this.#painting || !this.#shown?.isZoomable) return;
        const {area, valueAt} = this.#painting;
        this.#point();
        if (pans) {
            const shift = (this.#panned ?? from).x - to.x;
            this.#panned = to;
            this.#change(() => (this.#zoom.x = [valueAt(area.left + shift, 0).x, valueAt(area.right + shift, 0).x]));
            return;
        }
        const {along, down} = this.#measureDrag(from, to, area);
        if (along || down) this.#select(along ?? [area.left, area.right], down ?? [area.top, area.bottom]);
    }

    /**
     * @param {Place} from
     * @param {Place} to
     */
    #drop(from, to) {
        if (this.#painting && this.#shown?.isZoomable && !this.#panned) {
            const {area, valueAt} = this.#painting;
            const {along, down} = this.#measureDrag(from, to, area);
            if (along) this.#zoom.x = [valueAt(along[0], 0).x, valueAt(along[1], 0).x];
            if (down) this.#zoom.y = [valueAt(0, down[1]).y, valueAt(0, down[0]).y];
            this.draw();
        }
        this.#panned = undefined;
    }

    /** @param {number} factor By which the x axis shrinks, around the place that was last read. */
    #scale(factor) {
        if (!this.#painting) return;
        const {area, valueAt} = this.#painting;
        const [low, high] = [valueAt(area.left, 0).x, valueAt(area.right, 0).x];
        const focus = this.#focus ?? NaN;
        const centre = focus >= low && focus <= high ? focus : (low + high) / 2;
        this.#change(() => (this.#zoom.x = [centre + (low - centre) * factor, centre + (high - centre) * factor]));
    }

    #saveSvg() {
        if (!this.#shown) return;
        const alone = {heading: this.heading, notes: this.#listNotes(this.#shown)};
        saveSvg(this.name, paint(this.#shown, savedWidth, {zoom: this.#zoom, alone}).picture);
    }
}
