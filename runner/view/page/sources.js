// Where the page's calls go: to the program that serves it, or to the data in an animation's own file.

import {countEarly} from './event_store.js';
import {findProcess} from './format.js';

/** @typedef {import('./types.js').Call} Call */
/** @typedef {import('./types.js').Goal} Goal */
/** @typedef {import('./types.js').RawEntry} RawEntry */

class ProgramSource {
    isFile = false;
    /** @type {string[]} */
    paths = [];

    /** @param {Call[]} calls */
    async call(calls) {
        const response = await fetch(location.href, {method: 'POST', body: JSON.stringify(calls)});
        if (!response.ok) throw new Error(await response.text());
        return response.json();
    }
}

/** @param {Element} element */
const readData = element => JSON.parse(element.textContent ?? '');

/**
 * An animation holds its messages as text, so it can test only whether fields have certain values.
 * @param {string} condition
 * @returns {(entry: RawEntry) => boolean}
 */
function compileCondition(condition) {
    const terms = condition.split('&&').map(term => {
        const [, field, value] = term.match(/^\s*([\w.]+)\s*==\s*([^|]*?)\s*$/) ?? [];
        if (!value) throw new Error('an animation takes conditions such as source == 65 && sequence == 1');
        return {field: field.replace(/.*\./, ''), value};
    });
    /** @type {(text: string) => boolean} */
    const holds = text =>
        terms.every(({field, value}) =>
            ['{', ' '].some(start => [',', '}'].some(end => text.includes(`${start}${field}: ${value}${end}`))));
    return ([, , , handler, message, , , sends]) => {
        const process = findProcess(handler);
        return holds(process ? `{process: "${process[0]}", case: ${process[1]}}` : message) ||
            sends.some(send => holds(send[4]));
    };
}

/** Answers as the program would, from what `--animate` has stored. It parses only the parts that are asked for. */
class FileSource {
    isFile = true;
    #contents;
    #chunks = [...document.querySelectorAll('script.events')];
    /** @type {Map<number, RawEntry[]>} */
    #parsed = new Map();
    /** @type {Map<string, {events: number, time: number, element: Element}[]>} By method and path. */
    #replies = new Map();
    #first;
    #last;
    #at;
    /** @type {Goal | null} */
    #goal = null;
    #lastTick = 0;
    #filter = '';
    /** @type {RawEntry[]} */
    #followed = [];

    /** @param {Element} contents */
    constructor(contents) {
        this.#contents = readData(contents);
        const {about, first, chunks, replies, paths} = this.#contents;
        this.paths = /** @type {string[]} */ (paths);
        document.querySelectorAll('script.reply').forEach((element, i) => {
            const [method, path, events, time] = replies[i];
            const list = this.#replies.get(`${method} ${path}`) ?? [];
            this.#replies.set(`${method} ${path}`, list);
            list.push({events, time: Number(time), element});
        });
        this.#at = this.#first = {events: Math.max(0, first - 1), time: Number(about.start)};
        this.#last = {events: Number(chunks.at(-1)[0]), time: Number(about.limit)};
    }

