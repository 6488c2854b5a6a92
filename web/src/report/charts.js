// Ratings and move times, each as a dot within a bar on a shared axis.
import { html } from "referee/dom.js";

/** @typedef {{name: string, elo: number, error: number, label: string}} Rating */
/** @typedef {{name: string, median: number, p99: number, slowest: number, label: string}} Timing */

/**
 * @typedef {object} ChartRow
 * @property {string} name
 * @property {string} label The row's figures, in words.
 * @property {number} dot
 * @property {number[]} bar
 * @property {number} [notch]
 */

/** @param {Rating[]} ratings */
export function ratingsChart(ratings) {
  const rows = ratings.map(({ name, label, elo, error }) => ({
    name,
    label,
    dot: elo,
    bar: [elo - error, elo + error],
  }));
  const ends = rows.flatMap((row) => row.bar);
  const [low, high] = [Math.min(-10, ...ends), Math.max(10, ...ends)];
  const roughStep = (high - low) / 6;
  const magnitude = 10 ** Math.floor(Math.log10(roughStep));
  const step = magnitude * ([1, 2, 5].find((round) => round * magnitude >= roughStep) ?? 10);
  return chart(rows, ticksAround(low, high, step), (elo) => (elo > 0 ? `+${elo}` : String(elo)));
}

/** @param {Timing[]} timings In milliseconds. The axis counts powers of ten from a microsecond. */
export function timesChart(timings) {
  const power = (/** @type {number} */ ms) => Math.log10(Math.max(1, ms * 1000));
  const rows = timings.map(({ name, label, median, p99, slowest }) => ({
    name,
    label,
    dot: power(median),
    bar: [power(median), power(p99)],
    notch: power(slowest),
  }));
  const low = Math.min(...rows.map((row) => row.dot));
  const high = Math.max(low + 1, ...rows.map((row) => row.notch));
  return chart(rows, ticksAround(low, high, high - low > 4 ? 2 : 1), (tick) => {
    const unit = Math.min(2, Math.floor(tick / 3));
    return `${10 ** (tick - 3 * unit)}${["µs", "ms", "s"][unit]}`;
  });
}

/**
 * @param {number} low
 * @param {number} high
 * @param {number} step
 */
function ticksAround(low, high, step) {
  const first = Math.floor(low / step);
  const length = Math.ceil(high / step) - first + 1;
  return Array.from({ length }, (_, index) => (first + index) * step);
}

/**
 * @param {ChartRow[]} rows
 * @param {number[]} ticks
 * @param {(tick: number) => string} tickLabel
 */
function chart(rows, ticks, tickLabel) {
  const [low, span] = [ticks[0], ticks[ticks.length - 1] - ticks[0]];
  const place = (/** @type {string} */ kind, /** @type {number[]} */ [from, to], text = "") => {
    const element = html("span", { class: kind }, text);
    element.style.left = `${(100 * (from - low)) / span}%`;
    if (to !== undefined) element.style.width = `${(100 * (to - from)) / span}%`;
    return element;
  };
  const track = (/** @type {HTMLElement[]} */ ...parts) =>
    html("div", { class: "track", "aria-hidden": true }, ...parts);
  const lines = rows.flatMap(({ name, label, dot, bar, notch }) => [
    html("div", { class: "name" }, name),
    track(
      ...ticks.map((tick) => place("gridline", [tick])),
      place("bar", bar),
      ...(notch === undefined ? [] : [place("notch", [notch])]),
      place("dot", [dot]),
    ),
    html("div", { class: "figure" }, label),
  ]);
  const axis = track(...ticks.map((tick) => place("tick", [tick], tickLabel(tick))));
  return html("div", { class: "chart" }, ...lines, axis);
}
