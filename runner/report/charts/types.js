// What a chart shows. This file holds only types, so no page embeds it.

/** @typedef {[number, number]} Interval */
/** @typedef {{v: number, label: string}} Tick */
/** @typedef {string | number | null | undefined} Cell */

/**
 * @typedef {object} Axis
 * @property {string} title With its unit.
 * @property {string[]} [categories] Names for the values 0, 1, 2 and so on. On the y axis they run from the top down.
 * @property {Tick[]} [ticks] The best ticks, such as the values that a study tried. They are used if they fit.
 * @property {number} [date] Makes an axis of dates. Its values are the seconds after this one, which counts from 1970.
 * @property {boolean} [isWeekly] Its dates stand for any week.
 * @property {boolean} [isLog]
 * @property {boolean} [isWhole] Ticks fall on whole numbers only.
 * @property {boolean} [startsAtZero]
 * @property {number} [margin] The room beyond the data at each end, as a share of their range.
 */

/**
 * @typedef {object} Point
 * @property {number} x
 * @property {number} y
 * @property {number} [low] With `high`, the bar of an estimate or a dot, or the band around a line.
 * @property {number} [high]
 * @property {number} [left] With `right`, the level bar of a dot.
 * @property {number} [right]
 * @property {number} [until] Where a span ends.
 * @property {boolean} [isHollow]
 * @property {string} [reading] What `readNearest` and `readColumn` say of it.
 */

/**
 * @typedef {object} Series
 * @property {string} label A series without one has no entry in the legend.
 * @property {number} look Chooses its colour, dashes and marker together.
 * @property {(Point | null)[]} points In the order of x, unless they are dots or spans. Null is a gap.
 * @property {boolean} [hasDots] Each point of a line gets a marker.
 * @property {boolean} [isJoined] A line joins the dots.
 * @property {boolean} [isRinged] It only singles out points of other series, with a ring around each.
 */

/**
 * @typedef {object} Plot
 * @property {'line' | 'bins' | 'estimates' | 'dots' | 'spans'} mark
 * @property {Axis} x
 * @property {Axis} y
 * @property {Series[]} series
 * @property {(x: number, shown: Series[], y: number, pixel: Pixel) => string[]} read The lines of text for a place.
 * @property {() => Cell[][]} rows For a CSV file. The first row holds the headings.
 * @property {() => Cell[][]} [figures] The same for a table that people read.
 * @property {string[] | ((shown: Series[]) => string[])} [notes] They stand under the chart, and in a saved picture.
 * @property {number} [height] Of the plotting area, in pixels.
 * @property {boolean} [isZoomable]
 * @property {boolean} [offersLog] The reader may make the y axis logarithmic.
 */

/** @typedef {(point: {x: number, y: number}) => [number, number]} Pixel Where a point lies in the picture. */
/** @typedef {{x?: Interval, y?: Interval}} Zoom The parts of the axes to show. */

export {};