    /** @param {Call[]} calls */
    async call(calls) {
        const [now, speed] = [performance.now(), this.#goal?.speed];
        if (speed) this.#moveToTime(this.#at.time + (speed * Math.min(now - this.#lastTick, 250)) / 1000);
        this.#lastTick = now;
        return calls.map(([method, params]) => {
            try {
                return {result: this.#answer(method, params)};
            } catch (error) {
                return {error: error instanceof Error ? error.message : String(error)};
            }
        });
    }

    /** @type {(method: string, params: any) => unknown} */
    #answer(method, params) {
        if (method === 'about') return {...this.#contents.about, next: this.#listEvents(this.#at.events + 1, 1)[0]};
        if (method === 'numbers') return this.#findReply('inspect', params.path).numbers;
        if (['graph', 'scene', 'inspect'].includes(method)) return this.#findReply(method, params.path);
        if (method === 'history') return {rows: this.#readHistory(params.numbers), is_complete: true};
        if (method === 'journal') return {entries: this.#readJournal(params.from, params.most)};
        if (method === 'search') {
            const inspected = [...this.#replies.keys()].map(key => key.slice(key.indexOf(' ') + 1));
            const paths = [...new Set([...inspected, ...this.paths])];
            const text = params.text.toLowerCase();
            return paths.filter(path => path.toLowerCase().includes(text)).slice(0, 30).map(path => ({path, type: ''}));
        }
        if (method === 'go') this.#go(params);
        if (method === 'present') this.#go({});
        if (method === 'pause') this.#goal = null;
        if (method === 'follow') {
            const matches = params.filter && compileCondition(params.filter);
            this.#followed = matches ? this.#chunks.flatMap((chunk, i) => this.#parse(i).filter(matches)) : [];
            this.#filter = params.filter;
        }
        /** @type {number[]} */
        const snapshots = this.#contents.snapshots;
        const isAtEnd = this.#at.events >= this.#last.events && this.#at.time >= this.#last.time;
        return {
            shown: {...this.#at, state: isAtEnd ? 'limit' : 'halted'},
            live: {...this.#last, state: 'limit'},
            is_past: false,
            is_running: this.#goal !== null,
            can_go_back: true,
            goal: this.#goal,
            filter: this.#filter,
            snapshot: snapshots[countEarly(snapshots, events => events <= this.#at.events) - 1],
            ending: isAtEnd ? this.#contents.ending : null,
        };
    }

    /** @param {Goal} goal */
    #go(goal) {
        this.#goal = goal.speed ? goal : null;
        const {speed, event, until, call, when, path} = goal;
        if (speed) return this.#at.time >= this.#last.time && (this.#at = this.#first);
        if (event !== undefined) return this.#moveToEvent(event);
        if (path) throw new Error('an animation cannot test the state of a module');
        if (call !== undefined) {
            const chunk = countEarly([...this.#chunks.keys()], i => this.#parse(i)[0]?.[5] <= call) - 1;
            if (chunk < 0) throw new Error('the cause lies before this animation begins');
            return this.#moveToEvent(this.#parse(chunk)[countEarly(this.#parse(chunk), raw => raw[5] <= call) - 1][0]);
        }
        const matches = when ? compileCondition(when) : undefined;
        for (let from = this.#at.events + 1; matches && from <= this.#last.events; from += 4000) {
            const found = this.#listEvents(from, 4000).find(matches);
            if (found) return this.#moveToEvent(found[0]);
        }
        return this.#moveToTime(until === undefined ? Infinity : parseSeconds(until));
    }

    /** @param {number} number */
    #moveToEvent(number) {
        const events = Math.min(number, this.#last.events);
        const entry = events > this.#first.events ? this.#listEvents(events, 1)[0] : undefined;
        this.#at = entry ? {events, time: Number(entry[1])} : this.#first;
    }

    /** @param {number} wanted */
    #moveToTime(wanted) {
        const time = Math.max(wanted, this.#first.time);
        if (time >= this.#last.time) {
            [this.#at, this.#goal] = [this.#last, null];
            return;
        }
        /** @type {[number, number][]} */
        const chunks = this.#contents.chunks;
        const chunk = Math.min(countEarly(chunks, ([, end]) => end <= time), chunks.length - 1);
        const entries = this.#parse(chunk);
        const last = entries[countEarly(entries, raw => Number(raw[1]) <= time) - 1];
        this.#at = {events: last?.[0] ?? chunks[chunk - 1]?.[0] ?? this.#first.events, time};
    }

    /** @param {number} chunk */
    #parse(chunk) {
        if (this.#parsed.size > 16) this.#parsed.clear();
        /** @type {RawEntry[]} */
        const entries = this.#parsed.get(chunk) ?? readData(this.#chunks[chunk]);
        this.#parsed.set(chunk, entries);
        return entries;
    }

    /** @type {(from: number, count: number) => RawEntry[]} */
    #listEvents(from, count) {
        /** @type {RawEntry[]} */
        const list = [];
        let chunk = countEarly(this.#contents.chunks, (/** @type {number[]} */ [last]) => last < from);
        for (; chunk < this.#chunks.length && list.length < count; ++chunk) {
            const start = countEarly(this.#parse(chunk), raw => raw[0] < from);
            list.push(...this.#parse(chunk).slice(start, start + count - list.length));
        }
        return list;
    }

    /** @type {(from: number, most: number) => RawEntry[]} */
    #readJournal(from, most) {
        const now = this.#at.events;
        if (this.#filter) return this.#followed.filter(raw => raw[0] >= from && raw[0] <= now).slice(-most);
        const first = Math.max(from, now - most + 1, this.#contents.first);
        return this.#listEvents(first, now - first + 1);
    }

    /** @param {string[][]} numbers Paths and names. Each row has only one of them. */
    #readHistory(numbers) {
        return numbers.flatMap(([path, name], i) =>
            (this.#replies.get(`inspect ${path}`) ?? []).map(({time, element}) =>
                [time, ...numbers.map((each, j) => (i === j ? readData(element).numbers[name] : null))]));
    }

    /** @type {(method: string, path?: string) => any} The last reply from before the moment shown. */
    #findReply(method, path = this.#contents.about.network) {
        const list = this.#replies.get(`${method} ${path}`);
        if (!list) throw new Error(`this animation does not hold ${path}`);
        const count = countEarly(list, ({events, time}) => events <= this.#at.events && time <= this.#at.time);
        return readData(list[Math.max(0, count - 1)].element);
    }
}

/** @param {string} text Such as "1.5", "20ms" or "2h". */
function parseSeconds(text) {
    const [, number, unit = 's'] = text.match(/^\s*([\d.]+(?:e[-+]?\d+)?)\s*([a-z]+)?\s*$/) ?? [];
    /** @type {Record<string, number>} */
    const units = {d: 86400, h: 3600, min: 60, s: 1, ms: 1e-3, us: 1e-6, ns: 1e-9, ps: 1e-12};
    const seconds = Number(number) * units[unit];
    if (Number.isNaN(seconds)) throw new Error(`expected a time such as 1.5s, not ${text}`);
    return seconds;
}

/** @returns {import('./types.js').Source} */
export function openSource() {
    const contents = document.querySelector('script.contents');
    return contents ? new FileSource(contents) : new ProgramSource();
}
