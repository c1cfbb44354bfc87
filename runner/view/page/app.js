// Puts the page together, asks the run for the moment to show, and hands the replies to the panels.

import {fill, html} from '../../report/charts/elements.js';
import {Controls} from './controls.js';
import {drawLog, drawSequence} from './event_panels.js';
import {EventStore, readEntry} from './event_store.js';
import {adoptRun, formatCount, parentOf, shortenPath, shortenType} from './format.js';
import {Inspector} from './inspector.js';
import {LiveCharts} from './live_charts.js';
import {NetworkCanvas} from './network_canvas.js';
import {openSource} from './sources.js';

/** @typedef {import('./types.js').Call} Call */
/** @typedef {import('./types.js').Timeline} Timeline */

/** Up to this many events, the run is repeated without asking when its last events are not known. */
const mostEventsToRecall = 2e6;

const source = openSource();
const store = new EventStore();
const view = {
    /** @type {Timeline | undefined} */ timeline: undefined,
    /** @type {import('./types.js').About | undefined} */ about: undefined,
    /** @type {import('./types.js').Graph | undefined} */ graph: undefined,
    /** @type {string | undefined} The module whose inside is drawn. */ level: undefined,
    /** @type {string | undefined} */ module: undefined,
    /** @type {number | undefined} It takes the module's place in the inspector. NaN is where a seek ends. */
    event: undefined,
    /** The first event that the journal has not given yet. */ cursor: 0,
    /** @type {import('./types.js').Goal} */ lastGoal: {},
    isJump: true,
    revealed: '',
    refusal: '',
    /** The moment for which the last events have been asked again. */ recalled: '',
    hasShownFailure: false,
    isPointerDown: false,
    drawn: '',
    lastPanelDraw: 0,
    lastGraph: 0,
};

/** Calls go out one batch after another, so that a reply is never older than a command that came before it. */
let lastCall = Promise.resolve();
let commandsUnderWay = 0;
let wake = () => {};
let isWanted = false;

/** @param {Call[]} calls */
function ask(calls) {
    const replies = lastCall.then(() => source.call(calls));
    lastCall = replies.then(() => {}, () => {});
    return replies;
}

/** @param {Partial<typeof view>} [change] */
function refresh(change) {
    Object.assign(view, change);
    isWanted = true;
    wake();
}

/** @type {import('./types.js').Goal | undefined} */
let nextGoal;

function sendNextGoal() {
    const goal = nextGoal ?? {};
    nextGoal = undefined;
    const isNear = goal.speed || Math.abs((goal.event ?? Infinity) - store.now) < 10;
    if (!isNear || (goal.event ?? Infinity) < store.now) view.cursor = 0;
    view.isJump ||= !isNear;
    view.lastGoal = goal;
    if (goal.call !== undefined) view.event = NaN;
    actions.command('go', goal);
}

/** @type {import('./types.js').Actions} */
const actions = {
    async command(method, params = {}) {
        ++commandsUnderWay;
        const [{result, error = ''}] = await ask([[method, params]]).catch(() => [{result: undefined, error: ''}]);
        --commandsUnderWay;
        refresh({refusal: error, ...(method === 'present' && {cursor: 0, isJump: true})});
        return result;
    },
    /** Of the goals that come faster than the run takes them, as from the slider, only the last counts. */
    async go(goal) {
        const isWaiting = nextGoal !== undefined;
        nextGoal = goal;
        if (isWaiting) return;
        await lastCall;
        sendNextGoal();
    },
    selectModule: module => refresh({module, event: undefined}),
    selectEvent: event => refresh({event}),
    openLevel: level => refresh({level, module: level, event: undefined}),
    async follow(filter) {
        followed.value = filter;
        if (!(await actions.command('follow', {filter}))) return;
        store.entries = [];
        showTab('Events');
        refresh({cursor: 0, isJump: true});
    },
    chart(path, name, unit) {
        charts.add(path, name, unit);
        showTab('Charts');
    },
};

const controls = new Controls(actions);
const network = new NetworkCanvas(actions);
const inspector = new Inspector(actions);
const charts = new LiveCharts();
const banner = html('div', {id: 'banner', role: 'alert'});
const crumbs = html('nav', {id: 'crumbs'});
const note = html('p', {id: 'note'});
const hints = html('p', {id: 'hints'},
    [['Space', 'runs'], ['→', 'steps'], ['←', 'goes back'], ['Click', 'inspects'], ['Double click', 'opens']]
        .map(([how, what]) => html('span', {}, html('b', {}, how), ` ${what}`)));
