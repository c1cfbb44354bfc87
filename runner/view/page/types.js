// The replies that the page gets: see docs/protocol.md. This file holds only types, so the page does not embed it.

/** @typedef {{events: number, time: string | null, state: string}} Moment */
/** @typedef {{event?: number, until?: string, call?: number, when?: string, path?: string, speed?: number,
 *             recall?: boolean}} Goal */

/**
 * @typedef {object} Timeline
 * @property {Moment} shown
 * @property {Moment} live The furthest that the run has come.
 * @property {boolean} is_past
 * @property {boolean} is_running
 * @property {boolean} is_real_time
 * @property {boolean} can_go_back
 * @property {Goal | null} goal
 * @property {string} filter
 * @property {number} [snapshot] In an animation, the event after which the inspector's state was stored.
 * @property {string} complaint
 * @property {{error?: string | null, failed_event?: number, files?: string[], fingerprint?: string} | null} ending
 */

/** @typedef {string | number} ModuleName A path or, in an animation, an index into its paths. */
/** @typedef {[number, string, ModuleName, string, string, number, number | null,
 *             [number, ModuleName, ModuleName, string, string][], [ModuleName, string, string][]]} RawEntry */
/** @typedef {{call: number, from: string, to: string, arrival: number, message: string}} Send */

/**
 * An event, with what it did.
 * @typedef {object} Entry
 * @property {number} number
 * @property {number} time
 * @property {string} module
 * @property {string} handler
 * @property {string} message
 * @property {number} calls How many scheduling calls were made before it.
 * @property {number | null} origin The call that scheduled it.
 * @property {Send[]} sends
 * @property {{module: string, level: string, text: string}[]} lines
 */

/** @typedef {{network: string, section: string, start: string, limit: string | null, date: number | null,
 *             warmup_end: string, partitions: number, next: RawEntry | null, scaling?: number,
 *             lateness?: Record<string, number>}} About */
/** @typedef {{module: string, name: string, number: number, wait: string}} Process */
/** @typedef {{name: string, kind: string, level: number, capacity: number | null, length: number, served: Process[],
 *             waiting: Process[]}} Queue */
/** @typedef {{at?: number[], reach?: number, color?: string, label?: string, queues?: Queue[]}} Look */
/** @typedef {{version: string, nodes: Look[], down: string[], processes: Process[]}} Scene */
/** @typedef {{name: string, type: string, count: number, opens: boolean, queues: number, size: number[],
 *             at?: number[], place?: number[]}} GraphNode */
/** @typedef {{path: string, version: string, is_folded: boolean, edges_left_out: number, note?: string,
 *             nodes: GraphNode[], edges: [number, number, string][]}} Graph */

/**
 * @typedef {object} Inspection
 * @property {string} path
 * @property {string} type
 * @property {string} text
 * @property {Record<string, number | null>} numbers
 * @property {{name: string, text: string, doc: string, source: string, is_mutable: boolean}[]} parameters
 * @property {{name: string, text: string}[]} state
 * @property {{name: string, unit: string, value: number | null, figures: Record<string, number | null>}[]} statistics
 * @property {{name: string, type: string, example: string | null}[]} inputs
 * @property {{name: string, number: number, wait: string}[]} processes
 * @property {number} process_count
 * @property {{time: string, text: string}[]} pending
 * @property {number} pending_count
 */

/** @typedef {[string, object]} Call A method and its params. */
/** @typedef {{result?: any, error?: string}} Reply */
/** @typedef {{isFile: boolean, paths: string[], call: (calls: Call[]) => Promise<Reply[]>}} Source */

/**
 * What the parts of the page can ask of the whole.
 * @typedef {object} Actions
 * @property {(method: string, params?: object) => Promise<any>} command Gives nothing, and says why, if it is refused.
 * @property {(goal: Goal) => void} go
 * @property {(path: string) => void} selectModule
 * @property {(number: number) => void} selectEvent
 * @property {(path: string) => void} openLevel
 * @property {(filter: string) => void} follow
 * @property {(path: string, name: string, unit: string) => void} chart
 */

export {};
