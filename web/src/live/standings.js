// The table, as it stands.
import { html } from "referee/dom.js";

/** @typedef {{wins: number, ties: number, losses: number, forfeits: number}} Results */

/**
 * @typedef {object} Row
 * @property {number} rank
 * @property {string} name
 * @property {Results} results
 * @property {string} score
 * @property {string | null} elo
 * @property {string | null} fault What it last forfeited by.
 */

/** @type {[keyof Results, string][]} */
const COUNTS = [
  ["wins", "Wins"],
  ["ties", "Ties"],
  ["losses", "Losses"],
  ["forfeits", "Forfeits"],
];

/** The type shrinks until a name of this length fits on one line. */
const MAX_UNBROKEN_NAME = 14;
const ELO_LETTERS = 6;

/** @param {{rows: Row[], followed: string | null, isByShare: boolean}} table */
export function drawStandings({ rows, followed, isByShare }) {
  const isRated = rows.some((row) => row.elo !== null);
  const title = (/** @type {string} */ word) =>
    html("th", { "aria-label": word }, word[0], html("span", {}, word.slice(1)));
  const titles = html(
    "tr",
    {},
    html("th", {}, "#"),
    html("th", { class: "name" }, "Bot"),
    ...COUNTS.map(([, word]) => title(word)),
    isRated && html("th", { class: "elo" }, "Elo"),
    html("th", {}, isByShare ? "Share" : "Points"),
  );
  const line = (/** @type {Row} */ { rank, name, results, score, elo, fault }) =>
    html(
      "tr",
      { class: rank === 1 ? "first" : undefined, "aria-current": String(name === followed) },
      html("td", {}, String(rank)),
      html(
        "td",
        { class: "name", title: name, "data-fault": fault ?? undefined },
        html(
          "a",
          { href: `#${new URLSearchParams(name === followed ? { all: "" } : { bot: name })}` },
          name,
        ),
      ),
      ...COUNTS.map(([key]) =>
        html("td", { class: results[key] ? key : "zero" }, `${results[key]}`),
      ),
      isRated && html("td", { class: "elo" }, elo ?? "-"),
      html("td", { class: "score" }, score),
    );
  const table = html("table", {}, html("thead", {}, titles), html("tbody", {}, ...rows.map(line)));
  table.style.setProperty("--rows", String(rows.length + 1));
  const letters = Math.min(MAX_UNBROKEN_NAME, Math.max(0, ...rows.map((row) => row.name.length)));
  const digits = Math.max(0, ...rows.map((row) => row.score.length));
  table.style.setProperty("--letters", String(letters + (isRated ? ELO_LETTERS : 0)));
  table.style.setProperty("--digits", String(digits));
  return table;
}
