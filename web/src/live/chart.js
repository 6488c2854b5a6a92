// A sequential test's log-likelihood ratio, on its way to one of its bounds.
import { count, html, svg } from "referee/dom.js";

/** @typedef {{llr: number, elo: number}} Bound */

/**
 * @typedef {object} Test
 * @property {string} subject
 * @property {string} elo
 * @property {string | null} left_out The games that the test does not count.
 * @property {Bound} lower
 * @property {Bound} upper
 * @property {[number, number][]} points Games played, and the ratio after them.
 */

/** The drawing is stretched to its panel, so its words are HTML beside it. */
const SIDE = 100;

/** @param {Test} test */
export function drawChart({ lower, upper, points, left_out }) {
  const [games, latest] = points[points.length - 1];
  const ratios = [lower.llr, upper.llr, ...points.map(([, llr]) => llr)];
  const [low, high] = [Math.min(...ratios), Math.max(...ratios)];
  const x = (/** @type {number} */ played) => (SIDE * played) / Math.max(games, 10);
  const y = (/** @type {number} */ llr) => (SIDE * (high - llr)) / (high - low);
  const level = (/** @type {string} */ name, /** @type {number} */ llr) =>
    svg("path", { class: name, d: `M0 ${y(llr)}H${SIDE}` });
  const course = points.map(([played, llr]) => `${x(played)},${y(llr)}`).join(" ");
  const now = `Log-likelihood ratio ${latest.toFixed(2)} after ${count(games, "game")}`;
  const drawing = svg(
    "svg",
    { viewBox: `0 0 ${SIDE} ${SIDE}`, preserveAspectRatio: "none", role: "img", "aria-label": now },
    level("zero", 0),
    level("upper", upper.llr),
    level("lower", lower.llr),
    svg("polyline", { class: "course", points: course }),
    svg("path", { class: "latest", d: `M${x(games)} ${y(latest)}h0.001` }),
  );
  return html(
    "figure",
    {},
    html("p", { class: "good" }, `Passes at ${upper.llr.toFixed(2)}: a lead of ${upper.elo} Elo`),
    html("div", {}, drawing),
    html("p", { class: "bad" }, `Fails at ${lower.llr.toFixed(2)}: a lead of ${lower.elo} Elo`),
    html("figcaption", {}, now, left_out && `. ${left_out}`),
  );
}