const sequence = html('div', {id: 'sequence'});
const log = html('div', {id: 'log'});
const panels = {Events: html('div', {id: 'events'}, sequence, log), Charts: charts.element};
const tabs = Object.keys(panels).map(name => html('button', {role: 'tab', click: () => showTab(name)}, name));
const followed = html('input', {id: 'follow', type: 'search', placeholder: 'Follow source == 65 && sequence == 1'});
const recall = html('button', {id: 'recall', click: () => recallEvents()}, 'List the last events');
const search = html('input', {id: 'search', type: 'search', placeholder: 'Find a module', autocomplete: 'off'});
const found = html('div', {id: 'found'});

/** @param {string} name */
function showTab(name) {
    for (const [each, panel] of Object.entries(panels)) panel.hidden = each !== name;
    for (const tab of tabs) tab.ariaSelected = String(tab.textContent === name);
    refresh({drawn: ''});
}

/** @param {string} path */
function reveal(path) {
    search.value = '';
    search.blur();
    found.replaceChildren();
    refresh({level: parentOf(path), module: path, event: undefined, revealed: path});
}

async function listMatches() {
    const text = search.value;
    /** @type {{path: string, type: string}[]} */
    const matches = (text && (await ask([['search', {text}]]))[0].result) || [];
    if (text !== search.value) return;
    found.replaceChildren(...matches.map(({path, type}) =>
        html('button', {click: () => reveal(path)}, shortenPath(path), html('small', {}, type))));
    if (text && matches.length === 0) found.append(html('small', {}, 'No module has that name or class.'));
}

/** @param {number} by */
function selectNeighbour(by) {
    const paths = network.diagram?.modules.slice(1).map(card => card?.path ?? '') ?? [];
    const path = paths.at((paths.indexOf(view.module ?? '') + by) % paths.length);
    if (path) refresh({module: path, event: undefined, revealed: path});
}

/** @type {[string[], string, () => unknown][]} The keys, what they do, and how. */
const keys = [
    [[' '], 'Run or pause', () => controls.buttons.play.click()],
    [['ArrowRight'], 'One event on', () => controls.buttons.step.click()],
    [['ArrowLeft'], 'One event back', () => controls.buttons.back.click()],
    [['f'], 'Run flat out', () => controls.buttons.flat.click()],
    [['+', '='], 'Faster', () => controls.changeSpeed(1)],
    [['-'], 'Slower', () => controls.changeSpeed(-1)],
    [['Home'], 'To the start', () => controls.buttons.start.click()],
    [['End'], 'To the present', () => actions.command('present')],
    [['g'], 'Run to a time, an event or a condition', () => controls.goal.select()],
    [['w'], 'Why did this event happen?', () => actions.selectEvent(store.now)],
    [['/'], 'Find a module', () => search.focus()],
    [[']'], 'Next module', () => selectNeighbour(1)],
    [['['], 'Previous module', () => selectNeighbour(-1)],
    [['Enter'], 'Look inside the module', () => view.module && actions.openLevel(view.module)],
    [['Backspace'], 'One level up', () => view.level && actions.openLevel(parentOf(view.level))],
    [['i'], 'Zoom in', () => network.zoomBy(1.5)],
    [['o'], 'Zoom out', () => network.zoomBy(1 / 1.5)],
    [['0'], 'Show the whole level', () => network.fit()],
    [['?'], 'These keys', () => (help.open ? help.close() : help.showModal())],
];
/** @type {Record<string, string>} */
const keyNames = {' ': 'Space', ArrowRight: '→', ArrowLeft: '←'};
/** @type {HTMLDialogElement} */
const help = html('dialog', {click: () => help.close()}, html('h2', {}, 'Keys'),
    keys.map(([[key], meaning]) => html('div', {}, html('kbd', {}, keyNames[key] ?? key), meaning)),
    html('p', {}, 'A ring is a process that waits, and a disc one that is served. Yellow marks the last event.'));

