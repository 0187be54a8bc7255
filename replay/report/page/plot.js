// What all charts share.
import uPlot from "uplot";

export const COLORS = {
  blue: "#2563b0",
  orange: "#e08a1e",
  teal: "#1a9485",
  purple: "#8657c4",
  pink: "#cf5597",
  olive: "#7d8f25",
  brown: "#8f5f3f",
  red: "#cc3333",
  grey: "#93a0b2",
  ink: "#56637a",
};
const { blue, orange, teal, purple, pink, olive, brown, ink } = COLORS;
export const SERIES_COLORS = [blue, orange, teal, purple, pink, olive, brown, ink];

const FONT = 'system-ui, -apple-system, "Segoe UI", sans-serif';

/**
 * @param {uPlot.Axis} more
 * @returns {uPlot.Axis}
 */
export const axis = (more) => ({
  font: `12px ${FONT}`,
  stroke: COLORS.ink,
  grid: { stroke: "#e9edf2", width: 1 },
  ticks: { show: false },
  ...more,
});

/**
 * Draws a chart that keeps as wide as `holder`, which must be in the document.
 * @param {HTMLElement} holder
 * @param {Omit<uPlot.Options, "width">} options
 * @param {uPlot.AlignedData} data
 */
export function plot(holder, options, data) {
  const chart = new uPlot({ ...options, width: holder.clientWidth }, data, holder);
  new ResizeObserver(() => {
    if (holder.clientWidth !== chart.width)
      chart.setSize({ width: holder.clientWidth, height: options.height });
  }).observe(holder);
  return chart;
}

/**
 * A hook that rules a dashed line across the chart, and says what it is.
 * @param {number} value
 * @param {string} label
 * @param {string} color
 * @returns {(chart: uPlot) => void}
 */
export const limitLine = (value, label, color) => (chart) => {
  const { ctx, bbox } = chart;
  const y = Math.round(chart.valToPos(value, "y", true));
  const pixel = uPlot.pxRatio;
  ctx.save();
  Object.assign(ctx, { strokeStyle: color, fillStyle: color, lineWidth: pixel, lineJoin: "round" });
  ctx.setLineDash([5 * pixel, 4 * pixel]);
  ctx.beginPath();
  ctx.moveTo(bbox.left, y);
  ctx.lineTo(bbox.left + bbox.width, y);
  ctx.stroke();
  ctx.setLineDash([]);
  Object.assign(ctx, { font: `${11 * pixel}px ${FONT}`, textAlign: "right", textBaseline: "bottom" });
  Object.assign(ctx, { strokeStyle: "#fff", lineWidth: 3 * pixel });
  ctx.strokeText(label, bbox.left + bbox.width - 4 * pixel, y - 2 * pixel);
  ctx.fillText(label, bbox.left + bbox.width - 4 * pixel, y - 2 * pixel);
  ctx.restore();
};
