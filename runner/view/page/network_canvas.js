// The drawing of one level of the network, which can be panned, zoomed and clicked.

import {fill, html} from '../../report/charts/elements.js';
import {followPointer} from '../../report/charts/gestures.js';
import {Pen, paintModule, paintOwnQueue, paintProcesses} from './cards.js';
import {Diagram, findBounds, holds, traceCurve} from './diagram.js';
import {describeWait, shortenPath} from './format.js';
import {paintGrid} from './plane.js';
import {Flights, Tokens, ease} from './traffic.js';

/** @typedef {import('./diagram.js').Card} Card */
/** @typedef {import('./diagram.js').Place} Place */

export class NetworkCanvas {
    element = html('canvas', {role: 'img', 'aria-label': 'The network'});
    /** @type {Diagram | undefined} */
    diagram;
    /** @type {import('./types.js').Scene | undefined} */
    #scene;
    #pen = new Pen(/** @type {CanvasRenderingContext2D} */ (this.element.getContext('2d')));
    #flights = new Flights();
    #tokens = new Tokens();
    /** The place in the middle of the canvas, and the pixels on the screen for one of the diagram. */
    #camera = {x: 0, y: 0, zoom: 1};
    #isFitted = true;
    #selected = '';
    #active = '';
    #lastFrame = 0;
    #isFramePending = false;

