// Lines through points on two axes: a game's times and evaluations, and a sweep's ratings.
import { html, svg } from "referee/dom.js";

/** @typedef {{x: number, y: number, error?: number | null, label: string}} Point */
/** @typedef {{name: string, kind: string, points: Point[]}} Series */
/** @typedef {{at: number, text: string}} Tick */

/**
 * @typedef {object} Sweep
 * @property {string} entry
 * @property {string} key
 * @property {{value: string, series: string, elo: number, error: number | null}[]} points
 */

const [WIDTH, HEIGHT] = [420, 170];
const [LEFT, RIGHT, TOP, BOTTOM] = [52, 20, 10, 24];
const KINDS = ["x", "o", "good", "focus", "warning", "muted"];
const TICK_GAP = 34;

/**
 * @param {string} title
 * @param {Series[]} lines
 * @param {Tick[]} ticks Of the horizontal axis.
 */
export function plot(title, lines, ticks) {
  const points = lines.flatMap((line) => line.points);
  const ends = points.flatMap(({ y, error }) => [y - (error ?? 0), y + (error ?? 0)]);
  const levels = roundLevels(Math.min(0, ...ends), Math.max(0, ...ends));
  const across = points.map((point) => point.x);
  const x = scale(Math.min(...across), Math.max(...across), LEFT + 10, WIDTH - RIGHT);
  const y = scale(levels[0], levels[levels.length - 1], HEIGHT - BOTTOM, TOP);

  const grid = levels.flatMap((level) => [
    svg("path", { class: "grid", d: `M${LEFT} ${y(level)}H${WIDTH}` }),
    svg("text", { x: LEFT - 6, y: y(level) + 4, "text-anchor": "end" }, String(level)),
  ]);
  /** @type {Tick[]} */
  const shown = [];
  for (const tick of ticks) {
    const last = shown.at(-1);
    if (!last || x(tick.at) - x(last.at) >= TICK_GAP) shown.push(tick);
  }
  const labels = shown.map(({ at, text }) =>
    svg("text", { x: x(at), y: HEIGHT - 6, "text-anchor": "middle" }, text),
  );
  const draw = (/** @type {Series} */ { kind, points }) =>
    svg(
      "g",
      { class: `series ${kind}` },
      svg("path", { d: `M${points.map((it) => `${x(it.x)} ${y(it.y)}`).join("L")}` }),
      ...points.map(({ x: at, y: level, error }) =>
        svg("path", { d: `M${x(at)} ${y(level - (error ?? 0))}V${y(level + (error ?? 0))}` }),
      ),
      ...points.map((it) =>
        svg("circle", { cx: x(it.x), cy: y(it.y), r: 3 }, svg("title", {}, it.label)),
      ),
    );
  const drawn = lines.filter((line) => line.points.length > 0);
  const legend = drawn.map(({ name, kind }) => html("span", { class: `series ${kind}` }, name));
  const attributes = { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": title };
  return html(
    "figure",
    { class: "plot" },
    html("figcaption", {}, title, ...legend),
    svg("svg", attributes, ...grid, ...labels, ...drawn.map(draw)),
  );
}

/** @param {Sweep} sweep */
export function sweepPlot({ entry, key, points }) {
  const values = [...new Set(points.map((point) => point.value))];
  const isNumeric = values.every((value) => value.trim() !== "" && Number.isFinite(Number(value)));
  const place = (/** @type {string} */ value) =>
    isNumeric ? Number(value) : values.indexOf(value);
  const names = [...new Set(points.map((point) => point.series))];
  const lines = names.map((name, index) => ({
    name,
    kind: KINDS[index % KINDS.length],
    points: points
      .filter((point) => point.series === name)
      .map(({ value, elo, error }) => ({
        x: place(value),
        y: elo,
        error,
        label: `${key} = ${value}: ${elo.toFixed(0)}${error ? ` ±${error.toFixed(0)}` : ""}`,
      }))
      .sort((a, b) => a.x - b.x),
  }));
  const ticks = values.map((text) => ({ at: place(text), text })).sort((a, b) => a.at - b.at);
  return plot(`Elo of ${entry} against ${key}`, lines, ticks);
}

/**
 * @param {number} low
 * @param {number} high
 */
function roundLevels(low, high) {
  const rough = (high - low || 1) / 4;
  const magnitude = 10 ** Math.floor(Math.log10(rough));
  const step = magnitude * ([1, 2, 5].find((round) => round * magnitude >= rough) ?? 10);
  const [first, last] = [Math.floor(low / step), Math.ceil(high / step)];
  const length = Math.max(2, last - first + 1);
  return Array.from({ length }, (_, index) => Number(((first + index) * step).toPrecision(3)));
}

/**
 * @param {number} low
 * @param {number} high
 * @param {number} start
 * @param {number} end
 */
function scale(low, high, start, end) {
  return (/** @type {number} */ value) =>
    start + (end - start) * (high === low ? 0.5 : (value - low) / (high - low));
}
