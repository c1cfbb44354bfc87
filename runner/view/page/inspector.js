// The panel that shows one module, or one event with its message and its causes.

import {formatNumber} from '../../report/charts/axes.js';
import {html} from '../../report/charts/elements.js';
import {
    describeEntry, describeHandler, describeWait, formatClock, findRareNames, formatCount, formatInFull,
    shortenPath, shortenTimes, splitFields,
} from './format.js';

/** @typedef {import('./types.js').Entry} Entry */
/** @typedef {import('./types.js').Inspection} Inspection */
/** @typedef {Node | string} Content */

/** @type {(label: string, title: string, click: () => unknown) => HTMLButtonElement} */
const link = (label, title, click) => html('button', {type: 'button', title, click}, label);

/** @type {(name: Content) => Content[]} A long name may be broken after its dots. */
const breakable = name =>
    typeof name === 'string' ? name.split(/(?<=\.)/).flatMap(part => [part, html('wbr')]) : [name];

/** @type {(name: Content, ...value: Content[]) => HTMLElement} */
const row = (name, ...value) =>
    html('div', {class: 'row'}, html('span', {}, breakable(name)), html('span', {}, value));

export class Inspector {
    element = html('aside', {id: 'inspector', 'aria-label': 'Inspector'});
    /** @type {Map<string, {element: HTMLElement, key: string}>} */
    #sections = new Map();
    #subject = '';
    #actions;

    /** @param {import('./types.js').Actions} actions */
    constructor(actions) {
        this.#actions = actions;
    }

