// Makes Graphviz's drawings of the network explorable.

import {groupBy, html, saveSvg, svg} from '../charts/elements.js';
import {colourAt} from '../charts/marks.js';
import {addPanAndZoom} from '../charts/pan_zoom.js';

const mostNamedDots = 60;
const mostColouredFamilies = 8;

/** A drawing of a large network, in which each module is a dot. */
class DotDrawing {
    #picture;
    #dots;
    #names = svg('g', {class: 'names', 'text-anchor': 'middle', 'font-family': 'sans-serif', 'pointer-events': 'none'});

    /** @param {SVGSVGElement} picture */
    constructor(picture) {
        this.#picture = picture;
        this.#dots = [...picture.querySelectorAll('ellipse')].map(shape => ({
            shape,
            name: shape.parentElement?.querySelector('title')?.textContent ?? '',
            place: new DOMPoint(shape.cx.baseVal.value, shape.cy.baseVal.value),
        }));
        picture.querySelector('g')?.append(this.#names);
        for (const line of picture.querySelectorAll('.edge path')) {
            line.setAttribute('vector-effect', 'non-scaling-stroke');
            line.setAttribute('stroke-width', '0.5');
        }
    }

    /** Colours like modules alike, and gives the legend. */
    colourFamilies() {
        /** @param {{name: string}} dot */
        const familyOf = dot => dot.name.replace(/\d+/g, '*');
        const families = groupBy(this.#dots, familyOf).sort((a, b) => b.length - a.length);
        if (families.length > mostColouredFamilies) families.push(families.splice(mostColouredFamilies - 1).flat());
        const entries = families.map((dots, look) => {
            for (const {shape} of dots) Object.assign(shape.style, {fill: colourAt(look), stroke: 'none'});
            const name = dots.every(dot => familyOf(dot) === familyOf(dots[0])) ? familyOf(dots[0]) : 'others';
            const sample = svg('svg', {width: 8, height: 8}, svg('circle', {cx: 4, cy: 4, r: 4, fill: colourAt(look)}));
            return html('span', {}, sample, dots.length > 1 ? `${dots.length} × ${name}` : dots[0].name);
        });
        return html('div', {class: 'legend'}, entries);
    }

    /** Each dot with its place in the window. */
    #locate() {
        const matrix = this.#names.getScreenCTM() ?? undefined;
        return this.#dots.map(dot => ({...dot, seen: dot.place.matrixTransform(matrix)}));
    }

    /** Gives the dots a size at which they stay apart, and names them once few are in view. */
    fit() {
        const box = this.#picture.getBoundingClientRect();
        const pixel = 1 / (this.#names.getScreenCTM()?.a || 1);
        const inView = this.#locate().filter(
            ({seen: {x, y}}) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom
        );
        const radius =
            pixel * Math.max(0.8, Math.min(Math.sqrt((box.width * box.height) / (inView.length || 1)) / 7, 5));
        for (const {shape} of this.#dots) shape.rx.baseVal.value = shape.ry.baseVal.value = radius;
        const named = inView.length <= mostNamedDots ? inView : [];
        this.#names.setAttribute('font-size', String(11 * pixel));
        this.#names.replaceChildren(
            ...named.map(({name, place}) => svg('text', {x: place.x, y: place.y - 1.6 * radius}, name))
        );
    }

    /** @param {DOMPoint} place In the window. */
    nameAt(place) {
        let nearest = {name: '', distance: 24};
        for (const {name, seen} of this.#locate()) {
            const distance = Math.hypot(seen.x - place.x, seen.y - place.y);
            if (distance < nearest.distance) nearest = {name, distance};
        }
        return nearest.name;
    }

    /** @param {string} text */
    find(text) {
        const dot = this.#dots.find(each => each.name === text) ?? this.#dots.find(each => each.name.includes(text));
        return dot && {...dot, zoom: Math.sqrt(this.#dots.length / 12)};
    }
}

/**
 * @param {HTMLElement} figure
 * @param {string} fileName
 */
export function makeExplorable(figure, fileName) {
    const holder = /** @type {HTMLElement} */ (figure.querySelector('.drawing'));
    const picture = /** @type {SVGSVGElement} */ (holder.querySelector('svg'));
    // A saved picture has none of the page's styles, and so keeps Graphviz's own colours.
    const tools = html('div', {class: 'tools'}, html('button', {click: () => saveSvg(fileName, picture)}, 'Save SVG'));
    figure.append(tools);
    if (picture.querySelector('text')) {
        // Names must stay readable, so such a drawing scrolls where one of dots shrinks.
        picture.style.minWidth = `${0.8 * picture.width.baseVal.value}px`;
        return;
    }
    const drawing = new DotDrawing(picture);
    const pointed = html('span', {class: 'pointed'});
    const {buttons, centreOn} = addPanAndZoom(holder, picture, {
        change: () => drawing.fit(),
        point: place => place && (pointed.textContent = drawing.nameAt(place)),
    });
    const search = html('input', {type: 'search', placeholder: 'Find a module', 'aria-label': 'Find a module'});
    search.addEventListener('input', () => {
        const found = search.value ? drawing.find(search.value) : undefined;
        pointed.textContent = found?.name ?? (search.value && 'No such module is drawn.');
        if (found) centreOn(found.shape, found.zoom);
    });
    holder.after(drawing.colourFamilies());
    tools.append(...buttons, search, pointed);
    new ResizeObserver(() => drawing.fit()).observe(holder);
}
