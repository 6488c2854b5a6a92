// The players of a game and what they said, as the replay and the play page both show them.
import { html } from "referee/dom.js";

/** @typedef {{x: string, o: string}} Names */
/** @typedef {{seat: "x" | "o", text: string}} ChatLine */

export const SEATS = /** @type {const} */ (["x", "o"]);

/** @param {Names} names */
export function playerLabels(names) {
  return [html("span", {}, seatBadge("x"), names.x), html("span", {}, seatBadge("o"), names.o)];
}

/**
 * Each line stands under its seat, since a line from a peer already begins with a name.
 * @param {ChatLine[]} lines
 */
export function chatItems(lines) {
  return lines.map(({ seat, text }) => html("li", {}, seatBadge(seat), text));
}

/** @param {"x" | "o"} seat */
export function seatBadge(seat) {
  return html("b", { class: `seat ${seat}` }, `${seat.toUpperCase()} `);
}
