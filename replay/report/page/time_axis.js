import uPlot from "uplot";
import { stamp, tick } from "./format.js";
import { axis, plot } from "./plot.js";
/** @import {Timeline} from "./types.js" */

const TICK_STEPS_S = [
  ...[0.01, 0.02, 0.05, 0.1, 0.2, 0.5],
  ...[1, 60].flatMap((unit_s) => [1, 2, 5, 10, 15, 30].map((count) => count * unit_s)),
  ...[1, 2, 3, 6, 12].map((hours) => hours * 3600),
  ...[1, 2, 7, 14, 30, 90, 365, 3650, 36500].map((days) => days * 86400),
];
const COLUMNS_SHOWN_MIN = 4;

/** The span of time that all time charts show. Zooming one zooms them all. */
export class TimeAxis {
  /** @type {uPlot[]} */
  #charts = [];

  /**
   * @param {Timeline} timeline
   * @param {(from_s: number, to_s: number, whole: boolean) => void} onZoom
   */
  constructor(timeline, onZoom) {
    this.timeline = timeline;
    this.onZoom = onZoom;
    // One more than the columns, so that the last has an end.
    this.times = Array.from(
      { length: timeline.inuse.length + 1 },
      (_, at) => timeline.start_s + at * timeline.width_s,
    );
  }

  /**
   * With no arguments, shows everything.
   * @param {number} from_s
   * @param {number} to_s
   */
  zoom(from_s = -Infinity, to_s = Infinity) {
    const [first_s, last_s] = [this.times[0], this.times[this.times.length - 1]];
    const lacking_s = Math.max(0, COLUMNS_SHOWN_MIN * this.timeline.width_s - (to_s - from_s));
    const min = Math.max(first_s, from_s - lacking_s / 2);
    const max = Math.min(last_s, to_s + lacking_s / 2);
    for (const chart of this.#charts) chart.setScale("x", { min, max });
    this.onZoom(min, max, min === first_s && max === last_s);
  }

  /**
   * @param {HTMLElement} holder
   * @param {object} chart
   * @param {number} chart.height
   * @param {(uPlot.Series & {columns: number[]})[]} chart.series
   * @param {uPlot.Scale} chart.scale of y
   * @param {uPlot.Axis} chart.axis likewise
   * @param {((chart: uPlot) => void)[]} [chart.draw] on top of the series
   */
  add(holder, { height, series, scale, axis: yAxis, draw = [] }) {
    const { width_s } = this.timeline;
    const paths = uPlot.paths.stepped?.({ align: 1 });
    /** @type {Omit<uPlot.Options, "width">} */
    const options = {
      height,
      padding: [18, 20, 0, 0],
      scales: { x: { time: false }, y: scale },
      axes: [
        axis({
          size: 30,
          space: width_s < 1 ? 95 : 70,
          incrs: TICK_STEPS_S,
          values: (_chart, ticks, _axis, _space, step_s) => ticks.map((at_s) => tick(at_s, step_s)),
        }),
        axis({ size: 50, ...yAxis }),
      ],
      series: [
        { label: "Time", value: (_chart, at_s) => (at_s === null ? "" : stamp(at_s, width_s)) },
        ...series.map((one) => ({ paths, width: 1.25, points: { show: false }, ...one })),
      ],
      cursor: {
        y: false,
        points: { show: false },
        sync: { key: "time", filters: { pub: (type) => type === "mousemove" || type === "mouseleave" } },
        drag: { setScale: false, dist: 4 },
        bind: { dblclick: () => () => (this.zoom(), null) },
        dataIdx: (_chart, _series, nearest, at_s) =>
          this.times[nearest] > at_s ? Math.max(0, nearest - 1) : nearest,
      },
      hooks: {
        drawClear: [(chart) => this.#shadeEpisodes(chart)],
        draw,
        setSelect: [(chart) => this.#zoomToSelection(chart)],
      },
    };
    const values = series.map(({ columns }) => [...columns, columns[columns.length - 1]]);
    this.#charts.push(plot(holder, options, [this.times, ...values]));
  }

  /** @param {uPlot} chart */
  #zoomToSelection(chart) {
    const { left, width } = chart.select;
    if (width === 0) return;
    chart.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
    this.zoom(chart.posToVal(left, "x"), chart.posToVal(left + width, "x"));
  }

  /** @param {uPlot} chart */
  #shadeEpisodes(chart) {
    const { ctx, bbox } = chart;
    ctx.save();
    ctx.fillStyle = "#fbe5e3";
    for (const span_s of this.timeline.episodes_s) {
      const [from, to] = span_s.map((at_s) => chart.valToPos(at_s, "x", true));
      const left = Math.max(from, bbox.left);
      const right = Math.min(to, bbox.left + bbox.width);
      if (right >= left) ctx.fillRect(left, bbox.top, Math.max(right - left, uPlot.pxRatio), bbox.height);
    }
    ctx.restore();
  }
}
