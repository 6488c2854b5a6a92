// A knockout's bracket, for the report and the live page.
import { button, html } from "referee/dom.js";

/** @typedef {{name: string, seed: number, points: number, forfeits: number}} Side */

/**
 * @typedef {object} Tie
 * @property {(Side | null)[]} sides
 * @property {number} games
 * @property {string | null} winner
 * @property {"points" | "forfeits" | "seed" | "bye" | null} decided_by
 */

/** @typedef {{name: string, ties: Tie[]}} Round */
/** @typedef {(first: string, second: string) => void} OnPick */

/** @type {Record<string, string | undefined>} */
const TIE_BREAKS = {
  forfeits: "Level: through on fewer forfeits",
  seed: "Level: through as the higher seed",
};

/**
 * @param {Round[]} rounds
 * @param {OnPick} [onPick] Called with the two bots of a tie that has been played.
 */
export function drawBracket(rounds, onPick) {
  const column = (/** @type {Round} */ { name, ties }) =>
    html(
      "div",
      { class: "round" },
      html("h3", {}, name),
      html("ol", {}, ...ties.map((tie) => html("li", {}, drawTie(tie, onPick)))),
    );
  const bracket = html("div", { class: "bracket" }, ...rounds.map(column));
  bracket.style.setProperty("--ties", String(rounds[0].ties.length));
  bracket.style.setProperty("--rounds", String(rounds.length));
  return bracket;
}

/**
 * @param {Tie} tie
 * @param {OnPick} [onPick]
 */
function drawTie(tie, onPick) {
  const [first, second] = tie.sides;
  const tieBreak = TIE_BREAKS[tie.decided_by ?? ""];
  const parts = [
    ...tie.sides.map((side) => drawSide(tie, side)),
    ...(tieBreak ? [html("small", {}, tieBreak)] : []),
  ];
  const attributes = { class: tie.games > 0 && !tie.winner ? "tie in-play" : "tie" };
  if (!(onPick && first && second && tie.games > 0)) return html("div", attributes, ...parts);
  const element = button(attributes, null, () => onPick(first.name, second.name));
  element.append(...parts);
  return element;
}

/**
 * @param {Tie} tie
 * @param {Side | null} side
 */
function drawSide({ games, winner, decided_by }, side) {
  if (!side) {
    const words = decided_by === "bye" ? "bye" : "to be decided";
    return html("span", { class: "side empty" }, html("i"), html("span", {}, words));
  }
  const fate = winner === side.name ? "through" : "out";
  return html(
    "span",
    { class: winner === null ? "side" : `side ${fate}` },
    html("i", { title: "Seed" }, String(side.seed)),
    html("span", { title: side.name }, side.name),
    games > 0 && html("b", {}, String(side.points)),
  );
}
