// The page on which an audience follows a run.
import { drawBracket } from "referee/bracket.js";
import { byId, count, fill, html, setText } from "referee/dom.js";
import { Boards } from "referee/live/boards.js";
import { countsForfeits, drawChart } from "referee/live/chart.js";
import { follow } from "referee/live/link.js";
import { drawStandings } from "referee/live/standings.js";

/** @typedef {{number: number, parts: string[]}} Finish Its parts are names and words in turn. */

/**
 * @typedef {object} State
 * @property {number} version
 * @property {string} title
 * @property {string} rules
 * @property {import("referee/board/cells.js").Size} size
 * @property {number} games
 * @property {number | null} games_due
 * @property {number} unseen
 * @property {string | null} result Set once the run is over.
 * @property {string | null} tone
 * @property {string | null} ended_at
 * @property {import("referee/live/boards.js").ShownGame[]} boards
 * @property {string} ranked_by
 * @property {number} bots
 * @property {import("referee/live/standings.js").Row[]} standings
 * @property {Finish[]} results
 * @property {Finish[]} forfeits
 * @property {import("referee/live/chart.js").Test | null} test
 * @property {import("referee/bracket.js").Round[] | null} bracket
 */

/** Their standings leave room for the latest results below. */
const FEW_BOTS = 10;
/** More would leave too little room for a name. */
const ROUNDS_SHOWN = 3;

const boards = new Boards(byId("boards"));
/** What each panel was last drawn from. */
const drawn = new Map();
/** @type {State | undefined} */
let latest;
let isOver = false;
let followedRound = 0;

/** @param {State} state */
function show(state) {
  const { games, games_due, result, standings, bracket, test } = state;
  latest = state;
  isOver = result !== null;
  const followed = new URLSearchParams(location.hash.slice(1)).get("bot");
  document.title = state.title;
  document.body.className = isOver ? `over ${state.tone}` : "";
  setText(byId("title"), state.title);
  setText(byId("status"), result ?? "Live");
  const played = games_due ? `${games.toLocaleString("en")} of ${count(games_due, "game")}` : null;
  const ended = isOver ? ` · ended ${state.ended_at}` : "";
  setText(byId("setting"), `${state.rules} · ${played ?? count(games, "game")} played${ended}`);
  const progress = /** @type {HTMLProgressElement} */ (byId("progress"));
  progress.hidden = !games_due;
  progress.value = games_due ? games / games_due : 0;

  byId("panels").hidden = false;
  byId("standings").hidden = bracket !== null;
  byId("bracket").hidden = bracket === null;
  byId("test").hidden = test === null;
  byId("forfeits").hidden = state.forfeits.length === 0;
  byId("panels").classList.toggle("few-bots", !bracket && !test && state.bots <= FEW_BOTS);
  const isCut = standings.length < state.bots;
  setText(byId("more-bots"), isCut ? `the first ${standings.length} of ${state.bots}` : "");
  const caveat = test && countsForfeits(test) ? ", counting forfeits" : "";
  setText(byId("estimate"), test ? `${test.subject}: ${test.elo}${caveat}` : "");

  redraw(
    "table",
    { rows: standings, followed, isByShare: state.ranked_by === "share" },
    drawStandings,
  );
  if (bracket) showBracket(bracket);
  if (test) redraw("chart", test, drawChart);
  redraw("result-list", state.results, drawFinishes);
  redraw("forfeit-list", state.forfeits, drawFinishes);
  showGames(state, followed);
}

/**
 * @param {State} state
 * @param {string | null} followed
 */
function showGames({ size, boards: all, unseen }, followed) {
  const its = all.filter(({ names }) => [names.x, names.o].includes(followed ?? ""));
  const shown = (its.length > 0 ? its : all).slice(0, boards.room());
  boards.show(size, shown, isOver);
  const more = unseen + all.filter((game) => !game.outcome && !shown.includes(game)).length;
  setText(byId("more-games"), more > 0 && !isOver ? `and ${more} more in play` : "");
}

/**
 * Leaves a panel alone unless its data has changed, and keeps its place if it was scrolled.
 * @template Data
 * @param {string} id
 * @param {Data} data
 * @param {(data: Data) => Node} draw
 */
function redraw(id, data, draw) {
  const json = JSON.stringify(data);
  if (drawn.get(id) === json) return;
  drawn.set(id, json);
  const panel = byId(id);
  const { scrollLeft, scrollTop } = panel;
  fill(panel, draw(data));
  if (panel.matches(".shrinks")) shrinkToFit(panel);
  panel.scrollTo(scrollLeft, scrollTop);
}

/**
 * Nobody scrolls a projector, so where long names take several lines the type gets smaller.
 * @param {HTMLElement} panel
 */
function shrinkToFit(panel) {
  for (const factor of [1, 0.9, 0.8, 0.7, 0.6, 0.5]) {
    panel.style.setProperty("--shrink", String(factor));
    if (panel.scrollHeight <= panel.clientHeight) return;
  }
}

/**
 * The round in play and the next ones, or in the end the last ones.
 * @param {import("referee/bracket.js").Round[]} rounds
 */
function showBracket(rounds) {
  const open = rounds.findIndex(({ ties }) => ties.some((tie) => !tie.winner));
  const current = open < 0 ? rounds.length - 1 : open;
  const first = Math.max(0, Math.min(current, rounds.length - ROUNDS_SHOWN));
  redraw("rounds", rounds.slice(first, first + ROUNDS_SHOWN), drawBracket);
  if (current === followedRound) return;
  // On a phone even these are wider than the screen.
  followedRound = current;
  const panel = byId("rounds");
  const { right } = panel.querySelectorAll(".round")[current - first].getBoundingClientRect();
  panel.scrollBy(right - panel.getBoundingClientRect().right, 0);
}

/** @param {Finish[]} finishes */
function drawFinishes(finishes) {
  const items = new DocumentFragment();
  for (const { number, parts } of finishes) {
    const spans = parts.map((part, at) => html("span", { class: at % 2 ? "words" : "name" }, part));
    const game = html("small", {}, `Game ${number} `);
    items.append(html("li", { title: parts.join("") }, game, ...spans));
  }
  return items;
}

/** A run that is over stays on show, although its referee has gone. */
function showLoss() {
  if (isOver) return;
  document.body.className = "lost";
  setText(byId("status"), "Lost the connection to the referee. Trying again…");
}

for (const change of ["hashchange", "resize"])
  addEventListener(change, () => latest && !document.body.matches(".lost") && show(latest));
for (const panel of ["table", "rounds"].map(byId)) {
  new ResizeObserver(() => shrinkToFit(panel)).observe(panel);
}
follow(show, showLoss);
