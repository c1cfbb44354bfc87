// The bar at the top: the clock, the buttons that move through time, and the slider.

import {fill, html, svg} from '../../report/charts/elements.js';
import {formatCount, formatInFull, formatSpan} from './format.js';

/** @typedef {import('./types.js').About} About */
/** @typedef {import('./types.js').Timeline} Timeline */

/** In simulated seconds for each second of wall time. */
const speeds = [
    ...[1e-9, 1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1].flatMap(power => [power, 2 * power, 5 * power]),
    1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 86400, 604800,
];

const icons = {
    start: 'M3 3h2v10H3zM13 3v10L6 8z',
    back: 'M11 3v10L4 8z',
    play: 'M4 2v12l10-6z',
    pause: 'M3.5 2.5h3.2v11H3.5zM9.3 2.5h3.2v11H9.3z',
    step: 'M4 3v10l6-5zM11 3h2v10h-2z',
    flat: 'M1 3v10l7-5zM8 3v10l7-5z',
};

/** @type {(icon: keyof icons, title: string, click: () => unknown) => HTMLButtonElement} */
const iconButton = (icon, title, click) =>
    html('button', {id: icon, title, 'aria-label': title, click},
        svg('svg', {viewBox: '0 0 16 16'}, svg('path', {d: icons[icon]})));

/**
 * A time or a date, "#35", a condition on messages, or "Net.module: condition".
 * @param {string} text
 * @param {About} about
 * @returns {import('./types.js').Goal}
 */