    /** @param {import('./types.js').Actions} actions */
    constructor(actions) {
        /** @type {Place | undefined} */
        let panned;
        let wasDragged = false;
        followPointer(this.element, {
            point: place => (this.element.title = (place && this.#findAt(place, actions)?.title) ?? ''),
            drag: (from, to) => {
                const {x, y, zoom} = this.#camera;
                const last = panned ?? from;
                this.#aim({x: x - (to.x - last.x) / zoom, y: y - (to.y - last.y) / zoom, zoom});
                [panned, wasDragged] = [to, true];
            },
            drop: () => (panned = undefined),
            fingerDrags: () => true,
        });
        /** @param {MouseEvent} event */
        const placeOf = event => ({x: event.offsetX, y: event.offsetY});
        fill(this.element, {
            pointerdown: () => (wasDragged = false),
            click: event => wasDragged || this.#findAt(placeOf(event), actions)?.select(),
            dblclick: event => this.#findAt(placeOf(event), actions)?.open?.(),
            wheel: event => {
                event.preventDefault();
                this.zoomBy(Math.exp(-event.deltaY / 400), placeOf(event));
            },
        });
        new ResizeObserver(() => (this.#isFitted ? this.fit() : this.#redraw())).observe(this.element);
        matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => this.#redraw());
    }

    /**
     * @param {object} moment
     * @param {import('./types.js').Graph} moment.graph
     * @param {import('./types.js').Scene} moment.scene
     * @param {import('./event_store.js').EventStore} moment.store
     * @param {number} moment.time
     * @param {boolean} moment.isJump Nothing is to glide from its last place.
     * @param {string} moment.selected
     */
    show({graph, scene, store, time, isJump, selected}) {
        const before = this.diagram?.graph.path === graph.path ? this.diagram : undefined;
        const isNew = before?.graph !== graph || (scene.processes.length > 0 && !before.hasProcesses);
        const diagram = (this.diagram = isNew || !before ? new Diagram(graph, scene, before) : before);
        // The looks of another version of the graph belong to other modules.
        this.#scene = scene.version === graph.version ? scene : {...scene, nodes: scene.nodes.slice(0, 1)};
        if (isNew) this.#tokens = new Tokens();
        if (isJump) this.#tokens.clear();
        for (const card of diagram.cards) {
            if (card.kind !== 'module' || !card.isDot || !diagram.planeScale) continue;
            card.target = diagram.toPlane(this.#scene.nodes[card.index]?.at);
            if (isJump || isNew) Object.assign(card, card.target);
        }
        this.#flights.update(store, time, diagram, isJump || !before);
        [this.#selected, this.#active] = [selected, store.find(store.now)?.module ?? ''];
        const isOutOfSight = diagram.planeScale > 0 && diagram.cards.some(card => !this.#isInSight(card));
        if (!before || (this.#isFitted && (isNew || isOutOfSight))) this.fit();
        this.#redraw();
    }

    fit() {
        const {left, right, top, bottom} = findBounds(this.diagram?.cards ?? []);
        const [width, height] = [this.element.clientWidth - 70, this.element.clientHeight - 90];
        const zoom = Math.max(0.01, Math.min(width / (right - left), height / (bottom - top), 1.3));
        this.#aim({x: (left + right) / 2, y: (top + bottom) / 2 - 14 / zoom, zoom});
        this.#isFitted = true;
    }

    /**
     * @param {number} factor
     * @param {Place} [around] On the screen.
     */
    zoomBy(factor, around) {
        const {x, y, zoom} = this.#camera;
        const fixed = around ? this.#toDiagram(around) : {x, y};
        const wanted = Math.max(0.01, Math.min(zoom * factor, 40));
        const share = zoom / wanted;
        this.#aim({x: fixed.x + (x - fixed.x) * share, y: fixed.y + (y - fixed.y) * share, zoom: wanted});
    }

    /** @param {string} path Brings that module into sight, at a size that can be read. */
    reveal(path) {
        const card = this.diagram?.findCard(path);
        if (!card || (this.#isInSight(card) && this.#camera.zoom > 0.45)) return;
        this.#aim({x: card.x, y: card.y, zoom: Math.max(this.#camera.zoom, 1)});
    }

    /** @param {{x: number, y: number, zoom: number}} camera */
    #aim(camera) {
        [this.#camera, this.#isFitted] = [camera, false];
        this.#redraw();
    }

    /** @param {Place} place On the screen. */
    #toDiagram(place) {
        const {x, y, zoom} = this.#camera;
        const {clientWidth, clientHeight} = this.element;
        return {x: x + (place.x - clientWidth / 2) / zoom, y: y + (place.y - clientHeight / 2) / zoom};
    }

    /** @type {(card: Card) => boolean} */
    #isInSight(card) {
        const [{x, y, zoom}, {width, height}] = [this.#camera, this.element];
        const scale = 2 * zoom * devicePixelRatio;
        return Math.abs(card.x - x) - card.width / 2 < width / scale &&
            Math.abs(card.y - y) - card.height / 2 < height / scale;
    }

    /**
     * @param {Place} onScreen
     * @param {import('./types.js').Actions} actions
     * @returns {{title: string, select: () => void, open?: () => void} | undefined}
     */
    #findAt(onScreen, actions) {
        const [diagram, place, reach] = [this.diagram, this.#toDiagram(onScreen), 8 / this.#camera.zoom];
        if (!diagram) return undefined;
        const process = this.#tokens.findAt(place);
        if (process) {
            const {name, number, wait} = process;
            const select = () => actions.follow(`process == ${JSON.stringify(name)} && case == ${number}`);
            return {title: `${name} ${number} ${describeWait(wait)}. Click to follow it.`, select};
        }
        const flight = this.#flights.findAt(place, reach);
        if (flight) return {title: flight.send.message, select: () => actions.selectEvent(flight.event)};
        const card = diagram.cards.find(each => holds(each, place, each.isDot ? reach / 3 : 0));
        if (card) {
            const opens = card.kind === 'module' && card.index > 0 && diagram.graph.nodes[card.index].opens;
            return {
                title: shortenPath(card.path) + (opens ? '. Double-click to look inside.' : ''),
                select: () => actions.selectModule(card.path),
                open: () => opens && actions.openLevel(card.path),
            };
        }
        const edge = diagram.edges.slice(0, 500).find(({from, to, link, bend}) => {
            const {at} = traceCurve(from, to, bend);
            const places = Array.from({length: 30}, (each, i) => at(i / 29));
            return link && places.some(({x, y}) => Math.hypot(x - place.x, y - place.y) < reach);
        });
        const path = edge?.link ?? diagram.graph.path;
        return {title: edge ? shortenPath(path) : '', select: () => actions.selectModule(path)};
    }

    #redraw() {
        if (this.#isFramePending) return;
        this.#isFramePending = true;
        requestAnimationFrame(now => {
            const seconds = Math.min((now - this.#lastFrame) / 1000, 0.05);
            [this.#isFramePending, this.#lastFrame] = [false, now];
            if (this.diagram && this.#scene && this.#paint(this.diagram, this.#scene, seconds)) this.#redraw();
        });
    }

    /** @type {(diagram: Diagram, scene: import('./types.js').Scene, seconds: number) => boolean} True if it moves. */
    #paint(diagram, scene, seconds) {
        const [pen, canvas, {x, y, zoom}] = [this.#pen, this.element, this.#camera];
        const [width, height] = [canvas.clientWidth, canvas.clientHeight].map(size => (size * devicePixelRatio) | 0);
        if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, {width, height});
        const scale = zoom * devicePixelRatio;
        pen.context.resetTransform();
        pen.context.clearRect(0, 0, width, height);
        pen.context.setTransform(scale, 0, 0, scale, width / 2 - x * scale, height / 2 - y * scale);
        pen.readStyle();
        pen.seats = [];
        if (diagram.planeScale) {
            const corner = this.#toDiagram({x: canvas.clientWidth, y: canvas.clientHeight});
            paintGrid(pen, [this.#toDiagram({x: 0, y: 0}), corner], diagram.planeScale, zoom);
        }

        let isMoving = false;
        for (const card of diagram.cards) {
            if (!card.target) continue;
            [card.x, card.y] = [ease(card.x, card.target.x, seconds), ease(card.y, card.target.y, seconds)];
            isMoving ||= Math.abs(card.x - card.target.x) + Math.abs(card.y - card.target.y) > 0.2 / zoom;
            const reach = scene.nodes[card.index]?.reach;
            if (!reach) continue;
            card.reach = reach * diagram.planeScale;
            pen.circle(card.x, card.y, card.reach, '#d55e001a', '#d55e00', 1 / zoom);
        }
        const down = new Set(scene.down);
        this.#paintEdges(diagram.edges.filter(edge => !down.has(edge.link)), pen.colours.wire, []);
        this.#paintEdges(diagram.edges.filter(edge => down.has(edge.link)), pen.colours.bad, [6, 5]);
        const routes = [...this.#tokens.routes.values()].map(([from, to]) =>
            ({from, to, bend: to.index === from.index + 1 ? 0 : 80}));
        this.#paintEdges(routes, pen.colours.wire, []);
        this.#paintCards(diagram, scene);
        const areTokensMoving = this.#tokens.paint(pen, diagram, seconds);
        return this.#flights.paint(pen, diagram, seconds, zoom) || areTokensMoving || isMoving;
    }

    /** @type {(edges: {from: Card, to: Card, bend: number}[], colour: string, dashes: number[]) => void} */
    #paintEdges(edges, colour, dashes) {
        const [context, zoom, heads] = [this.#pen.context, this.#camera.zoom, new Path2D()];
        const size = Math.min(9, 10 / zoom);
        context.beginPath();
        for (const {from, to, bend} of edges) {
            const {start, control, end} = traceCurve(from, to, bend);
            context.moveTo(start.x, start.y);
            if (bend) context.quadraticCurveTo(control.x, control.y, end.x, end.y);
            else context.lineTo(end.x, end.y);
            if (edges.length > 1000 || to.isDot) continue;
            const angle = Math.atan2(control.y - end.y, control.x - end.x);
            heads.moveTo(end.x, end.y);
            for (const turn of [-0.4, 0.4]) {
                heads.lineTo(end.x + size * Math.cos(angle + turn), end.y + size * Math.sin(angle + turn));
            }
        }
        context.setLineDash(dashes);
        this.#pen.finish(undefined, colour, (edges.length > 100 ? 0.7 : 1.4) / zoom);
        context.setLineDash([]);
        context.fillStyle = colour;
        context.fill(heads);
    }

    /** @type {(diagram: Diagram, scene: import('./types.js').Scene) => void} */
    #paintCards(diagram, scene) {
        const [pen, zoom] = [this.#pen, this.#camera.zoom];
        const inSight = diagram.cards.filter(card => !card.isDot || this.#isInSight(card));
        const [selected, active] = [this.#selected, this.#active].map(path => diagram.findCard(path));
        for (const card of inSight) {
            const queue = scene.nodes[0].queues?.[card.index];
            if (card.kind === 'queue' && queue) paintOwnQueue(pen, card, queue);
            if (card.kind !== 'module') continue;
            const isActive = card === active && card.index > 0;
            const state = {isSelected: card === selected, isActive, zoom, hasRoom: inSight.length <= 50};
            paintModule(pen, card, diagram.graph.nodes[card.index], scene.nodes[card.index] ?? {}, state);
        }
        const own = pen.seats.filter(seat => seat.process.module === diagram.graph.path);
        const seated = new Set(own.map(seat => seat.process.number));
        const home = diagram.cards.find(card => card.kind === 'processes');
        if (home) paintProcesses(pen, home, scene.processes.filter(process => !seated.has(process.number)));
    }
}
