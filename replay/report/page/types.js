// The parts of the embedded JSON that the pages read. docs/report.md and docs/formats.md explain the fields.

/** @typedef {{mean: number, p50: number, p95: number, p99: number, max: number}} Times */
/**
 * @typedef {object} Workload
 * @property {string} name
 * @property {number} requests
 * @property {Times} response_s
 * @property {Record<string, number>} mean_wait_s
 * @property {number} awt_held_s
 */
/**
 * @typedef {object} Result
 * @property {"clear" | "saturated" | "stopped" | "overloaded"} verdict
 * @property {{completed: number}} requests
 * @property {number} makespan_s
 * @property {Times} response_s
 * @property {Record<string, number>} mean_wait_s
 * @property {{max: number}} session_wait_s
 * @property {{inuse_max: number, queue_max: number, held_s: number, saturated_s: number}} awt
 * @property {{time_s: number}} flow_control
 */

/** @typedef {{name: string, share: number, awts?: number, workload?: string}} Party */
/** @typedef {Record<"workloads" | "users" | "applications" | "requests", Party[]>} Parties */
/** @typedef {{cause: string, holders: Parties, culprits: Parties}} Finding */
/**
 * @typedef {object} EpisodeTimes
 * @property {string} from
 * @property {string} to
 * @property {number} amps
 * @property {number} saturated_s
 * @property {string[]} work_types
 * @property {string} flow_control
 */
/** @typedef {Finding & EpisodeTimes} Episode */

/** @typedef {{goal: string, field: string, limit: number, value: number, met: boolean}} Check */
/** @typedef {{met: boolean, checks: Check[], obstacles: string[]}} Goals */

/**
 * @typedef {object} Timeline
 * @property {number} start_s since 1970, on a clock with no time zone
 * @property {number} width_s of a column
 * @property {{at_s: number, behind_s: number}[]} gaps see Timeline::Gap
 * @property {[number, number][]} episodes_s
 * @property {{total: number, new_work: number, ordinary: number}} limits
 * @property {number[]} inuse
 * @property {Record<string, number[]>} work_types
 * @property {number[]} queue
 * @property {number[]} flow_control
 * @property {Record<string, {mean: number[], busiest: number[]}>} resources
 * @property {{amps: number, amps_per_row: number, cells: string}} heat see cells_text() in pages.cc
 */

/**
 * @typedef {object} Report
 * @property {{title: string, when: string, who: string, advice: string}} verdict
 * @property {string} doubt
 * @property {[string, string][]} heading
 * @property {Result} result
 * @property {Workload[]} workloads
 * @property {number} workload_count
 * @property {Finding & {flow_control: string, episodes: Episode[]}} diagnosis
 * @property {number} episode_count
 * @property {Goals | null} goals
 * @property {string[]} remarks
 * @property {string[]} assumptions
 * @property {Timeline} timeline
 */

/** @typedef {{settings: Record<string, unknown>, result?: Result, goals?: Goals, refused?: string}} Run */
/**
 * @typedef {object} Study
 * @property {"sweep" | "size"} command
 * @property {{requests: number, notes: string[]}} input
 * @property {string[]} [what_if]
 * @property {string[]} varied
 * @property {Run[]} runs
 * @property {Record<string, unknown> | null} [answer]
 * @property {string} [conclusion]
 * @property {string[]} [notes]
 */

/**
 * @typedef {object} Measure
 * @property {string} field
 * @property {string} title
 * @property {(run: Run) => number | undefined} of
 * @property {number} [limit]
 */

export {};
