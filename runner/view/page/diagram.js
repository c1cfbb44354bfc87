// Where the cards and connections of one level lie, in the pixels of the drawing at a zoom of 1.

import {findRareNames} from './format.js';

/** @typedef {import('./types.js').Graph} Graph */
/** @typedef {import('./types.js').Scene} Scene */
/** @typedef {{x: number, y: number}} Place */

/**
 * A module, one of the level's own queues, or the list of the level's processes. `x` and `y` are its centre.
 * @typedef {object} Card
 * @property {'module' | 'queue' | 'processes'} kind
 * @property {number} index That of the graph's node, or of the queue.
 * @property {string} path The module that a click selects.
 * @property {number} x
 * @property {number} y
 * @property {number} width
 * @property {number} height
 * @property {boolean} [isDot]
 * @property {boolean} [isRare] Few modules of its level share its name, as with the gateways among sensors.
 * @property {number} [reach] The last that it has had.
 * @property {Place} [target] Where it is moving to.
 */

/** @typedef {{from: Card, to: Card, link: string, bend: number}} Edge */

const gap = 44;
const planeSize = 900;
/** So many modules without a position stand as cards beside a plane. More are put below it. */
const mostBesidePlane = 6;

/** @param {Card[]} cards */
export function findBounds(cards) {
    /** @type {(side: (card: Card) => number) => number} */
    const most = side => cards.reduce((best, card) => Math.max(best, side(card)), -Infinity);
    if (cards.length === 0) return {left: 0, right: 0, top: 0, bottom: 0};
    return {
        left: -most(card => card.width / 2 - card.x),
        right: most(card => card.x + card.width / 2),
        top: -most(card => card.height / 2 - card.y),
        bottom: most(card => card.y + card.height / 2),
    };
}

/**
 * Puts the cards in rows around that x, from that y downwards.
 * @param {Card[]} cards
 * @param {number} columns
 * @param {number} x
 * @param {number} y
 */
function arrangeInRows(cards, columns, x, y) {
    for (let start = 0; start < cards.length; start += columns) {
        const row = cards.slice(start, start + columns);
        const space = row.every(card => card.isDot) ? (row.some(card => card.isRare) ? 130 : 16) : gap;
        let left = x - row.reduce((sum, card) => sum + card.width + space, -space) / 2;
        const height = Math.max(...row.map(card => card.height));
        for (const card of row) {
            [card.x, card.y] = [left + card.width / 2, y + height / 2];
            left += card.width + space;
        }
        y += height + space;
    }
}

/**
 * The curve between two cards, from border to border, as a function of the share of the way.
 * @param {Card} from
 * @param {Card} to
 * @param {number} bend How far its middle lies to the side.
 */
export function traceCurve(from, to, bend) {
    const length = Math.hypot(to.x - from.x, to.y - from.y) || 1;
    const control = {
        x: (from.x + to.x) / 2 + (2 * bend * (to.y - from.y)) / length,
        y: (from.y + to.y) / 2 - (2 * bend * (to.x - from.x)) / length,
    };
    const [start, end] = [from, to].map(card => {
        const [dx, dy] = [control.x - card.x, control.y - card.y];
        const share = Math.min((card.width / 2 + 2) / Math.abs(dx), (card.height / 2 + 2) / Math.abs(dy), 0.95);
        return {x: card.x + dx * share, y: card.y + dy * share};
    });
    /** @param {number} t */
    const at = t => ({
        x: (1 - t) ** 2 * start.x + 2 * t * (1 - t) * control.x + t * t * end.x,
        y: (1 - t) ** 2 * start.y + 2 * t * (1 - t) * control.y + t * t * end.y,
    });
    return {start, control, end, at};
}

/** @type {(card: Card, place: Place, margin?: number) => boolean} */
export const holds = (card, {x, y}, margin = 0) =>
    Math.abs(x - card.x) <= card.width / 2 + margin && Math.abs(y - card.y) <= card.height / 2 + margin;

export class Diagram {
    /** @type {(Card | undefined)[]} By the graph's nodes. The level itself has a card only if it needs one. */
    modules = [];
    /** @type {Card[]} */
    cards = [];
    /** @type {Edge[]} */
    edges = [];
    /** Pixels for each unit of a position, if modules have positions. */
    planeScale = 0;
    /** @type {Map<string, Card | undefined>} */
    #byName = new Map();
    /** @type {Map<string, Edge>} */
    #byEnds = new Map();