function parseGoal(text, about) {
    if (/^#\s*[\d,]+$/.test(text)) return {event: Number(text.replace(/\D/g, ''))};
    const [, day, time = '00:00'] = text.match(/^(\d{4}-\d\d-\d\d)(?:[ T](\S+))?$/) ?? [];
    const seconds = Date.parse(`${day}T${time.replace(/^\d:/, '0$&')}Z`) / 1000 - (about.date ?? NaN);
    if (!Number.isNaN(seconds)) return {until: String(Math.max(0, seconds))};
    if (/^[\d.][^=<>]*$/.test(text)) return {until: text};
    const [, name, when] = text.match(/^([\w.[\]]+):(.*)$/) ?? [];
    if (!name) return {when: text};
    return {path: name.split('.')[0] === about.network ? name : `${about.network}.${name}`, when};
}

/** @param {Timeline} timeline */
function describeState({shown, is_past, is_running, is_real_time, goal, ending}) {
    if (is_running && goal && !goal.speed) return Object.keys(goal).length > 0 ? 'seeking' : 'flat out';
    if (is_past) return 'in the past';
    if (is_running) return is_real_time ? 'real time' : 'running';
    if (ending) return ending.error ? 'failed' : 'finished';
    /** @type {Record<string, string>} */
    const words = {limit: 'at the end', ended: 'at the end', idle: 'no events left', matched: 'condition met'};
    return words[shown.state] ?? 'paused';
}

export class Controls {
    /** @type {Timeline | undefined} */
    #timeline;
    /** @type {About | undefined} */
    #about;
    #actions;
    #title = html('h1');
    #clock = html('output', {id: 'clock'});
    #count = html('output', {id: 'count'});
    #state = html('output', {id: 'state'});
    #reach = html('span');
    #speed = html('select', {id: 'speed', title: 'Simulated time for each second (+ and -)', 'aria-label': 'Speed'},
        speeds.map(speed => html('option', {}, `${formatSpan(speed)} / s`)));
    #slider = html('input', {id: 'slider', type: 'range', min: 0, max: 1, step: 'any', 'aria-label': 'Time'});
    goal = html('input', {
        id: 'goal',
        placeholder: 'Run to 12s, #35 or number == 6',
        title: 'A time, an event, a condition on messages, or one on a module as in warehouse: inbox.level > 2 (G)',
    });
    /** The events that steps have asked for, so that quick presses add up. */
    #stepTarget = NaN;
    buttons = {
        start: iconButton('start', 'Back to the start (Home)', () => this.#actions.go({event: 0})),
        back: iconButton('back', 'One event back (←)', () => this.#step(-1)),
        play: iconButton('play', 'Run or pause (Space)', () => this.#toggle()),
        step: iconButton('step', 'One event on (→)', () => this.#step(1)),
        flat: iconButton('flat', 'Run flat out (F)', () => this.#actions.go({})),
        present: html('button', {id: 'present', title: 'Go to the furthest point of the run (End)'}, 'To the present'),
        finish: html('button', {id: 'finish', title: 'End the run here'}, 'Finish and write results'),
    };

    /** @param {import('./types.js').Actions} actions */
    constructor(actions) {
        this.#actions = actions;
        const {start, back, play, step, flat, present, finish} = this.buttons;
        fill(present, {click: () => actions.command('present')});
        fill(finish, {click: () => actions.command('finish')});
        fill(this.#speed, {change: () => this.changeSpeed(0)});
        fill(this.#slider, {
            input: () => actions.go({until: Number(this.#slider.value).toFixed(12)}),
            change: () => this.#slider.blur(),
        });
        /** @param {Event} event */
        const submit = event => {
            event.preventDefault();
            if (this.#about && this.goal.value.trim()) actions.go(parseGoal(this.goal.value.trim(), this.#about));
            this.goal.blur();
        };
        this.element = html('header', {},
            this.#title,
            html('div', {class: 'transport'}, start, back, play, step, flat),
            this.#speed,
            html('form', {submit}, this.goal),
            html('div', {class: 'moment'}, this.#state, this.#count, this.#clock),
            html('div', {class: 'track'}, this.#slider, this.#reach, present, finish));
    }

    /** @param {number} by */
    #step(by) {
        if (!this.#timeline) return;
        const from = Number.isNaN(this.#stepTarget) ? this.#timeline.shown.events : this.#stepTarget;
        this.#stepTarget = Math.max(0, from + by);
        this.#actions.go({event: this.#stepTarget});
    }

    #toggle() {
        if (this.#timeline?.is_running) this.#actions.command('pause');
        else this.#actions.go({speed: speeds[this.#speed.selectedIndex]});
    }

    /** @param {number} by In places of the list. */
    changeSpeed(by) {
        this.#speed.selectedIndex = Math.max(0, Math.min(this.#speed.selectedIndex + by, speeds.length - 1));
        const {is_running, goal} = this.#timeline ?? {};
        if (is_running && (!goal || goal.speed)) this.#actions.go({speed: speeds[this.#speed.selectedIndex]});
    }

    /**
     * At first, the first event comes after about a second. Where many modules send, that event comes far sooner than
     * a message takes, so the length of the run is the better guide.
     * @type {(about: About, isFile: boolean, hasConnections: boolean) => void}
     */
    chooseSpeed(about, isFile, hasConnections) {
        const now = Number(this.#timeline?.shown.time);
        const length = about.limit === null ? 0 : Number(about.limit) - Number(about.start);
        const gap = Math.max(Number(about.next?.[1] ?? now) - now, 0) || length / 300 || 1;
        const usual = Math.max(gap, Math.min(length / 2000, gap * (hasConnections ? 1e4 : 3)));
        const wanted = isFile ? length / 20 : about.scaling ?? usual;
        this.#speed.selectedIndex = Math.max(0, speeds.filter(speed => speed <= wanted * 1.001).length - 1);
    }

    /** @type {(timeline: Timeline, about: About, isFile: boolean, isSettled: boolean) => void} */
    show(timeline, about, isFile, isSettled) {
        const {shown, live, is_past, is_running, is_real_time, can_go_back, ending} = timeline;
        const now = Number(shown.time);
        if (!this.#about) {
            fill(this.#title, {}, [about.network, html('small', {}, about.section === 'General' ? '' : about.section)]);
            document.title = `${about.network} · Tickwork`;
            if (about.date !== null) this.goal.placeholder = `Run to ${formatInFull(86400).slice(4, -3)} or #35`;
        }
        [this.#timeline, this.#about] = [timeline, about];
        if (isSettled) this.#stepTarget = NaN;
        const speed = timeline.goal?.speed ?? now;
        const digits = is_running ? Math.max(3, Math.min(Math.ceil(Math.log10(now / speed)) + 2 || 0, 12)) : 7;
        this.#clock.value = formatInFull(now, digits);
        this.#clock.title = `t=${shown.time}s`;
        this.#count.value = `event #${formatCount(shown.events)}`;
        this.#state.value = this.#state.className = describeState(timeline);

        const {start, back, play, step, flat, present, finish} = this.buttons;
        const isOver = !is_past && !isFile && (ending !== null || ['limit', 'ended'].includes(shown.state));
        play.querySelector('path')?.setAttribute('d', is_running ? icons.pause : icons.play);
        start.disabled = back.disabled = !can_go_back || shown.events === 0;
        play.disabled = isOver;
        step.disabled = isOver || about.partitions > 1;
        flat.disabled = isOver || (is_real_time && !is_past);
        present.hidden = !is_past;
        finish.hidden = isFile || is_past || ending !== null || is_running || shown.events === 0;
        const furthest = Math.max(Number(live.time), now, live.time === null ? Number(this.#slider.max) : 0);
        this.#slider.disabled = !can_go_back || furthest === Number(about.start);
        if (document.activeElement !== this.#slider) {
            Object.assign(this.#slider, {min: about.start, max: furthest, value: now});
        }
        const limit = about.limit === null || isFile ? '' : ` of ${formatSpan(Number(about.limit), 4)}`;
        this.#reach.textContent = formatSpan(furthest, 4) + limit;
    }
}
