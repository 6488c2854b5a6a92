// The evidence for a fault: what was sent, what came back, and both as boards.
import { Layers } from "referee/board/layers.js";
import { html } from "referee/dom.js";

/** @import { Size } from "referee/board/cells.js" */

/**
 * @typedef {object} Evidence
 * @property {string} title
 * @property {string} message
 * @property {string[][]} exchange Labels and values.
 * @property {string | null} before
 * @property {string | null} after
 * @property {number[]} changed
 */

/**
 * @param {Size} size
 * @param {Evidence} evidence
 */
export function drawEvidence(size, { message, exchange, before, after, changed }) {
  const board = (/** @type {string} */ caption, /** @type {string} */ marks, wrong = changed) => {
    const layers = new Layers(size, false);
    layers.show({ marks, wrong });
    return html("figure", {}, html("figcaption", {}, caption), layers.element);
  };
  const fields = exchange.flatMap(([label, value]) => [
    html("dt", {}, label),
    html("dd", {}, value),
  ]);
  return html(
    "div",
    { class: "evidence" },
    html("p", {}, message),
    before &&
      html(
        "div",
        { class: "boards" },
        board("Board sent", before, []),
        after && board("Reply", after),
      ),
    fields.length > 0 && html("dl", {}, ...fields),
  );
}

/**
 * Each fault is drawn when it is first opened, since a large run has hundreds.
 * @param {Size} size
 * @param {Evidence[]} faults
 */
export function faultList(size, faults) {
  const items = faults.map((fault, index) => {
    const item = html("details", {}, html("summary", {}, fault.title));
    item.addEventListener("toggle", () => item.append(drawEvidence(size, fault)), { once: true });
    item.open = index === 0;
    return item;
  });
  return html("div", {}, ...items);
}
