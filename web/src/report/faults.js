// The evidence for a fault: what was sent, what came back, and both as boards.
import { Layers } from "referee/board/layers.js";
import { html } from "referee/dom.js";
import { addressOf } from "referee/report/address.js";

/** @import { Size } from "referee/board/cells.js" */

/**
 * @typedef {object} Evidence
 * @property {string} title
 * @property {string} message
 * @property {string[][]} exchange Labels and values.
 * @property {[string, string[]][]} whole The label and the lines of each value that was shortened.
 * @property {string | null} before
 * @property {string | null} after
 * @property {number[]} changed
 * @property {{label: string, game: number}} [cause] What led to a withdrawal, and where it began.
 * @property {number} [game] Where the title names one.
 * @property {number} [ply] The move that was due, from 1.
 */

/**
 * @param {Size} size
 * @param {Evidence} evidence
 */
export function drawEvidence(size, { message, exchange, whole, before, after, changed, cause }) {
  const board = (/** @type {string} */ caption, /** @type {string} */ marks, wrong = changed) => {
    const layers = new Layers(size, false);
    layers.show({ marks, wrong });
    return html("figure", {}, html("figcaption", {}, caption), layers.element);
  };
  const fields = exchange.flatMap(([label, value]) => [
    html("dt", {}, label),
    html("dd", {}, value),
  ]);
  const rest = whole.map(([label, lines]) =>
    html(
      "details",
      { class: "whole" },
      html("summary", {}, `More of ${label === "sent" ? "what was sent" : `the ${label}`}`),
      html("pre", {}, lines.join("\n")),
    ),
  );
  return html(
    "div",
    { class: "evidence" },
    html("p", {}, message),
    cause &&
      html(
        "p",
        {},
        "Before that, it ",
        html(
          "a",
          { href: addressOf({ game: String(cause.game) }) },
          `${cause.label}, first in game ${cause.game}`,
        ),
        ".",
      ),
    before &&
      html(
        "div",
        { class: "boards" },
        board("Board sent", before, []),
        after && board("Reply", after),
      ),
    fields.length > 0 && html("dl", {}, ...fields),
    ...rest,
  );
}

/**
 * Each fault is drawn when it is first opened, since a large run has hundreds.
 * @param {Size} size
 * @param {Evidence[]} faults
 * @param {(game: number) => boolean} hasGame
 */
export function faultList(size, faults, hasGame) {
  const items = faults.map((fault, index) => {
    const item = html("details", {}, html("summary", {}, ...linkedTitle(fault, hasGame)));
    item.addEventListener("toggle", () => item.append(drawEvidence(size, fault)), { once: true });
    item.open = index === 0;
    return item;
  });
  return html("div", {}, ...items);
}

/**
 * A title ends by naming its game in brackets.
 * @param {Evidence} fault
 * @param {(game: number) => boolean} hasGame
 */
function linkedTitle({ title, game, ply }, hasGame) {
  if (!game || !ply || !hasGame(game)) return [title];
  const start = title.lastIndexOf("(") + 1;
  const href = addressOf({ game: String(game), move: String(ply - 1) });
  return [title.slice(0, start), html("a", { href }, title.slice(start, -1)), ")"];
}
