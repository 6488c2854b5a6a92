// What the bots of a game said, logged and spent on each move.
import { markOf } from "referee/board/cells.js";
import { html } from "referee/dom.js";
import { plot } from "referee/report/plots.js";

/** @import { Names } from "referee/people.js" */

/**
 * @typedef {object} Thought
 * @property {number} ply From 0.
 * @property {number} ms
 * @property {number} [evaluation]
 * @property {string[]} [message] Its lines.
 * @property {string[]} [log]
 */

/** @param {Thought | undefined} thought */
export function drawThought(thought) {
  const part = (/** @type {string} */ title, /** @type {string[] | undefined} */ lines) =>
    lines
      ? [html("h4", {}, title), html("pre", { class: "log", tabindex: 0 }, lines.join("\n"))]
      : [];
  return [...part("Message", thought?.message), ...part("Log", thought?.log)];
}

/**
 * @param {Thought[]} thoughts
 * @param {Names} names
 */
export function thoughtPlots(thoughts, names) {
  const ticks = thoughts.map(({ ply }) => ({ at: ply + 1, text: String(ply + 1) }));
  const draw = (/** @type {string} */ title, /** @type {"ms" | "evaluation"} */ figure) => {
    const lines = /** @type {const} */ (["x", "o"]).map((seat) => ({
      name: names[seat],
      kind: seat,
      points: thoughts
        .filter((it) => markOf(it.ply).toLowerCase() === seat && it[figure] !== undefined)
        .map((it) => ({
          x: it.ply + 1,
          y: it[figure] ?? 0,
          label: `Move ${it.ply + 1}: ${it[figure]}`,
        })),
    }));
    return lines.some((line) => line.points.length > 0) ? [plot(title, lines, ticks)] : [];
  };
  return [...draw("Milliseconds for each move", "ms"), ...draw("Its own evaluation", "evaluation")];
}
