import { duration, grouped } from "./format.js";
import { COLORS, SERIES_COLORS, axis, limitLine, plot } from "./plot.js";
/** @import uPlot from "uplot" */
/** @import {Measure, Run, Study} from "./types.js" */

const PLAIN_STEPS = Array.from({ length: 18 }, (_, at) =>
  [1, 2, 5].map((digit) => Number(`${digit}e${at - 5}`)),
).flat();
const DURATION_STEPS_S = [
  ...PLAIN_STEPS.filter((step_s) => step_s <= 10),
  ...[30, 60, 120, 300, 600, 1800],
  ...PLAIN_STEPS.filter((hours) => hours >= 1).map((hours) => hours * 3600),
];

/** @param {unknown} value */
export const valueText = (value) => (typeof value === "string" ? value : JSON.stringify(value));
/**
 * @param {Record<string, unknown>} settings
 * @param {string[]} keys
 */
export const settingsText = (settings, keys) =>
  keys.map((key) => `${key} = ${valueText(settings[key])}`).join(", ");
/** @param {Measure} measure */
export const formatOf = ({ field }) =>
  /_s(\.\w+)?$/.test(field) && !field.endsWith("_per_s") ? duration : grouped;

/** The runs as lines: the key with the most values goes across, and there is a line for each setting of the rest. */
export class Lines {
  /** @param {Study} study */
  constructor({ varied, runs, answer }) {
    /** @param {string} key */
    const valuesOf = (key) => [...new Set(runs.map((run) => valueText(run.settings[key])))];
    this.key = varied.reduce((best, key) => (valuesOf(key).length > valuesOf(best).length ? key : best));
    this.values = valuesOf(this.key);
    this.numeric = runs.every((run) => typeof run.settings[this.key] === "number");
    if (this.numeric) this.values.sort((a, b) => Number(a) - Number(b));
    this.xs = this.values.map((value, at) => (this.numeric ? Number(value) : at));

    this.answer = answer ? this.xs[this.values.indexOf(valueText(answer[this.key]))] : undefined;

    const others = varied.filter((key) => key !== this.key);
    /** @type {Map<string, Map<string, Run>>} by the other settings, and then by the value across */
    this.runs = new Map();
    // The figures of a run that was given up or stopped cover only the requests that ended, and flatter it.
    for (const run of runs.filter(({ result }) => ["clear", "saturated"].includes(result?.verdict ?? ""))) {
      const label = settingsText(run.settings, others);
      this.runs.set(label, (this.runs.get(label) ?? new Map()).set(valueText(run.settings[this.key]), run));
    }
  }

  /**
   * @param {HTMLElement} holder
   * @param {Measure} measure
   */
  draw(holder, measure) {
    const show = formatOf(measure);
    const lines = [...this.runs].slice(0, SERIES_COLORS.length);
    const ys = lines.map(([, runs]) =>
      this.values.map((value) => {
        const run = runs.get(value);
        return (run && measure.of(run)) ?? null;
      }),
    );
    const all = [...ys.flat(), measure.limit ?? null].filter((y) => y !== null);
    const [least, most] = [Math.min(...all), Math.max(0, ...all)];
    const logarithmic = least > 0 && most > 20 * least;
    const [first, last] = [this.xs[0], this.xs[this.xs.length - 1]];
    const margin = (last - first) / 25 || 1;

    /** @type {Omit<uPlot.Options, "width">} */
    const options = {
      height: 260,
      padding: [18, 12, 0, 0],
      scales: {
        x: { time: false, range: [first - margin, last + margin] },
        y: logarithmic ? { distr: 3, range: [least / 1.3, most * 1.3] } : { range: [0, most * 1.05 || 1] },
      },
      axes: [this.#axisAcross(), axisUp(show, logarithmic ? least / 1.3 : 0, most * 1.3)],
      series: [
        { label: this.key, value: (_chart, _x, _series, at) => (at === null ? "" : this.values[at]) },
        ...lines.map(([label], at) => lineOf(label || measure.title, SERIES_COLORS[at], show)),
      ],
      cursor: { y: false, drag: { x: false }, sync: { key: "runs" } },
      hooks: {
        drawClear: [(chart) => this.#markAnswer(chart)],
        draw:
          measure.limit === undefined
            ? []
            : [limitLine(measure.limit, `goal: ${show(measure.limit)}`, COLORS.red)],
      },
    };
    plot(holder, options, [this.xs, ...ys]);
  }

  /** @param {uPlot} chart */
  #markAnswer(chart) {
    if (this.answer === undefined) return;
    const { ctx, bbox } = chart;
    const width = 12 * devicePixelRatio;
    ctx.save();
    ctx.fillStyle = "#d3efdf";
    ctx.fillRect(chart.valToPos(this.answer, "x", true) - width / 2, bbox.top, width, bbox.height);
    ctx.restore();
  }

  /** Ticks stand at the values that were replayed, as far as their labels have room. */
  #axisAcross() {
    return axis({
      label: this.key,
      labelFont: "12px system-ui, sans-serif",
      labelSize: 18,
      size: 28,
      splits: (chart) => {
        const room = 16 + 7 * Math.max(...this.values.map((value) => value.length));
        let taken = -Infinity;
        return this.xs.filter((x) => {
          const place = chart.valToPos(x, "x");
          if (place - taken < room) return false;
          taken = place;
          return true;
        });
      },
      values: (_chart, ticks) => ticks.map((x) => this.values[this.xs.indexOf(x)]),
    });
  }
}

/**
 * @param {(value: number) => string} show
 * @param {number} least 0 for a linear axis
 * @param {number} most
 */
function axisUp(show, least, most) {
  const steps = show === duration ? DURATION_STEPS_S : PLAIN_STEPS;
  /** @type {uPlot.Axis} */
  const common = { size: 66, space: 40, values: (_chart, ticks) => ticks.map(show) };
  if (least === 0) return axis({ ...common, incrs: steps });
  const within = steps.filter((step) => step >= least && step <= most);
  const ticks = within.filter((_step, at) => at % Math.ceil(within.length / 6) === 0);
  return axis({ ...common, splits: () => ticks, filter: (_chart, all) => all });
}

/**
 * @param {string} label
 * @param {string} stroke
 * @param {(value: number) => string} show
 * @returns {uPlot.Series}
 */
const lineOf = (label, stroke, show) => ({
  label,
  stroke,
  width: 2,
  points: { show: true, size: 6, fill: stroke },
  value: (_chart, y) => (y === null ? "" : show(y)),
});
