// One game, step by step.
import { Board } from "referee/board/board.js";
import { moveName, markOf, sceneAfter } from "referee/board/cells.js";
import { button, fill, html, svg } from "referee/dom.js";
import { chatItems, playerLabels } from "referee/people.js";
import { drawEvidence } from "referee/report/faults.js";
import { drawThought, thoughtPlots } from "referee/report/thoughts.js";

/** @import { Overlay, Size } from "referee/board/cells.js" */
/** @import { ChatLine, Names } from "referee/people.js" */
/** @import { Evidence } from "referee/report/faults.js" */

/** @typedef {"x" | "o"} Seat */

/**
 * What a replay points out at one of its steps.
 * @typedef {object} Remark
 * @property {number} ply How many moves are on the board.
 * @property {string} message
 * @property {boolean} is_mistake Whether the last of those moves is to blame.
 * @property {number[]} better
 * @property {number[]} [former] What the bot played in its baseline.
 */

/**
 * @typedef {object} Game
 * @property {number} number
 * @property {string} [title]
 * @property {Names} names
 * @property {string} outcome
 * @property {string} kind What the list of games can be narrowed to, such as "Tie".
 * @property {Seat} [winner]
 * @property {Seat[]} [forfeited]
 * @property {Seat[]} [retried]
 * @property {number} [repeats] How many other games were equal to it.
 * @property {number[]} [equal] The numbers of those that can be asked for.
 * @property {number} [left_out] Games with the same players and ending that have no replay.
 * @property {number[]} moves
 * @property {string[]} notes A word on each move: its time, or that it was forced.
 * @property {import("referee/report/thoughts.js").Thought[]} [thoughts]
 * @property {number[]} [line]
 * @property {Overlay[]} [overlays] For the empty board, and after each move.
 * @property {Remark} [remark]
 * @property {Evidence[]} [faults]
 * @property {ChatLine[]} [chat]
 */

/**
 * @param {Game} game
 * @param {number} number Its own, or that of an equal game.
 */
export function titleOf(game, number) {
  return (number === game.number && game.title) || `Game ${number}`;
}

export class Replay {
  element = html("div", { class: "replay", tabindex: -1 });
  #size;
  #board;
  #onStep;
  #heading = html("div");
  #caption = html("p", { class: "caption", "aria-live": "polite" });
  #moves = html("div", { class: "moves" });
  #thought = html("div", { class: "thought" });
  #details = html("div");
  #slider = html("input", { type: "range", min: 0, "aria-label": "Move" });
  /** @type {Game | undefined} */
  #game;
  #ply = 0;

  /**
   * @param {Size} size
   * @param {() => void} onStep Called when the reader goes to another move.
   */
  constructor(size, onStep) {
    this.#onStep = onStep;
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
    const parts = [this.#board.element, controls, this.#caption, this.#moves, this.#thought];
    fill(this.element, this.#heading, ...parts, this.#details);
  }

  /** The number of moves on the board, unless that is all of them. */
  get earlierPly() {
    return this.#ply === this.#game?.moves.length ? undefined : this.#ply;
  }

  /**
   * @param {Game} game
   * @param {number} number Its own, or that of an equal game.
   * @param {number} ply
   */
  show(game, number, ply) {
    this.#game = game;
    const { names, outcome, moves, remark, repeats, faults = [], chat = [] } = game;
    const equals = `One of ${(repeats ?? 0) + 1} equal games, with the times of game ${game.number}.`;
    fill(
      this.#heading,
      html("h3", {}, `${titleOf(game, number)}: ${outcome}`),
      html("p", { class: "players" }, ...playerLabels(names)),
      repeats !== undefined && html("p", { class: "hint" }, equals),
    );
    const steps = moves.map((cell, index) => {
      const isMistake = remark?.is_mistake && remark.ply === index + 1;
      const label = `${markOf(index)} ${moveName(this.#size, cell)}${isMistake ? " ??" : ""}`;
      // The slider and the arrow keys reach every move, so Tab need not stop at each.
      return button({ class: isMistake && "bad", tabindex: -1 }, label, () =>
        this.#goTo(index + 1),
      );
    });
    fill(this.#moves, ...steps);
    fill(
      this.#details,
      remark &&
        button({ class: remark.is_mistake ? "remark mistake" : "remark" }, remark.message, () =>
          this.#goTo(remark.ply),
        ),
      ...faults.flatMap((fault) => [html("h3", {}, fault.title), drawEvidence(this.#size, fault)]),
      ...thoughtPlots(game.thoughts ?? [], names),
      chat.length > 0 && html("h3", {}, "Chat"),
      chat.length > 0 && html("ul", { class: "chat" }, ...chatItems(chat)),
    );
    this.#slider.max = String(moves.length);
    this.#draw(ply);
  }

  /** @param {number} plies Negative to go back. */
  step(plies) {
    this.#goTo(this.#ply + plies);
  }

  /** @param {number} wanted */
  #goTo(wanted) {
    this.#draw(wanted);
    this.#onStep();
  }

  /** @param {number} wanted */
  #draw(wanted) {
    if (!this.#game) return;
    const { moves, notes, line, overlays } = this.#game;
    const ply = (this.#ply = Math.max(0, Math.min(moves.length, wanted)));
    const remark = this.#game.remark?.ply === ply ? this.#game.remark : undefined;
    this.#board.show({
      ...sceneAfter(this.#size, moves.slice(0, ply)),
      line: ply === moves.length ? line : [],
      overlay: overlays?.[ply],
      wrong: remark?.is_mistake ? [moves[ply - 1]] : [],
      better: remark?.better.filter((cell) => cell !== moves[ply - 1]),
      former: remark?.former,
    });
    this.#slider.value = String(ply);
    [...this.#moves.children].forEach((step, index) => (step.ariaCurrent = `${index + 1 === ply}`));
    const step = this.#moves.children[ply - 1];
    if (step instanceof HTMLElement) this.#moves.scrollTop = step.offsetTop - 2 * step.offsetHeight;
    fill(this.#thought, ...drawThought(this.#game.thoughts?.find((it) => it.ply === ply - 1)));
    const ticks = remark?.better.some((cell) => cell !== moves[ply - 1]);
    fill(
      this.#caption,
      ply === 0 ? "The empty board." : this.#describe(moves, ply, notes[ply - 1]),
      ticks && ` The ticks mark ${remark?.is_mistake ? "better" : "the best"} moves.`,
      remark?.former && " Its old move is framed in green.",
    );
  }

  /**
   * @param {number[]} moves
   * @param {number} ply From 1.
   * @param {string} [note]
   */
  #describe(moves, ply, note) {
    const move = `${markOf(ply - 1)} plays ${moveName(this.#size, moves[ply - 1])}`;
    return `Move ${ply} of ${moves.length}: ${move}${note ? ` (${note})` : ""}.`;
  }
}
