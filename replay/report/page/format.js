// Figures as a person reads them.

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const NUMBERS = new Intl.NumberFormat("en-US", { maximumFractionDigits: 3 });

/** @param {number} number */
export const grouped = (number) => NUMBERS.format(number);

/**
 * @param {number} number
 * @param {string} noun
 */
export const counted = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @param {number} share from 0 to 1 */
export const percent = (share) => `${(100 * share).toFixed(share > 0 && share < 0.0995 ? 1 : 0)}%`;

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds === 0) return "0";
  if (seconds < 0.9995) return `${Number((seconds * 1000).toPrecision(seconds < 0.0995 ? 2 : 3))} ms`;
  if (seconds < 100) return `${Number(seconds.toPrecision(3))} s`;
  const [value, unit] = seconds < 7200 ? [seconds / 60, "min"] : [seconds / 3600, "h"];
  return `${grouped(Number(value.toFixed(1)))} ${unit}`;
}

/**
 * 2026-03-14 09:15:07, with milliseconds if times are only `step_s` apart.
 * @param {number} at_s since 1970
 * @param {number} step_s
 */
export const stamp = (at_s, step_s = 1) =>
  new Date(Math.round(at_s * 1000))
    .toISOString()
    .slice(0, step_s < 1 ? 23 : 19)
    .replace("T", " ");

/**
 * Only the part of a stamp that tells it from its neighbours on an axis.
 * @param {number} at_s
 * @param {number} step_s
 */
export function tick(at_s, step_s) {
  const whole = stamp(at_s, step_s);
  if (step_s >= 30 * 86400) return whole.slice(0, 10);
  if (step_s >= 60 && at_s % 86400 === 0)
    return `${Number(whole.slice(8, 10))} ${MONTHS[Number(whole.slice(5, 7)) - 1]}`;
  return step_s >= 60 ? whole.slice(11, 16) : whole.slice(11);
}