    /**
     * @param {Graph} graph
     * @param {Scene} scene
     * @param {Diagram} [before] Of the same level. Its scale is kept.
     */
    constructor(graph, scene, before) {
        this.graph = graph;
        this.hasProcesses = scene.processes.length > 0 || Boolean(before?.hasProcesses);
        const queues = scene.nodes[0].queues ?? [];
        const isEmpty = graph.nodes.length === 1 && !this.hasProcesses && queues.length === 0;
        const showsLevel = isEmpty || graph.edges.some(([from, to]) => from === 0 || to === 0);
        const withoutPosition = graph.nodes.filter(node => !node.at).length;
        const isBesidePlane = withoutPosition < graph.nodes.length && withoutPosition <= mostBesidePlane;
        const rare = findRareNames(graph.nodes.slice(1).map(node => node.name));
        this.modules = graph.nodes.map((node, index) => {
            const isOne = index > 0 && !node.name.includes('*');
            const rows = index > 0 ? node.queues : 0;
            const path = isOne ? `${graph.path}.${node.name}` : graph.path;
            const [width, height] = node.at ? [14, 14] : isBesidePlane ? [210, 58 + 46 * rows] : node.size;
            const [x, y] = node.place ?? [0, 0];
            /** @type {Card} */
            const card = {kind: 'module', index, path, x, y, width, height, isDot: width < 20};
            card.isRare = rare.has(node.name);
            if (index > 0) this.#byName.set(node.name, card);
            return index > 0 || showsLevel ? card : undefined;
        });
        const modules = this.modules.flatMap(card => card ?? []);
        this.#arrange(modules, isBesidePlane, before);
        this.cards = [...modules, ...this.#arrangeOwnCards(queues.length, modules)];
        this.#connect();
    }

    /** @type {(modules: Card[], isBesidePlane: boolean, before?: Diagram) => void} */
    #arrange(modules, isBesidePlane, before) {
        const nodes = this.graph.nodes;
        const positions = nodes.flatMap(node => (node.at ? [node.at] : []));
        if (positions.length > 0) {
            const extents = [0, 1].map(axis => positions.map(at => at[axis]));
            const span = Math.max(...extents.map(values => Math.max(...values) - Math.min(...values)));
            const size = planeSize * Math.max(0.6, Math.sqrt(positions.length / 900));
            this.planeScale = before?.planeScale || size / (span || 100);
            for (const card of modules) Object.assign(card, this.toPlane(nodes[card.index].at));
        }
        /** @param {Card} card */
        const isPlaced = card => nodes[card.index].at || nodes[card.index].place;
        const [placed, loose] = [modules.filter(isPlaced), modules.filter(card => !isPlaced(card))];
        const {left, right, top, bottom} = findBounds(placed);
        if (isBesidePlane) return arrangeInRows(loose, 1, right + 240, top);
        const columns = Math.max(4, Math.ceil(Math.sqrt(loose.length * (loose[0]?.isDot ? 2 : 1))));
        arrangeInRows(loose, columns, (left + right) / 2, bottom + gap);
    }

    /** @type {(queueCount: number, modules: Card[]) => Card[]} They stand above the modules. */
    #arrangeOwnCards(queueCount, modules) {
        const shared = {path: this.graph.path, x: 0, y: 0};
        /** @type {Card[]} */
        const cards = Array.from({length: queueCount}, (each, index) =>
            ({...shared, kind: 'queue', index, width: 270, height: 104}));
        if (this.hasProcesses) cards.unshift({...shared, kind: 'processes', index: 0, width: 270, height: 152});
        const {left, right, top} = findBounds(modules);
        arrangeInRows(cards, Math.max(3, Math.ceil(Math.sqrt(cards.length))), (left + right) / 2, 0);
        const lift = findBounds(cards).bottom + gap - top;
        for (const card of cards) card.y -= lift;
        return cards;
    }

    #connect() {
        const keys = new Set(this.graph.edges.map(([from, to]) => `${from} ${to}`));
        for (const [fromIndex, toIndex, link] of this.graph.edges) {
            const [from, to] = [this.modules[fromIndex], this.modules[toIndex]];
            if (!from || !to) continue;
            const apart = keys.has(`${toIndex} ${fromIndex}`) && !from.isDot ? (from.height < 50 ? 6 : 12) : 0;
            /** @param {number} bend */
            const isClear = bend => {
                const {at} = traceCurve(from, to, bend);
                const places = [1, 2, 3, 4, 5, 6, 7, 8, 9].map(tenth => at(tenth / 10));
                return this.cards.every(card =>
                    card === from || card === to || !places.some(place => holds(card, place, 4)));
            };
            // A connection goes round a card that is in its way.
            const bends = this.cards.length <= 20 && !from.isDot ? [apart, apart + 40, apart - 40, apart + 90] : [];
            const edge = {from, to, link, bend: bends.find(isClear) ?? apart};
            // Between dots, one line stands for both ways.
            if (!from.isDot || fromIndex < toIndex || !keys.has(`${toIndex} ${fromIndex}`)) this.edges.push(edge);
            this.#byEnds.set(`${fromIndex} ${toIndex}`, edge);
        }
    }

    /** @param {number[]} [at] A position of the model, in which y points up. */
    toPlane(at) {
        return at && {x: at[0] * this.planeScale, y: -at[1] * this.planeScale};
    }

    /**
     * The card that a module is drawn in, however deep inside it lies. Any other module counts as the level itself.
     * @param {string} path
     */
    findCard(path) {
        if (!path.startsWith(`${this.graph.path}.`)) return this.modules[0];
        const name = path.slice(this.graph.path.length + 1).split('.', 1)[0];
        const names = [name, name.replace(/\[\d+\]$/, '[*]'), '*'];
        return this.#byName.get(names.find(each => this.#byName.has(each)) ?? '') ?? this.modules[0];
    }

    /** @type {(from: Card, to: Card) => Edge | undefined} */
    findEdge(from, to) {
        return this.#byEnds.get(`${from.index} ${to.index}`);
    }
}
