// report.html: one replay.
import { bullets, element, embeddedData, footer, masthead, prose, section } from "./dom.js";
import { duration, grouped } from "./format.js";
import { episodesSection, goalsSection, holdersSection, responsesSection } from "./tables.js";
import { drawTimeCharts } from "./time_charts.js";
/** @import {Report} from "./types.js" */

/** @param {Report} report */
function toneOf({ result, diagnosis, goals }) {
  if (
    ["overloaded", "stopped"].includes(result.verdict) ||
    diagnosis.flow_control === "sustained" ||
    goals?.met === false
  )
    return "bad";
  return result.verdict === "clear" ? "good" : "warn";
}

/** @param {Report} report */
function answers({ verdict, result }) {
  const calm = result.verdict === "clear";
  const parts = [
    [calm ? "AWTs" : "When", verdict.when],
    [calm ? "Waiting" : "Who and why", verdict.who],
    ["What to try", verdict.advice],
  ];
  return element(
    "div",
    "answers",
    ...parts.map(([title, text]) => section(title, "", element("p", "", ...prose(text)))),
  );
}

/** @param {Report} report */
function figures({ result, timeline }) {
  const tiles = [
    [duration(result.awt.saturated_s), "out of AWTs, worst AMP"],
    [`${result.awt.inuse_max} of ${timeline.limits.total}`, "AWTs in use, at most"],
    [duration(result.flow_control.time_s), "in flow control, worst AMP"],
    [duration(result.response_s.p95), "response time, p95"],
    [grouped(result.requests.completed), "requests completed"],
  ];
  return element(
    "div",
    "card figures",
    ...tiles.map(([figure, label]) => element("p", "", element("b", "", figure), label)),
  );
}

/** @param {Report} report */
function drawReport(report) {
  const { timeline, remarks, assumptions } = report;
  const charts = element("div", "charts");
  const main = element("main", "", answers(report), figures(report));
  document.body.append(
    masthead("replay", report.verdict.title, toneOf(report), report.heading),
    main,
    footer(),
  );
  if (report.doubt)
    main.append(section("If requests hold two AWTs", "", element("p", "", ...prose(report.doubt))));
  if (report.goals) main.append(goalsSection(report.goals));
  main.append(charts, responsesSection(report), holdersSection(report));
  if (remarks.length > 0) main.append(section("Also worth knowing", "", bullets(remarks)));
  main.append(section("Assumptions", "", bullets(assumptions)));
  if (timeline.inuse.length === 0) return;

  const time = drawTimeCharts(charts, timeline);
  /** @param {number} episode */
  const show = (episode) => {
    const [from_s, to_s] = timeline.episodes_s[episode].map((at_s) => time.clock.onChart(at_s));
    const margin_s = Math.max(to_s - from_s, 4 * timeline.width_s);
    time.zoom(from_s - margin_s, to_s + margin_s);
    charts.scrollIntoView({ behavior: "smooth" });
  };
  if (report.episode_count > 0) charts.before(episodesSection(report, show));
}

drawReport(/** @type {Report} */ (embeddedData()));
