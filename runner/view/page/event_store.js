// The events that the page knows of. A run is deterministic, so an entry stays true whichever repeat it came from.

/** @typedef {import('./types.js').Entry} Entry */

const mostEntries = 8000;

/**
 * @param {import('./types.js').RawEntry} raw
 * @param {string[]} paths
 * @returns {Entry}
 */
export function readEntry([number, time, module, handler, message, calls, origin, sends, lines], paths) {
    /** @param {import('./types.js').ModuleName} name */
    const pathOf = name => (typeof name === 'number' ? paths[name] : name);
    return {
        number, time: Number(time), module: pathOf(module), handler, message, calls, origin,
        sends: sends.map(([call, from, to, arrival, text]) =>
            ({call, from: pathOf(from), to: pathOf(to), arrival: Number(arrival), message: text})),
        lines: lines.map(([author, level, text]) => ({module: pathOf(author), level, text})),
    };
}

/**
 * How many items at the front of a sorted list pass the test.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => boolean} isEarly
 */
export function countEarly(items, isEarly) {
    let [low, high] = [0, items.length];
    while (low < high) {
        const middle = (low + high) >> 1;
        if (isEarly(items[middle])) low = middle + 1;
        else high = middle;
    }
    return low;
}

export class EventStore {
    /** @type {Entry[]} By number, with gaps. */
    entries = [];
    /** @type {Entry | undefined} The event that is to run next. Its sends and lines are not known yet. */
    next;
    /** The number of the last event that has run at the moment shown. */
    now = 0;

    /** @param {Entry[]} entries In order. */
    add(entries) {
        if (entries.length === 0) return;
        const start = this.countUpTo(entries[0].number - 1);
        this.entries.splice(start, this.countUpTo(entries[entries.length - 1].number) - start, ...entries);
        const first = Math.max(0, Math.min(start + entries.length + 1000, this.entries.length) - mostEntries);
        if (this.entries.length > mostEntries) this.entries = this.entries.slice(first, first + mostEntries);
    }

    /** @param {number} number */
    countUpTo(number) {
        return countEarly(this.entries, entry => entry.number <= number);
    }

    /** @param {number} number */
    find(number) {
        const entry = this.entries[this.countUpTo(number) - 1];
        return [entry, this.next].find(each => each?.number === number);
    }

    /**
     * Some entries up to that event and some after it, with the next event if nothing more is known.
     * @param {number} number
     * @param {number} before
     * @param {number} after
     */
    listAround(number, before, after) {
        const middle = this.countUpTo(number);
        const list = this.entries.slice(Math.max(0, middle - before), middle + after);
        const next = this.next;
        if (next && list.length < before + after && this.find(next.number) === next) {
            return [...list.filter(entry => entry.number < next.number), next];
        }
        return list;
    }

    /**
     * The event that scheduled this one. It is 'outside' for input from outside the model, and undefined if the
     * page does not know that event.
     * @param {Entry} entry
     * @returns {Entry | 'outside' | undefined}
     */
    findCause(entry) {
        const {origin, number, handler} = entry;
        if (origin === null) return undefined;
        const cause = this.entries[countEarly(this.entries, each => each.calls <= origin && each.number < number) - 1];
        if (!cause) return undefined;
        if (cause.sends.some(send => send.call === origin)) return cause;
        if (!this.find(cause.number + 1)) return undefined;
        // The journal cuts off the sends of an event that has thousands.
        return /^(timer|process)\b/.test(handler) || cause.sends.length > 500 ? cause : 'outside';
    }

    /**
     * The entry and its causes, latest first, as far as they are known.
     * @param {Entry} entry
     */
    listCauses(entry) {
        const chain = [entry];
        for (let cause; chain.length < 30 && typeof (cause = this.findCause(entry)) === 'object'; entry = cause) {
            chain.push(cause);
        }
        return chain;
    }
}
