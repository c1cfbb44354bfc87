// Units, numbers and ticks.

const isPlottable = value => typeof value === 'number' && Math.abs(value) < 1e300;

function formatNumber(value, digits = 6) {
    if (typeof value !== 'number') return value ?? 'nan';
    const rounded = Number(value.toPrecision(Math.min(digits, 17)));
    const isExtreme = rounded !== 0 && (Math.abs(rounded) >= 1e7 || Math.abs(rounded) < 1e-4);
    const [short, plain] = [rounded.toExponential().replace('+', ''), String(rounded)];
    return isExtreme && short.length < plain.length ? short : plain;
}

/** The lowest and the highest of the values that can be drawn, or nothing. */
function rangeOf(values) {
    let [low, high] = [Infinity, -Infinity];
    for (const value of values) {
        if (isPlottable(value)) [low, high] = [Math.min(low, value), Math.max(high, value)];
    }
    return low <= high ? [low, high] : undefined;
}

const secondsIn = new Map(Object.entries({ps: 1e-12, ns: 1e-9, us: 1e-6, ms: 1e-3, s: 1, min: 60, h: 3600, d: 86400}));
const unitNames = new Map(Object.entries({us: 'µs', min: 'minutes', h: 'hours', d: 'days'}));

/** The unit to show these values in, and the factor to it. Only times change, and only if they read badly. */
function chooseUnit(unit, values) {
    const magnitude = Math.max(...(rangeOf(values) ?? [0]).map(Math.abs));
    let shown = unit;
    if (secondsIn.has(unit) && magnitude > 0 && (magnitude < 1 || magnitude >= 10800)) {
        const seconds = magnitude * secondsIn.get(unit);
        const starts = [
            ['d', 2 * 86400],
            ['h', 10800],
            ['s', 1],
            ['ms', 1e-3],
            ['us', 1e-6],
            ['ns', 0],
        ];
        shown = starts.find(([, start]) => seconds >= start)[0];
    }
    return {
        name: unitNames.get(shown) ?? shown,
        factor: shown === unit ? 1 : secondsIn.get(unit) / secondsIn.get(shown),
    };
}

const withUnit = (text, unit) => (unit ? `${text} (${unit})` : text);

const ruler = document.createElement('canvas').getContext('2d');
ruler.font = '12px sans-serif';
const widthOfText = text => ruler.measureText(text).width;

/** Round ticks as {v, label}, at least `room(label)` pixels apart. */
function roundTicks(low, high, pixels, isWhole, room) {
    const magnitude = Math.max(Math.abs(low), Math.abs(high));
    if (!(high - low > magnitude * 1e-14)) return [];
    for (let decade = 10 ** Math.floor(Math.log10((high - low) / 12)); ; decade *= 10) {
        for (const step of [decade, 2 * decade, 5 * decade]) {
            if ((isWhole && step < 0.9) || (high - low) / step > 12) continue;
            const digits = Math.max(1, Math.floor(Math.log10(magnitude / step)) + 2);
            const ticks = [];
            for (let i = Math.ceil(low / step - 1e-9); i <= high / step + 1e-9; ++i) {
                ticks.push({v: i * step, label: formatNumber(i * step + 0, digits)});
            }
            if (ticks.length < 2 || ticks.every(tick => room(tick.label) <= (pixels * step) / (high - low)))
                return ticks;
        }
    }
}

const roomAlong = label => widthOfText(label) + 24;
const roomUp = () => 26;

/**
 * Maps an axis to pixels from 0 to `pixels`, and chooses its ticks. The axis may have `categories`, `marks` (the values
 * that were tried, which make the best ticks), `isLog`, `isWhole` and `margin`.
 */
function makeScale(axis, [low, high], pixels, room) {
    const warp = axis.isLog ? value => Math.log10(Math.max(value, 1e-300)) : value => value;
    let [start, end] = axis.categories ? [-0.5, axis.categories.length - 0.5] : [warp(low), warp(high)];
    const magnitude = Math.max(Math.abs(start), Math.abs(end));
    if (end - start <= magnitude * 1e-12 || magnitude < 1e-290) {
        [start, end] = magnitude < 1e-290 ? [axis.isLog ? -1 : 0, 1] : [start - magnitude / 10, end + magnitude / 10];
    }
    const margin = axis.categories ? 0 : (end - start) * (axis.margin ?? 0);
    if (start !== 0 || !axis.startsAtZero) start -= margin;
    end += margin;
    const place = value => ((warp(value) - start) / (end - start)) * pixels;
    const valueAt = pixel =>
        (axis.isLog ? power => 10 ** power : value => value)(start + (pixel / pixels) * (end - start));

    const marks = axis.marks?.map(v => ({v, label: formatNumber(v)}));
    const fits = (tick, i) =>
        i === 0 || place(tick.v) - place(marks[i - 1].v) >= (room(tick.label) + room(marks[i - 1].label)) / 2 - 16;
    let ticks;
    if (axis.categories) {
        const stride = Math.ceil((axis.categories.length * 22) / pixels);
        ticks = axis.categories.map((label, v) => ({v, label})).filter(tick => tick.v % stride === 0);
    } else if (marks?.every(fits)) {
        ticks = marks;
    } else if (axis.isLog && Math.floor(end) > Math.ceil(start)) {
        ticks = roundTicks(start, end, pixels, true, () => room('1e-10')).map(({v}) => ({
            v: 10 ** v,
            label: formatNumber(10 ** v),
        }));
    } else {
        ticks = roundTicks(valueAt(0), valueAt(pixels), axis.isLog ? pixels / 2 : pixels, axis.isWhole, room);
    }
    return {place, valueAt, ticks};
}

/** Takes out what all the names share, as in exponential(80ms) and exponential(70ms), and puts it into the title. */
function shortenCategories(title, names) {
    const words = names.map(name => name.match(/[\p{L}\p{N}.]+|[^]/gu) ?? []);
    const shortest = Math.min(...words.map(list => list.length));
    let [before, after] = [0, 0];
    while (before < shortest - 1 && words.every(list => list[before] === words[0][before])) ++before;
    while (before + after < shortest - 1 && words.every(list => list.at(-1 - after) === words[0].at(-1 - after)))
        ++after;
    const [prefix, suffix] = [words[0].slice(0, before).join(''), words[0].slice(words[0].length - after).join('')];
    if (names.length < 2 || prefix.length + suffix.length < 4) return {title, categories: names};
    return {
        title: `${title} = ${prefix}…${suffix}`,
        categories: words.map(list => list.slice(before, list.length - after).join('')),
    };
}
