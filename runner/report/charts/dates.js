// Ticks and readings for an axis of dates. A date is civil time with no zone, so it is handled as UTC.

/** @typedef {import('./types.js').Tick} Tick */

const day = 86400;
/** The first Monday of 1970, in seconds. Ticks count from it, so that weekly ones fall on Mondays. */
export const firstMonday = 4 * day;
const stepsInSeconds =
    [0.01, 0.1, 1, 5, 15, 60, 300, 900, 3600, 3 * 3600, 6 * 3600, day / 2, day, 2 * day, 7 * day, 14 * day];
const stepsInMonths = [1, 2, 3, 6, 12, 24, 60, 120, 600];
const mostTicks = 16;

/** @param {number} seconds Since 1970. */
function splitDate(seconds) {
    const date = new Date(Math.round(seconds * 1000));
    const [weekday, dayOfMonth, month, year] = date.toUTCString().split(/,? /);
    const [iso, clock] = (date.toJSON() ?? 'T').replace('Z', '').split('T');
    return {weekday, dayOfMonth: Number(dayOfMonth), month, year, iso, clock};
}

/** @type {(clock: string, step: number) => string} With the digits that tell times `step` seconds apart. */
const cutClock = (clock, step) => clock.slice(0, step >= 60 ? 5 : step >= 1 ? 8 : 12);

/**
 * "Mon 2027-03-01 08:30"
 * @param {number} seconds Since 1970.
 * @param {number} step The seconds that it must resolve.
 */
export function formatMoment(seconds, step = 60) {
    const {weekday, iso, clock} = splitDate(seconds);
    return `${weekday} ${iso} ${cutClock(clock, step)}`;
}

/**
 * Ever sparser sets of ticks at round times, midnights, Mondays and the starts of months.
 * @param {number} low
 * @param {number} high
 * @param {number} origin The date of 0 on the axis, in seconds since 1970.
 * @param {boolean} [isWeekly] A day is named by its weekday alone.
 * @returns {Tick[][]}
 */
export function listDateTicks(low, high, origin, isWeekly) {
    const [from, to] = [origin + low, origin + high];
    const even = stepsInSeconds.filter(step => (to - from) / step <= mostTicks).map(step => {
        const ticks = [];
        for (let i = Math.ceil((from - firstMonday) / step - 1e-6); i <= (to - firstMonday) / step + 1e-6; ++i) {
            const {weekday, dayOfMonth, month, clock} = splitDate(firstMonday + i * step);
            const name = isWeekly ? weekday : `${weekday} ${dayOfMonth} ${month}`;
            const label = clock === '00:00:00.000' ? name : cutClock(clock, step);
            ticks.push({v: firstMonday + i * step - origin, label});
        }
        return ticks;
    });
    const year = new Date(from * 1000).getUTCFullYear();
    const monthly = stepsInMonths.filter(step => (to - from) / (30 * day * step) <= mostTicks).map(step => {
        const ticks = [];
        for (let months = -((12 * year) % step), at; (at = Date.UTC(year, months) / 1000) <= to; months += step) {
            const date = splitDate(at);
            if (at >= from) ticks.push({v: at - origin, label: step < 12 ? `${date.month} ${date.year}` : date.year});
        }
        return ticks;
    });
    return [...even, ...monthly];
}
