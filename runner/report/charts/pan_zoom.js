// Lets the reader zoom into a drawing and move about in it.

import {fill, html} from './elements.js';
import {followPointer} from './gestures.js';

/** @typedef {import('./gestures.js').Place} Place */

const mostZoom = 500;

/**
 * Dragging pans, and the wheel with Ctrl (or a pinch on a touchpad), a double click and the buttons zoom. A finger
 * scrolls the page until the drawing is zoomed.
 * @param {HTMLElement} holder It holds the picture alone.
 * @param {SVGSVGElement} picture It must have a viewBox, which this changes.
 * @param {object} on
 * @param {(zoom: number) => void} [on.change]
 * @param {(place?: DOMPoint) => void} [on.point] With the pointer's place in the window.
 * @returns {{buttons: HTMLButtonElement[], centreOn: (element: Element, zoom: number) => void}}
 */
export function addPanAndZoom(holder, picture, on = {}) {
    const view = picture.viewBox.baseVal;
    const whole = {x: view.x, y: view.y, width: view.width, height: view.height};
    let zoom = 1;
    /** @type {Place | undefined} */
    let panned;
    /** @type {(x: number, y: number) => DOMPoint} From the window to the picture's own coordinates. */
    const toPicture = (x, y) => new DOMPoint(x, y).matrixTransform(picture.getScreenCTM()?.inverse());
    /** @type {(x: number, y: number) => void} */
    const moveTo = (x, y) => {
        [view.width, view.height] = [whole.width / zoom, whole.height / zoom];
        view.x = Math.max(whole.x, Math.min(x, whole.x + whole.width - view.width));
        view.y = Math.max(whole.y, Math.min(y, whole.y + whole.height - view.height));
        holder.classList.toggle('zoomed', zoom > 1);
        on.change?.(zoom);
    };
    /** @type {(factor: number, around?: Place) => void} */
    const scale = (factor, around = {x: view.x + view.width / 2, y: view.y + view.height / 2}) => {
        const before = zoom;
        zoom = Math.max(1, Math.min(zoom * factor, mostZoom));
        moveTo(around.x + ((view.x - around.x) * before) / zoom, around.y + ((view.y - around.y) * before) / zoom);
    };

    followPointer(holder, {
        point: place => {
            const box = holder.getBoundingClientRect();
            on.point?.(place && new DOMPoint(box.left + place.x, box.top + place.y));
        },
        drag: (from, to) => {
            const [a, b] = [panned ?? from, to].map(place => toPicture(place.x, place.y));
            panned = to;
            moveTo(view.x + a.x - b.x, view.y + a.y - b.y);
        },
        drop: () => (panned = undefined),
        fingerDrags: () => zoom > 1,
    });
    fill(holder, {
        dblclick: (/** @type {MouseEvent} */ event) => scale(2, toPicture(event.clientX, event.clientY)),
        wheel: (/** @type {WheelEvent} */ event) => {
            if (!event.ctrlKey) return;
            event.preventDefault();
            scale(Math.exp(-event.deltaY / 200), toPicture(event.clientX, event.clientY));
        },
    });
    const factors = Object.entries({'Zoom in': 2, 'Zoom out': 0.5, 'Show all': 0});
    return {
        buttons: factors.map(([label, factor]) => html('button', {click: () => scale(factor)}, label)),
        centreOn: (element, wanted) => {
            const box = element.getBoundingClientRect();
            const centre = toPicture(box.x + box.width / 2, box.y + box.height / 2);
            zoom = Math.max(zoom, wanted);
            moveTo(centre.x - whole.width / zoom / 2, centre.y - whole.height / zoom / 2);
        },
    };
}
