// The chart page of a sweep or a sizing.
import { badge, bullets, element, embeddedData, footer, masthead, name, section, table } from "./dom.js";
import { counted, duration, grouped } from "./format.js";
import { COLORS, SERIES_COLORS, axis, limitLine, plot } from "./plot.js";
/** @import uPlot from "uplot" */
/** @import {Result, Run, Study} from "./types.js" */

/**
 * @typedef {object} Measure
 * @property {string} field
 * @property {string} title
 * @property {(run: Run) => number | undefined} of
 * @property {number} [limit]
 */

/** @type {Measure[]} */
const USUAL_MEASURES = [
  { field: "response_s.p95", title: "Response time, p95", of: (run) => run.result?.response_s.p95 },
  { field: "response_s.mean", title: "Response time, mean", of: (run) => run.result?.response_s.mean },
  { field: "awt.saturated_s", title: "Out of AWTs, worst AMP", of: (run) => run.result?.awt.saturated_s },
  { field: "makespan_s", title: "First arrival to last response", of: (run) => run.result?.makespan_s },
];
const ROWS_SHOWN_MAX = 1000;

/** @param {unknown} value */
const valueText = (value) => (typeof value === "string" ? value : JSON.stringify(value));
/**
 * @param {Record<string, unknown>} settings
 * @param {string[]} keys
 */
const settingsText = (settings, keys) => keys.map((key) => `${key} = ${valueText(settings[key])}`).join(", ");
/** @param {Measure} measure */
const formatOf = ({ field }) => (/_s(\.\w+)?$/.test(field) && !field.endsWith("_per_s") ? duration : grouped);

/**
 * Those of the goals come first.
 * @param {Study} study
 * @returns {Measure[]}
 */
function measuresOf({ runs }) {
  const checks = runs.find((run) => run.goals)?.goals?.checks ?? [];
  const ofGoals = checks.map(({ field, limit }, at) => ({
    field,
    limit,
    title: USUAL_MEASURES.find((usual) => usual.field === field)?.title ?? field,
    of: (/** @type {Run} */ run) => run.goals?.checks[at].value,
  }));
  return [
    ...ofGoals,
    ...USUAL_MEASURES.filter((usual) => !checks.some(({ field }) => field === usual.field)),
  ];
}

