// The players of a game and what they said, as the replay and the play page both show them.
import { html } from "./dom.js";

/** @typedef {{x: string, o: string}} Names */
/** @typedef {{seat: "x" | "o", text: string}} ChatLine */

/** @param {Names} names */
export function playerLabels(names) {
  const label = (/** @type {"x" | "o"} */ seat) =>
    html("span", {}, html("b", { class: `seat ${seat}` }, seat.toUpperCase()), names[seat]);
  return [label("x"), label("o")];
}

/**
 * @param {Names} names
 * @param {ChatLine[]} lines
 */
export function chatItems(names, lines) {
  return lines.map(({ seat, text }) =>
    html("li", {}, html("b", { class: `seat ${seat}` }, names[seat]), html("span", {}, text)),
  );
}