/** @param {KeyboardEvent} event */
function takeKey(event) {
    const focus = document.activeElement;
    if (event.key === 'Escape' && focus instanceof HTMLElement) focus.blur();
    const isTyping = focus?.matches('input, select') || (focus?.matches(':focus-visible') && event.key === 'Enter');
    const action = keys.find(([names]) => names.includes(event.key))?.[2];
    if (!action || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    // Space would also press the button that was clicked last.
    if (focus instanceof HTMLElement) focus.blur();
    action();
}

function recallEvents() {
    const {until} = view.lastGoal;
    const hasReachedTime = until !== undefined && view.timeline?.shown.state === 'reached';
    Object.assign(view, {isJump: true, cursor: 0});
    actions.go({...(hasReachedTime ? {until} : {event: store.now}), recall: true});
}

/** @type {(timeline: Timeline, otherError?: string) => void} */
function showBanner({ending, complaint, is_past, is_running}, otherError) {
    const failed = ending?.failed_event;
    const problem = view.refusal || complaint || otherError;
    const key = JSON.stringify([problem, ending, is_past]);
    if (failed !== undefined && !view.hasShownFailure && !is_running) {
        refresh({event: failed, hasShownFailure: true});
    }
    if (banner.dataset.key === key) return;
    banner.dataset.key = key;
    banner.className = ending?.error && !problem ? 'failure' : problem ? 'refusal' : '';
    const files = ending?.files?.length ? ` It wrote ${ending.files.join(', ')}.` : '';
    const fingerprint = ending?.fingerprint ? ` Its fingerprint is ${ending.fingerprint}.` : '';
    const end = ending && (ending.error ? `Error: ${ending.error}` : `The run has finished.${files}${fingerprint}`);
    const explain = () => failed !== undefined && (actions.go({event: failed - 1}), actions.selectEvent(failed));
    const canExplain = !problem && failed !== undefined;
    banner.replaceChildren(problem || end || '', canExplain ? html('button', {click: explain}, 'Show why') : '');
    banner.hidden = !problem && !ending;
}

/** @param {import('./types.js').Graph} graph */
function showLevel(graph) {
    const paths = [graph.path];
    while (paths[0] !== parentOf(paths[0])) paths.unshift(parentOf(paths[0]));
    crumbs.replaceChildren(...paths.map((path, i) =>
        html('button', {click: () => actions.openLevel(path)}, path.slice(i > 0 ? paths[i - 1].length + 1 : 0))));
    const count = formatCount(graph.nodes.reduce((sum, node) => sum + node.count, -1));
    note.textContent = [
        graph.is_folded && `${count} modules are too many to draw, so like ones are folded. The search finds each.`,
        graph.edges_left_out > 0 && `${formatCount(graph.edges_left_out)} connections are not drawn.`,
        graph.note,
    ].filter(Boolean).join(' ');
}

/** @param {import('./types.js').Scene} scene */
async function updateGraph(scene) {
    const isOtherLevel = view.graph?.path !== view.level;
    // A model that adds modules all the time gets a new layout twice a second at most.
    const isDue = !view.timeline?.is_running || performance.now() - view.lastGraph > 500;
    if (isOtherLevel) note.textContent = 'Laying out the modules…';
    if (!isOtherLevel && (view.graph?.version === scene.version || !isDue)) return;
    const [{result, error}] = await ask([['graph', {path: view.level}]]);
    if (error) Object.assign(view, {refusal: error});
    if (!result) return;
    if (!view.graph && view.about) controls.chooseSpeed(view.about, source.isFile, result.edges.length > 0);
    Object.assign(view, {graph: result, lastGraph: performance.now()});
    showLevel(result);
}

/** @param {import('./types.js').Scene} [scene] Gives the modules that are drawn inside the selected one. */
function listChildren(scene) {
    const {graph, module} = view;
    if (!graph || graph.path !== module || graph.is_folded) return [];
    const looks = scene?.version === graph.version ? scene.nodes : [];
    return graph.nodes.slice(1).map(({name, type}, i) =>
        ({path: `${module}.${name}`, name, label: looks[i + 1]?.label || shortenType(type)}));
}

/** @type {(timeline: Timeline, scene: import('./types.js').Reply, inspection: import('./types.js').Reply) => void} */
function drawPanels(timeline, scene, inspection) {
    if (Number.isNaN(view.event) && !timeline.is_running) view.event = store.now;
    const entry = view.event === undefined ? undefined : store.find(view.event);
    const warmupEnd = Number(view.about?.warmup_end);
    const context = {
        takesInput: !source.isFile && !timeline.ending,
        warmupEnd: warmupEnd > Number(timeline.shown.time) ? warmupEnd : undefined,
        snapshot: timeline.snapshot === timeline.shown.events ? undefined : timeline.snapshot,
        children: listChildren(scene.result),
    };
    if (entry) inspector.showEvent(entry, store);
    else if (inspection.result) inspector.showModule(inspection.result, context);
    else inspector.showAbsence(view.module ?? '', inspection.error ?? '');
    hints.hidden = Boolean(note.textContent) || timeline.is_running || timeline.shown.time !== view.about?.start;

    const {clientWidth, clientHeight} = sequence;
    const key = JSON.stringify([store.now, store.entries.length, store.next, view.event, clientWidth, clientHeight,
        timeline.is_running, timeline.shown.time, charts.version]);
    if (key === view.drawn) return;
    view.drawn = key;
    if (panels.Events.hidden) return charts.draw(Number(timeline.shown.time));
    drawSequence(sequence, store, view.event, actions);
    drawLog(log, store, view.event, actions, {length: timeline.is_running ? 20 : 300, showsGaps: !timeline.filter});
}

/**
 * @param {Timeline} timeline
 * @param {import('./types.js').About} about
 * @param {import('./types.js').RawEntry[]} entries
 */
function storeEvents({shown, filter, is_running, ending}, {next}, entries) {
    store.add(entries.map(raw => readEntry(raw, source.paths)));
    // A run that is going has come further while it answered the other calls.
    store.now = Math.max(shown.events, (is_running && entries.at(-1)?.[0]) || 0);
    store.next = next && (!filter || next[0] === ending?.failed_event) ? readEntry(next, source.paths) : undefined;
    view.cursor = Math.min(Math.max(view.cursor, (entries.at(-1)?.[0] ?? -1) + 1), store.now + 1);
}

/** @param {Timeline} timeline A run that has gone flat out has kept no journal. */
function offerRecall({is_running, can_go_back, filter, shown}) {
    recall.hidden = is_running || !can_go_back || Boolean(filter || store.find(store.now)) || source.isFile;
    if (recall.hidden || store.now > mostEventsToRecall || view.recalled === `${store.now} ${shown.time}`) return;
    view.recalled = `${store.now} ${shown.time}`;
    recallEvents();
}

/** @type {(timeline: Timeline | undefined) => boolean} True if the run goes flat out, to a goal or to its end. */
const isSeeking = timeline => Boolean(timeline?.is_running && timeline.goal && !timeline.goal.speed);

/** @type {(timeline: Timeline, scene: import('./types.js').Reply, inspection: import('./types.js').Reply) => void} */
function drawMoment(timeline, scene, inspection) {
    // The level is a module that does not exist at this moment.
    if (scene.error && view.level?.includes('.')) actions.openLevel(parentOf(view.level));
    if (scene.result && view.graph && view.graph.path === view.level) {
        const [time, selected] = [Number(timeline.shown.time), view.module ?? ''];
        network.show({graph: view.graph, scene: scene.result, store, time, isJump: view.isJump, selected});
        if (view.revealed) network.reveal(view.revealed);
        Object.assign(view, {isJump: isSeeking(timeline) && view.isJump, revealed: ''});
    }
    // An element that is replaced while the button is down would lose the click.
    if (!view.isPointerDown && (!timeline.is_running || performance.now() - view.lastPanelDraw > 200)) {
        view.lastPanelDraw = performance.now();
        drawPanels(timeline, scene, inspection);
    }
    offerRecall(timeline);
}

/** @type {(timeline: Timeline, about: import('./types.js').About) => Promise<boolean>} True if it has read some. */
async function fillCharts({is_running, can_go_back, shown}, {start}) {
    if (is_running || !can_go_back || panels.Charts.hidden || shown.time === null) return false;
    return charts.fillGaps(Number(start), shown.time, async request => (await ask([['history', request]]))[0]);
}

/** Asks for the moment that the run stands at, and shows it. Gives the milliseconds until the next look. */
async function update() {
    const start = performance.now();
    const {level, module, timeline: before} = view;
    const charted = charts.listPaths();
    /** @type {Call[]} */
    const calls = [['timeline', {}], ['about', {}], ['scene', {path: level}], ['inspect', {path: module}],
        ['journal', {from: view.cursor, most: before?.goal?.speed ? 500 : 2000}],
        ...charted.map(path => /** @type {Call} */ (['numbers', {path}]))];
    const [{result: timeline}, {result: about}, scene, inspection, journal, ...numbers] = await ask(calls);
    const duration = performance.now() - start;
    if (!timeline || level !== view.level || module !== view.module || commandsUnderWay > 0 || nextGoal) return 10;
    if (!view.about && about) {
        adoptRun(about);
        Object.assign(view, {level: about.network, module: about.network});
        if (about.lateness) charts.add('', 'p99', 's');
    }
    Object.assign(view, {timeline, about: about ?? view.about});
    if (view.about) controls.show(timeline, view.about, source.isFile, !isSeeking(timeline));
    showBanner(timeline, journal.result?.error || (about && !level?.includes('.') ? scene.error : ''));
    if (document.activeElement !== followed) followed.value = timeline.filter;
    // The moments on the way to a near goal are not worth a picture.
    if (isSeeking(timeline) && !isSeeking(before)) return 15;
    if (!about) return 500;

    storeEvents(timeline, about, journal.result?.entries ?? []);
    const byPath = new Map(charted.map((path, i) => [path, numbers[i].result]));
    charts.sample(Number(timeline.shown.time), byPath.set('', about.lateness));
    if (scene.result) await updateGraph(scene.result);
    drawMoment(timeline, scene, inspection);
    if (await fillCharts(timeline, about)) return 0;
    if (!timeline.is_running) return timeline.live.state === 'running' ? 200 : 500;
    // Each look takes time from the run, so a run that goes flat out gets few.
    return timeline.goal?.speed ? Math.max(15, 50 - duration) : Math.min(Math.max(50, 12 * duration), 1000);
}

async function keepUpdating() {
    for (;;) {
        isWanted = false;
        const wait = await update().catch(error => {
            if (!(error instanceof TypeError && /fetch|network|load/i.test(error.message))) reportError(error);
            banner.replaceChildren('The program does not answer. It has ended, or the connection is lost.');
            Object.assign(banner, {hidden: false, className: 'refusal'}).dataset.key = '';
            return 2000;
        });
        await new Promise(resolve => {
            wake = () => resolve(undefined);
            setTimeout(wake, isWanted ? 0 : document.hidden ? Math.max(wait, 1000) : wait);
        });
    }
}

/** @type {(submit: () => unknown) => (event: Event) => void} */
const onSubmit = submit => event => {
    event.preventDefault();
    submit();
};
const openFirstMatch = async () => (await listMatches(), found.querySelector('button')?.click());
/** @type {(label: string, title: string, click: () => unknown) => HTMLElement} */
const tool = (label, title, click) => html('button', {title, 'aria-label': title, click}, label);

fill(search, {input: listMatches});
fill(followed, {input: () => followed.value || actions.follow('')});
fill(document.body, {pointerdown: () => (view.isPointerDown = true)}, [
    controls.element,
    banner,
    html('main', {}, network.element, crumbs, note, hints,
        html('div', {id: 'tools'},
            html('form', {submit: onSubmit(openFirstMatch)}, search),
            tool('+', 'Zoom in (I)', () => network.zoomBy(1.5)),
            tool('−', 'Zoom out (O)', () => network.zoomBy(1 / 1.5)),
            tool('Fit', 'Show the whole level (0)', () => network.fit()),
            tool('?', 'Keys', () => help.showModal())),
        found),
    inspector.element,
    html('footer', {},
        html('nav', {role: 'tablist'}, tabs, recall,
            html('form', {submit: onSubmit(() => (followed.blur(), actions.follow(followed.value.trim())))}, followed)),
        Object.values(panels)),
    help,
]);
banner.hidden = recall.hidden = hints.hidden = true;
document.addEventListener('keydown', takeKey);
for (const name of ['pointerup', 'pointercancel']) addEventListener(name, () => (view.isPointerDown = false));
addEventListener('resize', () => refresh());
showTab('Events');
keepUpdating();
