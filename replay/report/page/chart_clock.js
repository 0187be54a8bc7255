/** @import {Timeline} from "./types.js" */

/** The clock of the charts' axis, which stands still in the gaps that are left out. */
export class ChartClock {
  /** @param {Timeline} timeline */
  constructor({ gaps }) {
    const starts = [{ at_s: -Infinity, behind_s: 0 }, ...gaps];
    this.stretches = starts.map(({ at_s, behind_s }, index) => ({
      from_s: at_s,
      to_s: starts[index + 1]?.at_s ?? Infinity,
      behind_s,
    }));
  }

  /** @param {number} chart_s */
  real(chart_s) {
    return chart_s + (this.stretches.find(({ to_s }) => chart_s < to_s)?.behind_s ?? 0);
  }

  /** @param {number} real_s */
  onChart(real_s) {
    const { from_s, behind_s } =
      this.stretches.find((one) => real_s - one.behind_s < one.to_s) ?? this.stretches[0];
    return Math.max(from_s, real_s - behind_s);
  }

  /**
   * Where the real time is a whole number of steps. A tick that would crowd the next is left out.
   * @param {number} min_s
   * @param {number} max_s
   * @param {number} step_s
   */
  ticks(min_s, max_s, step_s) {
    const all = this.stretches.flatMap(({ from_s, to_s, behind_s }) => {
      const first = Math.ceil((Math.max(min_s, from_s) + behind_s) / step_s);
      const last = Math.floor((Math.min(max_s, to_s) + behind_s) / step_s);
      return Array.from({ length: last - first + 1 }, (_, count) => (first + count) * step_s - behind_s);
    });
    return all.filter((at_s, index) => (all[index + 1] ?? Infinity) - at_s > 0.9 * step_s);
  }
}
