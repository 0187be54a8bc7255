import uPlot from "uplot";
import { ChartClock } from "./chart_clock.js";
import { stamp, tick } from "./format.js";
import { COLORS, axis, plot } from "./plot.js";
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
    this.clock = new ChartClock(timeline);
    // One more than the columns, so that the last has an end.
    this.times = Array.from(
      { length: timeline.inuse.length + 1 },
      (_, at) => timeline.start_s + at * timeline.width_s,
    );
  }

  /**
   * Takes times on the charts' clock. With none, shows everything.
   * @param {number} from_s
   * @param {number} to_s
   */
  zoom(from_s = -Infinity, to_s = Infinity) {
    const [first_s, last_s] = [this.times[0], this.times[this.times.length - 1]];
    const lacking_s = Math.max(0, COLUMNS_SHOWN_MIN * this.timeline.width_s - (to_s - from_s));
    const min = Math.max(first_s, from_s - lacking_s / 2);
    const max = Math.min(last_s, to_s + lacking_s / 2);
    for (const chart of this.#charts) chart.setScale("x", { min, max });
    this.onZoom(this.clock.real(min), this.clock.real(max), min === first_s && max === last_s);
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
          splits: (_chart, _axis, min_s, max_s, step_s) => this.clock.ticks(min_s, max_s, step_s),
          values: (_chart, ticks, _axis, _space, step_s) =>
            ticks.map((at_s) => tick(this.clock.real(at_s), step_s)),
        }),
        axis({ size: 50, ...yAxis }),
      ],
      series: [
        {
          label: "Time",
          value: (_chart, at_s) => (at_s === null ? "" : stamp(this.clock.real(at_s), width_s)),
        },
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
        draw: [...draw, (chart) => this.#markGaps(chart)],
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
  #markGaps(chart) {
    const { ctx, bbox } = chart;
    ctx.save();
    ctx.strokeStyle = COLORS.ink;
    ctx.lineWidth = uPlot.pxRatio;
    ctx.setLineDash([2 * uPlot.pxRatio, 3 * uPlot.pxRatio]);
    ctx.beginPath();
    for (const { at_s } of this.timeline.gaps) {
      const x = chart.valToPos(at_s, "x", true);
      if (x < bbox.left || x > bbox.left + bbox.width) continue;
      ctx.moveTo(x, bbox.top);
      ctx.lineTo(x, bbox.top + bbox.height);
    }
    ctx.stroke();
    ctx.restore();
  }

  /** @param {uPlot} chart */
  #shadeEpisodes(chart) {
    const { ctx, bbox } = chart;
    ctx.save();
    ctx.fillStyle = "#fbe5e3";
    for (const span_s of this.timeline.episodes_s) {
      const [from, to] = span_s.map((at_s) => chart.valToPos(this.clock.onChart(at_s), "x", true));
      const left = Math.max(from, bbox.left);
      const right = Math.min(to, bbox.left + bbox.width);
      if (right >= left) ctx.fillRect(left, bbox.top, Math.max(right - left, uPlot.pxRatio), bbox.height);
    }
    ctx.restore();
  }
}
