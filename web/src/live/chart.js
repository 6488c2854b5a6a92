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
 * @property {number} llr The ratio that the test now goes by.
 * @property {[number, number, number][]} points Games played, the ratio after them, and that of
 *   the games without a forfeit.
 */

/** The drawing is stretched to its panel, so its words are HTML beside it. */
const SIDE = 100;

const FORFEITS =
  "The dashed line leaves out forfeited games. Forfeits cannot make a test pass, so once the solid line is above the green one, the dashed line decides.";

/** @param {Test} test */
export function countsForfeits({ points }) {
  return points.some(([, all, playedOut]) => all !== playedOut);
}

/** @param {Test} test */
export function drawChart(test) {
  const { lower, upper, llr: latest, points, left_out } = test;
  const [games] = points[points.length - 1];
  const ratios = [lower.llr, upper.llr, ...points.flatMap(([, ...both]) => both)];
  const [low, high] = [Math.min(...ratios), Math.max(...ratios)];
  const x = (/** @type {number} */ played) => (SIDE * played) / Math.max(games, 10);
  const y = (/** @type {number} */ llr) => (SIDE * (high - llr)) / (high - low);
  const level = (/** @type {string} */ name, /** @type {number} */ llr) =>
    svg("path", { class: name, d: `M0 ${y(llr)}H${SIDE}` });
  const course = (/** @type {string} */ name, /** @type {1 | 2} */ ratio) =>
    svg("polyline", {
      class: name,
      points: points.map((it) => `${x(it[0])},${y(it[ratio])}`).join(" "),
    });
  const now = `Log-likelihood ratio ${latest.toFixed(2)} after ${count(games, "game")}`;
  const drawing = svg(
    "svg",
    { viewBox: `0 0 ${SIDE} ${SIDE}`, preserveAspectRatio: "none", role: "img", "aria-label": now },
    level("zero", 0),
    level("upper", upper.llr),
    level("lower", lower.llr),
    course("course", 1),
    countsForfeits(test) && course("played-out", 2),
    svg("path", { class: "latest", d: `M${x(games)} ${y(latest)}h0.001` }),
  );
  return html(
    "figure",
    {},
    html("p", { class: "good" }, `Passes at ${upper.llr.toFixed(2)}: a lead of ${upper.elo} Elo`),
    html("div", {}, drawing),
    html("p", { class: "bad" }, `Fails at ${lower.llr.toFixed(2)}: a lead of ${lower.elo} Elo`),
    html(
      "figcaption",
      {},
      [`${now}.`, countsForfeits(test) && FORFEITS, left_out].filter(Boolean).join(" "),
    ),
  );
}
