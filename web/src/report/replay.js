// One game, step by step.
import { Board } from "referee/board/board.js";
import { moveName, markOf, sceneAfter } from "referee/board/cells.js";
import { button, fill, html, svg } from "referee/dom.js";
import { chatItems, playerLabels } from "referee/people.js";
import { drawEvidence } from "referee/report/faults.js";

/** @import { Overlay, Size } from "referee/board/cells.js" */
/** @import { ChatLine, Names } from "referee/people.js" */
/** @import { Evidence } from "referee/report/faults.js" */

/**
 * @typedef {object} Game
 * @property {string} title
 * @property {Names} names
 * @property {string} outcome
 * @property {string} kind What the list of games can be narrowed to, such as "Tie".
 * @property {number[]} moves
 * @property {string[]} notes A word on each move: its time, or that it was forced.
 * @property {number[]} line
 * @property {Overlay[]} [overlays] For the empty board, and after each move.
 * @property {{ply: number, message: string, better: number[]} | null} mistake Its ply is from 1.
 * @property {Evidence[]} faults
 * @property {ChatLine[]} chat
 */

export class Replay {
  element = html("div", { class: "replay", tabindex: -1 });
  #size;
  #board;
  #heading = html("div");
  #caption = html("p", { class: "caption", "aria-live": "polite" });
  #moves = html("div", { class: "moves" });
  #details = html("div");
  #slider = html("input", { type: "range", min: 0, "aria-label": "Move" });
  /** @type {Game | undefined} */
  #game;
  #ply = 0;

  /** @param {Size} size */
  constructor(size) {
    this.#size = size;
    this.#board = new Board(size);
    this.#slider.addEventListener("input", () => this.#goTo(this.#slider.valueAsNumber));
    const control = (
      /** @type {string} */ label,
      /** @type {string} */ d,
      /** @type {number} */ by,
    ) => {
      const icon = svg("svg", { viewBox: "0 0 16 16", "aria-hidden": true }, svg("path", { d }));
      return button({ "aria-label": label, title: label }, icon, () => this.step(by));
    };
    const controls = html(
      "div",
      { class: "controls" },
      control("Start", "M12 3L7 8l5 5M4 3v10", -Infinity),
      control("Previous move", "M10 3L5 8l5 5", -1),
      this.#slider,
      control("Next move", "M6 3l5 5-5 5", 1),
      control("End", "M4 3l5 5-5 5M12 3v10", Infinity),
    );
    const parts = [this.#board.element, controls, this.#caption, this.#moves, this.#details];
    fill(this.element, this.#heading, ...parts);
  }

  /** @param {Game} game */
  show(game) {
    this.#game = game;
    const { title, names, outcome, moves, mistake, faults, chat } = game;
    const players = html("p", { class: "players" }, ...playerLabels(names));
    fill(this.#heading, html("h3", {}, `${title}: ${outcome}`), players);
    const steps = moves.map((cell, index) => {
      const isMistake = mistake?.ply === index + 1;
      const label = `${markOf(index)} ${moveName(this.#size, cell)}${isMistake ? " ??" : ""}`;
      // The slider and the arrow keys reach every move, so Tab need not stop at each.
      return button({ class: isMistake && "bad", tabindex: -1 }, label, () =>
        this.#goTo(index + 1),
      );
    });
    fill(this.#moves, ...steps);
    fill(
      this.#details,
      mistake && button({ class: "mistake" }, mistake.message, () => this.#goTo(mistake.ply)),
      ...faults.flatMap((fault) => [html("h3", {}, fault.title), drawEvidence(this.#size, fault)]),
      chat.length > 0 && html("h3", {}, "Chat"),
      chat.length > 0 && html("ul", { class: "chat" }, ...chatItems(chat)),
    );
    this.#slider.max = String(moves.length);
    this.#goTo(moves.length);
  }

  /** @param {number} plies Negative to go back. */
  step(plies) {
    this.#goTo(this.#ply + plies);
  }

  /** @param {number} wanted */
  #goTo(wanted) {
    if (!this.#game) return;
    const { moves, notes, line, overlays, mistake } = this.#game;
    const ply = (this.#ply = Math.max(0, Math.min(moves.length, wanted)));
    const better = mistake?.ply === ply ? mistake.better : undefined;
    this.#board.show({
      ...sceneAfter(this.#size, moves.slice(0, ply)),
      line: ply === moves.length ? line : [],
      overlay: overlays?.[ply],
      wrong: better && [moves[ply - 1]],
      better,
    });
    this.#slider.value = String(ply);
    [...this.#moves.children].forEach((step, index) => (step.ariaCurrent = `${index + 1 === ply}`));
    const step = this.#moves.children[ply - 1];
    if (step instanceof HTMLElement) this.#moves.scrollTop = step.offsetTop - 2 * step.offsetHeight;
    if (ply === 0) return fill(this.#caption, "The empty board.");
    const move = `${markOf(ply - 1)} plays ${moveName(this.#size, moves[ply - 1])}`;
    const note = notes[ply - 1] ? ` (${notes[ply - 1]})` : "";
    const advice = better ? " The ticks mark better moves." : "";
    fill(this.#caption, `Move ${ply} of ${moves.length}: ${move}${note}.${advice}`);
  }
}