    /** @type {(subject: string, title: string, caption: string) => void} */
    #begin(subject, title, caption) {
        if (subject !== this.#subject) {
            this.#sections.clear();
            this.element.replaceChildren(html('h2', {}, title), html('p'));
        }
        this.#subject = subject;
        this.element.children[1].textContent = caption;
    }

    /**
     * Draws a section again if its data has changed, unless the user is typing in it.
     * @param {string} title
     * @param {unknown} data
     * @param {() => Content[]} render
     */
    #section(title, data, render) {
        const section = this.#sections.get(title) ?? {element: this.element.appendChild(html('section')), key: ''};
        this.#sections.set(title, section);
        const key = JSON.stringify(data);
        if (key === section.key || section.element.querySelector('input:focus, select:focus')) return;
        section.key = key;
        const rows = render();
        section.element.hidden = rows.length === 0;
        section.element.replaceChildren(html('h3', {}, title), ...rows);
    }

    /** @type {(path: string, why: string) => void} */
    showAbsence(path, why) {
        this.#begin(`no ${path}`, shortenPath(path), why);
    }

    /**
     * @param {Inspection} module
     * @param {object} context
     * @param {boolean} context.takesInput
     * @param {number} [context.warmupEnd] If it lies ahead.
     * @param {number} [context.snapshot] The event after which an animation has stored this, if others have run since.
     * @param {{path: string, name: string, label: string}[]} context.children If they are drawn.
     */
    showModule(module, {takesInput, warmupEnd, snapshot, children}) {
        const {path, numbers, state, statistics, processes, pending, parameters, inputs} = module;
        const type = module.type === path ? '' : module.type;
        const age = snapshot === undefined ? '' : ` (as of event #${formatCount(snapshot)})`;
        this.#begin(path, shortenPath(path), [type, module.text].filter(Boolean).join(': ') + age);
        /** @type {(label: string, name: string, unit: string) => Content} */
        const charted = (label, name, unit) =>
            name in numbers ? link(label, `Chart ${name}`, () => this.#actions.chart(path, name, unit)) : label;
        /** @type {(shown: unknown[], count: number) => Content[]} */
        const rest = (shown, count) =>
            count > shown.length ? [row('', `and ${formatCount(count - shown.length)} more`)] : [];

        const rare = findRareNames(children.map(({name}) => name));
        const listed = [...children.filter(({name}) => rare.has(name)),
            ...children.filter(({name}) => !rare.has(name)).slice(0, rare.size > 0 ? 4 : 12)];
        this.#section('Modules', children, () => [
            ...listed.map(child =>
                row(link(child.name, 'Inspect it', () => this.#actions.selectModule(child.path)), child.label)),
            ...rest(listed, children.length),
        ]);
        // Such as the variables of a tw::Continuous.
        const shown = [...state, ...statistics.filter(({value}) => value !== null)].map(({name}) => name);
        const wholes = [...state, ...statistics].map(({name}) => `${name}.`);
        const variables = Object.entries(numbers)
            .filter(([name]) => !shown.includes(name) && !wholes.some(whole => name.startsWith(whole)))
            .map(([name, number]) => ({name, text: formatNumber(number)}));
        this.#section('State', [variables, state], () =>
            [...variables, ...state].map(({name, text}) => {
                const parts = Object.keys(numbers).filter(each => each.startsWith(`${name}.`));
                const links = parts.map(part => charted(part.slice(name.length + 1), part, ''));
                return row(name, html('code', {}, charted(text, name, '')), html('small', {}, links));
            }));
        const warmup = warmupEnd && statistics.length > 0 && `The warm-up lasts until ${formatClock(warmupEnd)}.`;
        this.#section('Statistics', [statistics, warmup], () => [
            ...(warmup ? [html('p', {}, warmup)] : []),
            ...statistics.map(({name, unit, value, figures}) => {
                const {timeavg = null, min = null, max = null} = figures;
                const wanted = value === null ? figures : {now: value, timeavg, min, max};
                const all = Object.entries(wanted).flatMap(([figure, number]) => {
                    if (number === null) return [];
                    const isPlain = figure === 'rate' || (figure === 'count' && 'mean' in figures);
                    const text = `${figure} ${formatNumber(number, 4)}`;
                    return charted(text, figure === 'now' ? name : `${name}.${figure}`, isPlain ? '' : unit);
                });
                return row(unit ? `${name} (${unit})` : name, html('small', {}, all));
            }),
        ]);
        this.#section('Parameters', [parameters, takesInput], () =>
            parameters.map(({name, text, doc, source, is_mutable}) => {
                const label = html('span', {title: [doc, `Set by ${source}`].filter(Boolean).join('. ')}, name);
                if (!is_mutable || !takesInput) return row(label, html('code', {}, text));
                /** @param {string} value */
                const set = value => this.#actions.command('set_param', {path: `${path}.${name}`, value});
                return row(label, this.#makeField(name, text, set));
            }));
        this.#section('Send a message', [inputs, takesInput], () =>
            inputs.slice(0, takesInput ? 12 : 0).flatMap(({name, example}) => {
                /** @param {string} text */
                const send = text => this.#actions.command('inject', {path: `${path}.${name}`, json: text});
                return example === null ? [] : row(name, this.#makeField(name, example, send, 'Send'));
            }));
        // These lists change their length all the time, and would move what a user is about to click.
        this.#section('Processes', processes, () => [
            ...processes.slice(0, 12).map(({name, number, wait}) => {
                const follow = () => this.#actions.follow(`process == ${JSON.stringify(name)} && case == ${number}`);
                return row(link(`${name} ${number}`, 'Follow it', follow), describeWait(wait));
            }),
            ...rest(processes.slice(0, 12), module.process_count),
        ]);
        this.#section('Pending events', pending, () => [
            ...pending.slice(0, 8).map(({time, text}) =>
                row(formatClock(Number(time)), describeHandler(shortenTimes(text)))),
            ...rest(pending.slice(0, 8), module.pending_count),
        ]);
    }

    /** @type {(name: string, value: string, submit: (text: string) => unknown, label?: string) => HTMLElement} */
    #makeField(name, value, submit, label = 'Set') {
        const input = html('input', {value, 'aria-label': name, spellcheck: false});
        /** @param {Event} event */
        const onSubmit = event => {
            event.preventDefault();
            input.blur();
            submit(input.value);
        };
        return html('form', {submit: onSubmit}, input, html('button', {}, label));
    }

    /** @type {(entry: Entry, store: import('./event_store.js').EventStore) => void} */
    showEvent(entry, store) {
        const {number, module, message, sends, lines} = entry;
        const {go, selectModule, selectEvent} = this.#actions;
        const tense = number > store.now ? 'Due at' : 'At';
        const caption = `${tense} ${formatInFull(entry.time, 15)}: ${describeHandler(entry.handler)}`;
        this.#begin(`#${number}`, `Event #${number}`, caption);
        this.#section('Where', module, () => [
            row('Module', link(shortenPath(module), 'Inspect it', () => selectModule(module))),
            row('Go to', html('small', {},
                link('just before', 'Show the state before this event', () => go({event: Math.max(0, number - 1)})),
                link('just after', 'Show the state after this event', () => go({event: number})))),
        ]);
        this.#section('Message', message, () => (message ? this.#listFields(message) : []));
        this.#section('Sends', sends, () =>
            sends.slice(0, 10).flatMap(send => [
                row(`to ${shortenPath(send.to)}`, `due at ${formatClock(send.arrival)}`),
                ...(send.message ? this.#listFields(send.message) : []),
            ]));
        this.#section('Log', lines, () => lines.map(line => row(line.level, line.text)));

        const chain = store.listCauses(entry);
        const last = chain[chain.length - 1];
        const end = store.findCause(last);
        this.#section('Why it happened', [chain.map(each => each.number), end], () => {
            /** @type {(a: Entry, b?: Entry) => boolean} */
            const isSameTimer = (a, b) =>
                a.handler.startsWith('timer') && a.handler === b?.handler && a.module === b.module;
            // Of the ticks of a timer that sets itself, only the last and the first are of interest.
            const shown = chain.filter((each, i) =>
                i > 0 && !(isSameTimer(each, chain[i - 1]) && isSameTimer(each, chain[i + 1])));
            const steps = shown.map(cause =>
                row(link(`#${cause.number}`, 'Inspect it', () => selectEvent(cause.number)),
                    html('b', {}, shortenPath(cause.module)), ` at ${formatClock(cause.time)}`,
                    html('code', {}, describeEntry(cause))));
            const call = last.origin;
            if (end === 'outside') steps.push(row('', 'Input from outside the model, or from a checkpoint'));
            if (!end && call !== null) {
                steps.push(row('', link('Go to the earlier cause', 'Repeats the run up to it', () => go({call}))));
            }
            return steps;
        });
    }

    /** @param {string} message */
    #listFields(message) {
        const fields = splitFields(message).map(([name, text]) => {
            const follow = () => this.#actions.follow(`${name} == ${text}`);
            const isSimple = !/^[[{]|\.\.\.$/.test(text);
            return row(name, html('code', {}, isSimple ? link(text, `Follow ${name} == ${text}`, follow) : text));
        });
        return [row('type', message.slice(0, fields.length > 0 ? message.indexOf('{') : Infinity)), ...fields];
    }
}
