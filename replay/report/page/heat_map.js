import { key } from "./dom.js";
import { grouped } from "./format.js";
/** @import uPlot from "uplot" */
/** @import {TimeAxis} from "./time_axis.js" */

const SATURATED = 255;

/** @param {number} cell a percentage of the AWTs, or SATURATED */
function rgbOf(cell) {
  if (cell === SATURATED) return [204, 51, 51];
  const [pale, deep] = [
    [244, 247, 251],
    [16, 58, 122],
  ];
  return pale.map((channel, at) => Math.round(channel + ((deep[at] - channel) * Math.min(cell, 100)) / 100));
}
const PALETTE = Array.from({ length: 256 }, (_, cell) => [...rgbOf(cell), 255]);

/** The AWTs in use, by AMP and time. */
class Cells {
  /** @param {TimeAxis} time */
  constructor({ timeline }) {
    this.timeline = timeline;
    this.rows = Math.ceil(timeline.heat.amps / timeline.heat.amps_per_row);
    this.bytes = Uint8Array.from(timeline.heat.cells, (char) =>
      char === "~" ? SATURATED : 4 * (char.charCodeAt(0) - "A".charCodeAt(0)),
    );
  }

  /**
   * A pixel shows the highest of the columns that it covers, so that a short episode cannot vanish.
   * @param {uPlot} chart
   */
  draw(chart) {
    const { left, top, width, height } = chart.bbox;
    const { start_s, width_s, heat } = this.timeline;
    const image = new ImageData(Math.max(1, Math.round(width)), this.rows);
    /** @param {number} x */
    const columnAt = (x) => (chart.posToVal(left + x, "x", true) - start_s) / width_s;
    for (let x = 0; x < image.width; ++x) {
      const [first, end] = [Math.max(0, Math.floor(columnAt(x))), columnAt(x + 1)];
      for (let row = 0; row < this.rows; ++row) {
        let peak = 0;
        for (let column = first; column < end; ++column) peak = Math.max(peak, this.at(column, row));
        image.data.set(PALETTE[peak], 4 * (row * image.width + x));
      }
    }
    const canvas = Object.assign(document.createElement("canvas"), {
      width: image.width,
      height: image.height,
    });
    canvas.getContext("2d")?.putImageData(image, 0, 0);
    chart.ctx.imageSmoothingEnabled = false;
    chart.ctx.drawImage(canvas, 0, 0, image.width, heat.amps / heat.amps_per_row, left, top, width, height);
  }

  /**
   * @param {number} column
   * @param {number} row
   */
  at(column, row) {
    return this.bytes[column * this.rows + row] ?? 0;
  }

  /**
   * What lies under the pointer.
   * @param {uPlot} chart
   * @param {number | null} column
   */
  describe(chart, column) {
    const { amps, amps_per_row } = this.timeline.heat;
    if (column === null || !chart.over.matches(":hover")) return "";
    const row = Math.min(
      this.rows - 1,
      Math.floor(chart.posToVal(chart.cursor.top ?? 0, "y") / amps_per_row),
    );
    const [first, last] = [row * amps_per_row, Math.min(amps, (row + 1) * amps_per_row) - 1];
    const cell = this.at(column, row);
    const state = cell === SATURATED ? "out of AWTs" : `up to ${cell}% in use`;
    return `${first === last ? first : `${first} to ${last}`}: ${state}`;
  }
}

/**
 * @param {HTMLElement} holder
 * @param {TimeAxis} time
 */
export function drawHeatMap(holder, time) {
  const cells = new Cells(time);
  const { amps } = time.timeline.heat;
  time.add(holder, {
    height: 270,
    scale: { range: [0, amps], dir: -1 },
    axis: {
      incrs: [1, 10, 100, 1000].flatMap((unit) => [unit, 2 * unit, 5 * unit]),
      values: (_chart, ticks) => ticks.map((amp) => (amp < amps ? grouped(amp) : "")),
    },
    series: [
      {
        label: "AMP",
        columns: time.timeline.inuse,
        paths: () => null,
        value: (chart, _value, _series, column) => cells.describe(chart, column),
      },
    ],
    draw: [(chart) => cells.draw(chart)],
  });
  holder.classList.add("heat");
  const swatch = (/** @type {string} */ label, /** @type {number} */ cell) => ({
    label,
    color: `rgb(${rgbOf(cell).join()})`,
  });
  holder.before(
    key([...[0, 25, 50, 75].map((cell) => swatch(`${cell}%`, cell)), swatch("out of AWTs", SATURATED)]),
  );
}
