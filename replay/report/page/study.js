// The chart page of a sweep or a sizing.
import { badge, bullets, element, embeddedData, footer, masthead, prose, section, table } from "./dom.js";
import { counted, grouped } from "./format.js";
import { SERIES_COLORS } from "./plot.js";
import { Lines, formatOf, settingsText, valueText } from "./run_lines.js";
/** @import {Measure, Run, Study} from "./types.js" */

/** @type {Measure[]} */
const USUAL_MEASURES = [
  { field: "response_s.p95", title: "Response time, p95", of: (run) => run.result?.response_s.p95 },
  { field: "response_s.mean", title: "Response time, mean", of: (run) => run.result?.response_s.mean },
  { field: "awt.saturated_s", title: "Out of AWTs, worst AMP", of: (run) => run.result?.awt.saturated_s },
  { field: "makespan_s", title: "First arrival to last response", of: (run) => run.result?.makespan_s },
];
const ROWS_SHOWN_MAX = 1000;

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

/** @param {Run} run */
function outcomeOf({ result, goals }) {
  if (!result) return badge("refused", "plain");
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
  const refusals = new Set(shown.flatMap(({ refused }) => (refused ? [`Refused: ${refused}`] : [])));
  const chosen = shown.findIndex(
    (run) => answer && settingsText(run.settings, varied) === settingsText(answer, varied),
  );
  made.querySelectorAll("tbody tr")[chosen]?.classList.add("chosen");
  return section(
    "Every run",
    runs.length > shown.length ? `The first ${grouped(shown.length)}; the JSON has them all.` : "",
    made,
    bullets([...refusals]),
  );
}

/** @param {Study} study */
function mastheadOf({ command, input, what_if = [], varied, runs, answer }) {
  const judged = runs.find((run) => run.goals)?.goals?.checks;
  const replayed = runs.filter((run) => run.result);
  const passed = replayed.filter((run) => (judged ? run.goals?.met : run.result?.verdict === "clear")).length;
  const title = {
    size: answer ? `${settingsText(answer, varied)} meets the goals` : "No value meets the goals",
    sweep: `${grouped(passed)} of ${counted(replayed.length, "run")} ${judged ? "met the goals" : "never ran out of AWTs"}`,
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
  if (study.conclusion) main.prepend(section("Answer", "", element("p", "", ...prose(study.conclusion))));
  const notes = [...new Set([...(study.notes ?? []), ...study.input.notes])];
  if (lines.runs.size > SERIES_COLORS.length)
    notes.unshift(`The charts show the first ${SERIES_COLORS.length} lines of ${lines.runs.size}.`);
  if (study.runs.some(({ result }) => result?.verdict === "overloaded" || result?.verdict === "stopped"))
    notes.unshift(
      "Runs that were overloaded or stopped are not charted: their figures cover only the requests that ended.",
    );
  if (notes.length > 0) main.append(section("Assumptions", "", bullets(notes)));
  document.body.append(mastheadOf(study), main, footer());

  const holders = measures.map(() => element("div", "chart"));
  charts.append(...measures.map(({ title }, at) => section(title, "", holders[at])));
  measures.forEach((measure, at) => lines.draw(holders[at], measure));
}

drawStudy(/** @type {Study} */ (embeddedData()));
