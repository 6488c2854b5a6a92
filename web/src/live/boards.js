// The games in play, each on a board as large as the room allows.
import { Board } from "referee/board/board.js";
import { markOf, sceneAfter } from "referee/board/cells.js";
import { fill, html, setText } from "referee/dom.js";
import { SEATS, seatBadge } from "referee/people.js";

/** @import { Overlay, Size } from "referee/board/cells.js" */

/** @typedef {{left: string | null, last_move: string | null}} Times */

/**
 * @typedef {object} ShownGame
 * @property {number} number
 * @property {{x: string, o: string}} names
 * @property {number[]} moves
 * @property {{x: Times, o: Times}} times
 * @property {Overlay} overlay
 * @property {number[]} line
 * @property {string | null} outcome
 */

/** The height of the words around a board, in lines of text. */
const CAPTION_LINES = 4;
/** In pixels. Any smaller, a card with long names has no room for its board. */
const MIN_CARD = { width: 130, height: 200 };

export class Boards {
  #element;
  /** @type {GameCard[]} */
  #cards = [];
  #size = "";

  /** @param {HTMLElement} element */
  constructor(element) {
    this.#element = element;
    new ResizeObserver(() => this.#arrange()).observe(element);
  }

  /**
   * @param {Size} size
   * @param {ShownGame[]} games
   * @param {boolean} isOver
   */
  show(size, games, isOver) {
    const isNew = this.#size !== JSON.stringify(size) || this.#cards.length !== games.length;
    if (isNew) {
      this.#size = JSON.stringify(size);
      this.#cards = games.map(() => new GameCard(size));
      const waiting = html("p", { class: "waiting" }, "No game is in play.");
      fill(this.#element, games.length === 0 && waiting, ...this.#cards.map((it) => it.element));
    }
    games.forEach((game, index) => this.#cards[index].show(game, isOver));
    if (isNew) this.#arrange();
  }

  /** How many games fit. A page that scrolls has room for all. */
  room() {
    const { clientWidth, clientHeight } = this.#element;
    if (!getComputedStyle(this.#element).getPropertyValue("--is-one-screen")) return Infinity;
    const rows = Math.max(1, Math.floor(clientHeight / MIN_CARD.height));
    return rows * Math.floor(clientWidth / MIN_CARD.width);
  }

  /** Chooses the number of columns that gives the largest boards. */
  #arrange() {
    const { clientWidth, clientHeight } = this.#element;
    const em = parseFloat(getComputedStyle(this.#element).fontSize);
    const rows = (/** @type {number} */ columns) => Math.ceil(this.#cards.length / columns);
    const { width = 1, height = 1 } = this.#element.querySelector("svg")?.viewBox.baseVal ?? {};
    const scale = (/** @type {number} */ columns) =>
      Math.min(
        (clientWidth / columns - em) / width,
        (clientHeight / rows(columns) - CAPTION_LINES * em) / height,
      );
    let best = 1;
    const most = Math.min(this.#cards.length, clientWidth / MIN_CARD.width);
    for (let columns = 2; columns <= most; columns++) {
      if (scale(columns) > scale(best)) best = columns;
    }
    this.#element.style.setProperty("--shape", String(width / height));
    this.#element.style.setProperty("--columns", String(best));
  }
}

class GameCard {
  #players = html("div", { class: "sides" });
  #clocks = html("p", { class: "clocks" });
  #caption = html("p", { class: "caption" });
  #size;
  #board;
  #drawn = "";
  element;

  /** @param {Size} size */
  constructor(size) {
    this.#size = size;
    this.#board = new Board(size);
    this.element = html(
      "article",
      {},
      this.#players,
      this.#board.element,
      this.#clocks,
      this.#caption,
    );
  }

  /**
   * @param {ShownGame} game
   * @param {boolean} isOver
   */
  show(game, isOver) {
    const { number, names, moves, times, overlay, line, outcome } = game;
    const json = JSON.stringify([game, isOver]);
    if (json === this.#drawn) return;
    this.#drawn = json;
    const isInPlay = !outcome && !isOver;
    const player = (/** @type {"x" | "o"} */ seat) => {
      const isDue = isInPlay && markOf(moves.length) === seat.toUpperCase();
      const attributes = { class: isDue ? "due" : undefined, title: names[seat] };
      return html("p", attributes, seatBadge(seat), names[seat]);
    };
    const clock = (/** @type {"x" | "o"} */ seat) =>
      html(
        "span",
        {},
        seatBadge(seat),
        times[seat].left && html("span", { class: "left", title: "Time left" }, times[seat].left),
        times[seat].last_move &&
          html("span", { class: "took", title: "Last move" }, times[seat].last_move),
      );
    fill(
      this.#clocks,
      ...SEATS.filter((seat) => times[seat].left ?? times[seat].last_move).map(clock),
    );
    fill(this.#players, ...SEATS.map(player));
    this.#board.show({ ...sceneAfter(this.#size, moves), overlay, line });
    const progress = isOver ? "not finished" : `move ${moves.length + 1}`;
    setText(
      this.#caption,
      outcome ? `${outcome} · game ${number}` : `Game ${number} · ${progress}`,
    );
    this.#caption.classList.toggle("outcome", outcome !== null);
  }
}
