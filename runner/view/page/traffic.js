// What moves in the drawing: messages along their connections, and processes from queue to queue.

import {traceCurve} from './diagram.js';
import {colourOf, describeMessage} from './format.js';

/** @typedef {import('./cards.js').Pen} Pen */
/** @typedef {import('./diagram.js').Card} Card */
/** @typedef {import('./diagram.js').Diagram} Diagram */
/** @typedef {import('./diagram.js').Place} Place */

const mostFlights = 600;
/** However short its way is in simulated time, a message is seen for this many seconds. */
const leastFlightTime = 0.35;

/** @type {(from: number, to: number, seconds: number) => number} Covers most of the way in a fifth of a second. */
export const ease = (from, to, seconds) => to + (from - to) * Math.exp(-12 * seconds);

export class Flights {
    /** @type {Map<number, {send: import('./types.js').Send, event: number, sent: number, shown: number,
     *                      share: number, place?: Place}>} By scheduling call. */
    #flights = new Map();
    #lastEvent = -1;

    /**
     * @param {import('./event_store.js').EventStore} store
     * @param {number} time
     * @param {Diagram} diagram
     * @param {boolean} isJump The messages are then put in their places, and do not travel there.
     */
    update(store, time, diagram, isJump) {
        if (isJump || store.now < this.#lastEvent) [this.#flights, this.#lastEvent] = [new Map(), -1];
        const isFresh = this.#lastEvent < 0;
        const entries = store.entries.slice(store.countUpTo(this.#lastEvent), store.countUpTo(store.now));
        const delivered = new Set(entries.map(entry => entry.origin));
        // Latest first, in case there are too many.
        for (const {number, time: sent, sends} of [...entries].reverse()) {
            for (const send of sends) {
                if (this.#flights.size >= mostFlights) break;
                if (isFresh && (send.arrival < time || delivered.has(send.call))) continue;
                if (diagram.findCard(send.from) === diagram.findCard(send.to)) continue;
                this.#flights.set(send.call, {send, event: number, sent, shown: 0, share: 0});
            }
        }
        for (const flight of this.#flights.values()) {
            const {call, arrival} = flight.send;
            const hasArrived = flight.share === 1 || arrival < time || delivered.has(call);
            flight.share = hasArrived ? 1 : 0.15 + 0.7 * ((time - flight.sent) / (arrival - flight.sent) || 0);
            if (isFresh) flight.shown = flight.share;
        }
        this.#lastEvent = entries.at(-1)?.number ?? this.#lastEvent;
    }

    /** @type {(pen: Pen, diagram: Diagram, seconds: number, zoom: number) => boolean} True while some still move. */
    paint(pen, diagram, seconds, zoom) {
        let isMoving = false;
        for (const [call, flight] of this.#flights) {
            const way = flight.share - flight.shown;
            const stride = seconds / leastFlightTime;
            flight.shown += flight.share === 1 ? stride : Math.min(stride, ease(0, way, seconds));
            isMoving ||= way > 0.002;
            const [from, to] = [diagram.findCard(flight.send.from), diagram.findCard(flight.send.to)];
            if (flight.shown >= 1) this.#flights.delete(call);
            if (flight.shown >= 1 || !from || !to) continue;
            const edge = diagram.findEdge(from, to);
            // A medium, which has no place on the plane, is not what a frame travels to or from.
            if (!edge && from.isDot !== to.isDot) continue;
            const isThroughAir = !edge && from.isDot;
            if (isThroughAir && Math.hypot(to.x - from.x, to.y - from.y) > (from.reach ?? Infinity)) continue;
            const {x, y} = (flight.place = traceCurve(from, to, edge?.bend ?? 0).at(flight.shown));
            const message = flight.send.message;
            if (isThroughAir) {
                // A dot would look like one more node.
                pen.line(from, flight.place, '#d55e0066', 1 / zoom);
                continue;
            }
            const radius = (from.isDot ? 3 : Math.max(3.5, Math.min(6 * zoom, 7))) / zoom;
            pen.circle(x, y, radius, colourOf(message.split(/[{ ]/, 1)[0]), pen.colours.card, 1.2 / zoom);
            if (this.#flights.size > 4 || !message) continue;
            const lift = Math.max(from.height, to.height) / 2 + 13 / zoom - (edge?.bend ?? 0);
            const side = to.x >= from.x ? -1 : 1;
            pen.writeTag(describeMessage(message), x, y + side * Math.max(lift, 19 / zoom), zoom);
        }
        return isMoving;
    }

    /** @type {(place: Place, reach: number) => {event: number, send: import('./types.js').Send} | undefined} */
    findAt({x, y}, reach) {
        return [...this.#flights.values()].find(({place}) => place && Math.hypot(place.x - x, place.y - y) < reach);
    }
}

export class Tokens {
    /** @type {Map<string, import('./cards.js').Seat & {fade: number}>} */
    #tokens = new Map();
    /** @type {Map<string, [Card, Card]>} The ways that processes have been seen to take from one queue to another. */
    routes = new Map();

    clear() {
        this.#tokens.clear();
    }

    /**
     * Moves each process towards the seat that a card has given it. True while some still move.
     * @type {(pen: Pen, diagram: Diagram, seconds: number) => boolean}
     */
    paint(pen, diagram, seconds) {
        const isFresh = this.#tokens.size === 0;
        const home = diagram.cards.find(card => card.kind === 'processes');
        const seated = new Set();
        let isMoving = false;
        for (const seat of pen.seats) {
            // A process that holds one resource and waits for another is drawn at both.
            let key = `${seat.process.module} ${seat.process.number}`;
            while (seated.has(key)) key += '+';
            seated.add(key);
            const start = isFresh ? seat : {x: home?.x ?? seat.x - 60, y: home?.y ?? seat.y};
            const token = this.#tokens.get(key) ?? {...seat, x: start.x, y: start.y, fade: 1};
            if (token.card !== seat.card && token.card.kind === 'queue' && seat.card.kind === 'queue') {
                this.routes.set(`${token.card.index} ${seat.card.index}`, [token.card, seat.card]);
            }
            const [x, y] = [ease(token.x, seat.x, seconds * 0.7), ease(token.y, seat.y, seconds * 0.7)];
            this.#tokens.set(key, {...seat, x, y, fade: 1});
            isMoving ||= Math.hypot(x - seat.x, y - seat.y) > 0.3;
        }
        for (const [key, token] of this.#tokens) {
            if (!seated.has(key)) {
                [token.x, token.fade, isMoving] = [token.x + 120 * seconds, token.fade - 2.5 * seconds, true];
                if (token.fade <= 0) this.#tokens.delete(key);
            }
            if (token.radius === 0 || token.fade <= 0) continue;
            const {x, y, radius, process, isWaiting} = token;
            const colour = colourOf(process.name.replace(/\d+/g, ''));
            pen.context.globalAlpha = token.fade;
            pen.circle(x, y, radius, isWaiting ? pen.colours.card : colour, colour, 1.5);
            const style = {size: radius * (process.number % 1000 < 100 ? 1.05 : 0.9), isBold: true};
            const ink = isWaiting ? pen.colours.ink : '#fff';
            const label = radius < 8 ? '' : String(process.number % 1000);
            pen.write(label, x, y + 0.5, {...style, colour: ink, align: 'center'});
            pen.context.globalAlpha = 1;
        }
        return isMoving;
    }

    /** @param {Place} place */
    findAt({x, y}) {
        return [...this.#tokens.values()].find(token => Math.hypot(token.x - x, token.y - y) < token.radius)?.process;
    }
}
