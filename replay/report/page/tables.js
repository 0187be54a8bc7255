// The report's sections that are not charts of time.
import { badge, bar, bullets, button, element, key, name, section, table } from "./dom.js";
import { counted, duration, grouped, percent } from "./format.js";
import { COLORS } from "./plot.js";
/** @import {Finding, Goals, Parties, Party, Report, Workload} from "./types.js" */

const WAITS = [
  { field: "parse", label: "Parsing", color: COLORS.teal },
  { field: "delay", label: "Throttle", color: COLORS.blue },
  { field: "awt", label: "AWT queue", color: COLORS.orange },
  { field: "flow_control", label: "Flow control", color: COLORS.red },
  { field: "lock", label: "Locks", color: COLORS.purple },
  { field: "outage", label: "Outage", color: COLORS.brown },
];
const RUNNING = { label: "Running", color: "#c9d2de" };
const PARTIES_SHOWN = 6;

/** @param {Goals} goals */
export function goalsSection({ met, checks, obstacles }) {
  const rows = checks.map((check) => [
    element(
      "span",
      "",
      badge(check.met ? "met" : "missed", check.met ? "good" : "bad"),
      " ",
      element("code", "", check.goal),
    ),
    grouped(check.value),
  ]);
  return section(
    met ? "Goals: met" : "Goals: not met",
    "",
    table(["Goal", ">Replayed"], rows),
    bullets(obstacles),
  );
}

/**
 * @param {Report} report
 * @param {(episode: number) => void} show
 */
export function episodesSection({ diagnosis: { episodes }, episode_count }, show) {
  const rows = episodes.map((episode, at) => [
    button("Zoom", () => show(at)),
    episode.from,
    episode.to.slice(0, 10) === episode.from.slice(0, 10) ? episode.to.slice(11) : episode.to,
    duration(episode.saturated_s),
    grouped(episode.amps),
    episode.work_types.join(", "),
    episode.flow_control === "sustained" ? badge("sustained", "bad") : episode.flow_control,
    episode.cause === "cpu" ? "CPU" : episode.cause,
    name(episode.culprits.workloads[0]?.name ?? ""),
  ]);
  const headings = [
    "",
    "From",
    "To",
    ">Worst AMP out",
    ">AMPs",
    "Queued",
    "Flow control",
    "Cause",
    "Culprit",
  ];
  const listed =
    episode_count > rows.length ? `The ${rows.length} longest of ${grouped(episode_count)}. ` : "";
  return section(
    "Episodes",
    `${listed}Times in which messages waited for an AWT, shaded in the charts.`,
    table(headings, rows),
  );
}

/** @param {Pick<Workload, "response_s" | "mean_wait_s">} workload */
function waitsBar({ response_s: { mean }, mean_wait_s }) {
  const waits = WAITS.map((wait) => ({ ...wait, mean_s: mean_wait_s[wait.field] }));
  const running_s = Math.max(
    0,
    waits.reduce((left_s, wait) => left_s - wait.mean_s, mean),
  );
  return bar(
    [...waits, { ...RUNNING, mean_s: running_s }]
      .filter(({ mean_s }) => mean_s > 0)
      .map(({ label, color, mean_s }) => ({
        share: mean_s / mean,
        color,
        title: `${label}: ${duration(mean_s)} on average, ${percent(mean_s / mean)}`,
      })),
  );
}

/** @param {Report} report */
export function responsesSection({ result, workloads, workload_count }) {
  const all = {
    ...result,
    name: `All ${counted(workload_count, "workload")}`,
    requests: result.requests.completed,
  };
  const rows = [...workloads, ...(workload_count > 1 ? [all] : [])].map((workload) => [
    name(workload.name),
    waitsBar(workload),
    ...[workload.response_s].flatMap(({ mean, p50, p95, max }) => [mean, p50, p95, max].map(duration)),
    grouped(workload.requests),
  ]);
  const made = table(
    ["Workload", "Where the time went", ">Mean", ">Median", ">p95", ">Longest", ">Requests"],
    rows,
  );
  made.classList.toggle("totalled", workload_count > 1);
  const met = WAITS.filter(({ field }) => result.mean_wait_s[field] > 0);
  return section(
    "Response times",
    "Running includes any slowing for lack of CPU.",
    key([...met, RUNNING]),
    made,
  );
}

/**
 * @param {string} heading
 * @param {Party[]} parties
 */
function partyTable(heading, parties) {
  const rows = parties
    .filter(({ share }, at) => at === 0 || (at < PARTIES_SHOWN && share >= 0.0005))
    .map((party) => [
      name(party.workload === undefined ? party.name : `${party.name} (${party.workload})`),
      bar([{ share: party.share, color: COLORS.blue }]),
      percent(party.share),
      ...(party.awts === undefined ? [] : [party.awts.toFixed(1)]),
    ]);
  return table([heading, "", ">Share", ...(parties[0].awts === undefined ? [] : [">AWTs"])], rows);
}

/** @param {Parties} parties */
function partyTables({ workloads, users, applications, requests }) {
  const lists = Object.entries({
    Workload: workloads,
    User: users,
    Application: applications,
    Request: requests,
  });
  const known = lists.filter(([, parties]) => parties.length > 0);
  return element("div", "pairs", ...known.map(([heading, parties]) => partyTable(heading, parties)));
}

/** @param {Finding} finding */
function findingTables({ cause, holders, culprits }) {
  if (cause !== "locks" || culprits.requests.length === 0) return [partyTables(holders)];
  return [
    partyTables(holders),
    element("h3", "", "They were waiting for locks held by"),
    partyTables(culprits),
  ];
}

/** @param {Report} report */
export function holdersSection({ diagnosis, workloads, result }) {
  const title = "Top AWT holders";
  if (diagnosis.cause === "none") {
    const shares = workloads.map((one) => ({
      name: one.name,
      share: one.awt_held_s / (result.awt.held_s || 1),
    }));
    shares.sort((a, b) => b.share - a.share);
    return section(
      title,
      "AWT time over the whole replay.",
      ...(shares.length > 0 ? [partyTable("Workload", shares)] : []),
    );
  }
  const findings = [diagnosis, ...diagnosis.episodes];
  const labels = ["All episodes", ...diagnosis.episodes.map(({ from }) => `From ${from}`)];
  const choice = element("select", "", ...labels.map((label) => element("option", "", label)));
  const tables = element("div", "", ...findingTables(diagnosis));
  choice.ariaLabel = "Episode";
  choice.hidden = diagnosis.episodes.length < 2;
  choice.addEventListener("change", () =>
    tables.replaceChildren(...findingTables(findings[choice.selectedIndex])),
  );
  const explanation =
    "Who held the AWTs of an AMP while it had none left, and how many on average. These are sampled.";
  return section(title, explanation, choice, tables);
}
