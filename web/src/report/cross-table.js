// Each bot's share of the points against each other bot. A cell leads to its games.
import { button, count, html } from "referee/dom.js";

/** @typedef {{half_points: number, games: number}} Score */
/** @typedef {{names: string[], scores: Score[][]}} CrossTable */

/** With more bots than this, the cells shrink so that the table stays in view. */
const MAX_FULL_SIZE_BOTS = 14;
/** A longer name would make its row many lines tall. */
const MAX_NAME_LENGTH = 32;

/**
 * @param {CrossTable} crossTable
 * @param {import("referee/report/games.js").Games} viewer
 */
export function drawCrossTable({ names, scores }, viewer) {
  const isDense = names.length > MAX_FULL_SIZE_BOTS;
  const cell = (/** @type {number} */ row, /** @type {number} */ column) => {
    const { half_points: halfPoints, games } = scores[row][column];
    if (row === column || games === 0) return html("td", { class: row === column && "itself" });
    const share = halfPoints / (2 * games);
    const [bot, opponent] = [names[row], names[column]];
    const words = `${bot} against ${opponent}: ${halfPoints / 2} from ${count(games, "game")}`;
    // Rounding must not turn a near miss into all or nothing.
    const percent = Number.isInteger(share) ? share * 100 : Math.min(99, Math.max(1, share * 100));
    const link = viewer.hasPairing(bot, opponent)
      ? button({ title: words, "aria-label": words }, percent.toFixed(0), () =>
          viewer.showPairing(bot, opponent),
        )
      : html("span", { title: `${words}, which this page leaves out` }, percent.toFixed(0));
    // Hundreds of stops would trap the Tab key, and the filters reach the same games.
    if (isDense) link.tabIndex = -1;
    link.classList.add(share < 0.5 ? "behind" : "ahead");
    link.style.setProperty("--lead", String(Math.abs(2 * share - 1)));
    return html("td", {}, link);
  };
  const heading = names.map((title, index) => html("th", { scope: "col", title }, `${index + 1}`));
  const rows = names.map((name, row) =>
    html(
      "tr",
      {},
      html(
        "th",
        { scope: "row", title: name },
        html("div", {}, html("span", {}, `${row + 1}`), withoutMiddle(name)),
      ),
      ...names.map((_, column) => cell(row, column)),
    ),
  );
  const table = html(
    "table",
    { class: isDense ? "cross dense" : "cross" },
    html("thead", {}, html("tr", {}, html("td"), ...heading)),
    html("tbody", {}, ...rows),
  );
  return html("div", { class: "scroll both-ways" }, table);
}

/**
 * Long names often differ only at their ends.
 * @param {string} name
 */
function withoutMiddle(name) {
  const [letters, half] = [[...name], MAX_NAME_LENGTH / 2];
  if (letters.length <= MAX_NAME_LENGTH) return name;
  return [...letters.slice(0, half - 1), "…", ...letters.slice(-half)].join("");
}
