// Turns what a mouse or a finger does on an element into pointing and dragging.

import {fill} from './elements.js';

/** @typedef {{x: number, y: number}} Place In pixels from the element's top left corner. */

const leastDrag = 6;

/**
 * A mouse points by moving and drags with its button down. A finger points by a tap or a swipe, so that it cannot
 * push the data away, unless `fingerDrags` says otherwise.
 * @param {HTMLElement} element
 * @param {object} on
 * @param {(place?: Place) => void} on.point It gets no place when the mouse has left.
 * @param {(from: Place, to: Place, event: PointerEvent) => void} on.drag
 * @param {(from: Place, to: Place, event: PointerEvent) => void} on.drop
 * @param {() => boolean} [on.fingerDrags]
 */
export function followPointer(element, on) {
    /** @type {Place | undefined} */
    let start;
    let isDragging = false;
    /** @param {PointerEvent} event */
    const placeOf = event => {
        const box = element.getBoundingClientRect();
        return {x: event.clientX - box.left, y: event.clientY - box.top};
    };
    /** @param {PointerEvent} event */
    const end = event => {
        if (start && isDragging) on.drop(start, event.type === 'pointerup' ? placeOf(event) : start, event);
        [start, isDragging] = [undefined, false];
    };
    fill(element, {
        pointerdown: (/** @type {PointerEvent} */ event) => {
            const canDrag = event.pointerType !== 'touch' || on.fingerDrags?.();
            if (event.button === 0 && canDrag) start = placeOf(event);
            on.point(placeOf(event));
        },
        pointermove: (/** @type {PointerEvent} */ event) => {
            const place = placeOf(event);
            if (event.buttons === 0) start = undefined;
            if (start && !isDragging && Math.hypot(place.x - start.x, place.y - start.y) >= leastDrag) {
                isDragging = true;
                element.setPointerCapture(event.pointerId);
            }
            if (start && isDragging) on.drag(start, place, event);
            else on.point(place);
        },
        pointerup: end,
        pointercancel: end,
        // A finger leaves whenever it lifts, and its reading should stay.
        pointerleave: (/** @type {PointerEvent} */ event) => event.pointerType === 'touch' || on.point(),
    });
}