/** The runs as lines: the key with the most values goes across, and there is a line for each setting of the rest. */
class Lines {
  /** @param {Study} study */
  constructor({ varied, runs }) {
    /** @param {string} key */
    const valuesOf = (key) => [...new Set(runs.map((run) => valueText(run.settings[key])))];
    this.key = varied.reduce((best, key) => (valuesOf(key).length > valuesOf(best).length ? key : best));
    this.values = valuesOf(this.key);
    this.numeric = runs.every((run) => typeof run.settings[this.key] === "number");
    if (this.numeric) this.values.sort((a, b) => Number(a) - Number(b));
    this.xs = this.values.map((value, at) => (this.numeric ? Number(value) : at));

    const others = varied.filter((key) => key !== this.key);
    /** @type {Map<string, Map<string, Run>>} by the other settings, and then by the value across */
    this.runs = new Map();
    for (const run of runs) {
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
    const logarithmic = least > 0 && most > 50 * least;
    const [first, last] = [this.xs[0], this.xs[this.xs.length - 1]];
    const margin = (last - first) / 25 || 1;

    /** @type {Omit<uPlot.Options, "width">} */
    const options = {
      height: 260,
      padding: [18, 12, 0, 0],
      scales: {
        x: { time: false, range: [first - margin, last + margin] },
        y: logarithmic ? { distr: 3 } : { range: [0, most * 1.05 || 1] },
      },
      axes: [this.#axisAcross(), axisUp(show, logarithmic, most)],
      series: [
        { label: this.key, value: (_chart, _x, _series, at) => (at === null ? "" : this.values[at]) },
        ...lines.map(([label], at) => lineOf(label || measure.title, SERIES_COLORS[at], show)),
      ],
      cursor: { y: false, drag: { x: false }, sync: { key: "runs" } },
      hooks: {
        draw:
          measure.limit === undefined
            ? []
            : [limitLine(measure.limit, `goal: ${show(measure.limit)}`, COLORS.red)],
      },
    };
    plot(holder, options, [this.xs, ...ys]);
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
 * @param {boolean} logarithmic
 * @param {number} most
 */
function axisUp(show, logarithmic, most) {
  const common = {
    size: 66,
    values: (/** @type {uPlot} */ _chart, /** @type {(number | null)[]} */ ticks) =>
      ticks.map((y) => (y === null ? "" : show(y))),
  };
  if (logarithmic) return axis({ ...common, grid: { show: false } });
  const unit = show !== duration || most < 100 ? 1 : most < 7200 ? 60 : 3600;
  const powers = Array.from({ length: 18 }, (_, power) => unit * Number(`1e${power - 5}`));
  return axis({
    ...common,
    space: 40,
    ...(unit > 1 && { incrs: powers.flatMap((step) => [step, 2 * step, 5 * step]).filter(Number.isInteger) }),
  });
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

/** @param {Run} run */
function outcomeOf({ result, goals, refused }) {
  if (!result) return name(`refused: ${refused}`);
  if (goals) {
    const made = badge(goals.met ? "meets the goals" : "misses", goals.met ? "good" : "bad");
    made.title = goals.obstacles.join(" ");
    return made;
  }
  return badge(
    result.verdict,
    /** @type {const} */ ({ clear: "good", saturated: "warn", stopped: "bad", overloaded: "bad" })[
      result.verdict
    ],
  );
}

/**
 * @param {Study} study
 * @param {Measure[]} measures
 */
function runsSection({ varied, runs, answer }, measures) {
  const shown = runs.slice(0, ROWS_SHOWN_MAX);
  const rows = shown.map((run) => [
    ...varied.map((key) => valueText(run.settings[key])),
    outcomeOf(run),
    ...measures.map((measure) => {
      const value = measure.of(run);
      return value === undefined ? "" : formatOf(measure)(value);
    }),
  ]);
  const made = table([...varied, "", ...measures.map(({ title }) => `>${title}`)], rows);
  const chosen = shown.findIndex(
    (run) => answer && settingsText(run.settings, varied) === settingsText(answer, varied),
  );
  made.querySelectorAll("tbody tr")[chosen]?.classList.add("chosen");
  return section(
    "Every run",
    runs.length > shown.length ? `The first ${grouped(shown.length)}; the JSON has them all.` : "",
    made,
  );
}

/** @param {Study} study */
function mastheadOf({ command, input, what_if = [], varied, runs, answer }) {
  const judged = runs.find((run) => run.goals)?.goals?.checks;
  const passed = runs.filter((run) => (judged ? run.goals?.met : run.result?.verdict === "clear")).length;
  const title = {
    size: answer ? `${settingsText(answer, varied)} meets the goals` : "No value meets the goals",
    sweep: `${grouped(passed)} of ${counted(runs.length, "run")} ${judged ? "met the goals" : "never ran out of AWTs"}`,
  }[command];
  /** @type {[string, string][]} */
  const facts = [
    ["Input", counted(input.requests, "request")],
    ["Varied", varied.join(", ")],
    ["What if", what_if.join(", ")],
    ["Goals", judged?.map(({ goal }) => goal).join(", ") ?? ""],
  ];
  const tone = command === "sweep" ? "plain" : answer ? "good" : "bad";
  return masthead(
    command,
    title,
    tone,
    facts.filter(([, text]) => text),
  );
}

/** @param {Study} study */
function drawStudy(study) {
  const measures = measuresOf(study);
  const lines = new Lines(study);
  const charts = element("div", "pairs studies");
  const main = element("main", "", charts, runsSection(study, measures));
  if (study.conclusion) main.prepend(section("Answer", "", element("p", "", study.conclusion)));
  const notes = [...(study.notes ?? []), ...study.input.notes];
  if (lines.runs.size > SERIES_COLORS.length)
    notes.unshift(`The charts show the first ${SERIES_COLORS.length} lines of ${lines.runs.size}.`);
  if (notes.length > 0) main.append(section("Assumptions", "", bullets(notes)));
  document.body.append(mastheadOf(study), main, footer());

  const holders = measures.map(() => element("div", "chart"));
  charts.append(...measures.map(({ title }, at) => section(title, "", holders[at])));
  measures.forEach((measure, at) => lines.draw(holders[at], measure));
}

drawStudy(/** @type {Study} */ (embeddedData()));
