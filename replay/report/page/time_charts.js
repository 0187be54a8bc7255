import { button, element, prose, section } from "./dom.js";
import { duration, grouped, percent, stamp } from "./format.js";
import { drawHeatMap } from "./heat_map.js";
import { COLORS, SERIES_COLORS, limitLine } from "./plot.js";
import { TimeAxis } from "./time_axis.js";
/** @import uPlot from "uplot" */
/** @import {Timeline} from "./types.js" */

/** @type {Record<string, string>} */
const RESOURCE_NAMES = { cpu: "CPU", disk: "Disk", bynet: "BYNET" };
const WHOLE_STEPS = [1, 10, 100, 1e3, 1e4, 1e5, 1e6].flatMap((unit) => [unit, 2 * unit, 5 * unit]);

/**
 * @param {string} label
 * @param {number[]} columns
 * @param {string} stroke
 * @param {(value: number) => string} show
 * @param {boolean} filled
 * @returns {uPlot.Series & {columns: number[]}}
 */
const line = (label, columns, stroke, show, filled = false) => ({
  label,
  columns,
  stroke,
  fill: filled ? `${stroke}33` : undefined,
  value: (_chart, value) => (value === null ? "" : show(value)),
});

/** @param {Timeline} timeline */
function awtChart({ inuse, work_types, limits }) {
  const types = Object.entries(work_types).map(([type, columns], at) =>
    line(type, columns, SERIES_COLORS[at], grouped),
  );
  return {
    height: 290,
    series: [line("All", inuse, COLORS.grey, grouped, true), ...types],
    scale: { range: /** @type {[number, number]} */ ([0, limits.total]) },
    axis: { incrs: WHOLE_STEPS },
    draw: [
      limitLine(limits.total, `${limits.total} in all`, COLORS.ink),
      limitLine(limits.ordinary, `${limits.ordinary} for Work00 + 01`, COLORS.red),
      ...(limits.new_work < limits.ordinary
        ? [limitLine(limits.new_work, `${limits.new_work} for new work`, COLORS.blue)]
        : []),
    ],
  };
}

/** @param {Timeline} timeline */
const queueChart = ({ queue }) => ({
  height: 170,
  series: [line("Messages in the longest queue", queue, COLORS.orange, grouped, true)],
  scale: { range: /** @type {[number, number]} */ ([0, Math.max(5, ...queue)]) },
  axis: { incrs: WHOLE_STEPS },
});

/**
 * @param {number} height
 * @param {(uPlot.Series & {columns: number[]})[]} series
 */
const shareChart = (height, series) => ({
  height,
  series,
  scale: { range: /** @type {[number, number]} */ ([0, 1]) },
  axis: /** @type {uPlot.Axis} */ ({ incrs: [0.25, 0.5, 1], values: (_chart, ticks) => ticks.map(percent) }),
});

/**
 * Appends the charts to `parent`, which must be in the document.
 * @param {HTMLElement} parent
 * @param {Timeline} timeline
 */
export function drawTimeCharts(parent, timeline) {
  const shown = element("output");
  const reset = button("Show all", () => time.zoom());
  const time = new TimeAxis(timeline, (from_s, to_s, whole) => {
    shown.replaceChildren(...prose(`${stamp(from_s, timeline.width_s)} to ${stamp(to_s, timeline.width_s)}`));
    reset.disabled = whole;
  });
  const gaps = timeline.gaps.length > 0 ? ". A dotted line stands for over a day in which nothing ran" : "";
  const hint = element("span", "note", `Drag across a chart to zoom them all${gaps}`);
  parent.append(element("div", "toolbar", shown, hint, reset));

  /**
   * @param {string} title
   * @param {string} explanation
   */
  const card = (title, explanation) => parent.appendChild(section(title, explanation));
  /** @param {HTMLElement} within */
  const holder = (within) => within.appendChild(element("div", "chart"));
  const each = `each ${duration(timeline.width_s)}`;
  const { amps_per_row } = timeline.heat;

  const peaks = `The most on any one AMP in ${each}. Work types peak at different moments, so they do not add up.`;
  time.add(holder(card("AWTs in use, by work type", peaks)), awtChart(timeline));

  const rows = amps_per_row > 1 ? `A row is the busiest of ${amps_per_row} AMPs. ` : "";
  const patterns = `${rows}A stripe across is one hot AMP; a stripe down is the whole system.`;
  drawHeatMap(holder(card("AWTs in use, by AMP", patterns)), time);

  const waiting =
    "Messages queue when AWTs run out. An AMP whose queue is full turns new ones away: flow control.";
  const queues = card("Queues and flow control", waiting);
  time.add(holder(queues), queueChart(timeline));
  const flowControl = line(
    "Time in flow control, worst AMP",
    timeline.flow_control,
    COLORS.red,
    percent,
    true,
  );
  time.add(holder(queues), shareChart(130, [flowControl]));

  for (const [resource, { mean, busiest }] of Object.entries(timeline.resources)) {
    const series = [
      line("Busiest node", busiest, COLORS.grey, percent),
      line("All nodes", mean, COLORS.teal, percent, true),
    ];
    const full = `The share in use in ${each}. At 100% tasks slow down and hold their AWTs longer.`;
    time.add(holder(card(RESOURCE_NAMES[resource], full)), shareChart(190, series));
  }
  time.zoom();
  return time;
}
