// The games in play, each on a board as large as the room allows.
import { Board } from "referee/board/board.js";
import { markOf, sceneAfter } from "referee/board/cells.js";
import { fill, html, setText } from "referee/dom.js";

/** @import { Overlay, Size } from "referee/board/cells.js" */

/**
 * @typedef {object} ShownGame
 * @property {number} number
 * @property {{x: string, o: string}} names
 * @property {number[]} moves
 * @property {{x: string, o: string}} times
 * @property {Overlay} overlay
 * @property {number[]} line
 * @property {string | null} outcome
 */

/** The height of the words around a board, in lines of text. */
const CAPTION_LINES = 4;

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
    if (this.#size !== JSON.stringify(size) || this.#cards.length !== games.length) {
      this.#size = JSON.stringify(size);
      this.#cards = games.map(() => new GameCard(size));
      const waiting = html("p", { class: "waiting" }, "No game is in play.");
      fill(this.#element, games.length === 0 && waiting, ...this.#cards.map((it) => it.element));
      this.#element.style.setProperty("--shape", size.layers > 1 ? "0.6" : "1");
      this.#arrange();
    }
    games.forEach((game, index) => this.#cards[index].show(game, isOver));
  }

  /** Chooses the number of columns that gives the largest boards. */
  #arrange() {
    const { clientWidth, clientHeight } = this.#element;
    const caption = CAPTION_LINES * parseFloat(getComputedStyle(this.#element).fontSize);
    const rows = (/** @type {number} */ columns) => Math.ceil(this.#cards.length / columns);
    const side = (/** @type {number} */ columns) =>
      Math.min(clientWidth / columns, clientHeight / rows(columns) - caption);
    let best = 1;
    for (let columns = 2; columns <= this.#cards.length; columns++) {
      if (side(columns) > side(best)) best = columns;
    }
    this.#element.style.setProperty("--columns", String(best));
  }
}

class GameCard {
  #players = html("div", { class: "sides" });
  #caption = html("p", { class: "caption" });
  #size;
  #board;
  #drawn = "";
  element;

  /** @param {Size} size */
  constructor(size) {
    this.#size = size;
    this.#board = new Board(size);
    this.element = html("article", {}, this.#players, this.#board.element, this.#caption);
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
      const mark = seat.toUpperCase();
      const isDue = isInPlay && markOf(moves.length) === mark;
      const attributes = {
        class: isDue ? "due" : undefined,
        title: names[seat],
        "data-time": times[seat],
      };
      return html("p", attributes, html("b", { class: `seat ${seat}` }, mark), " ", names[seat]);
    };
    fill(this.#players, player("x"), player("o"));
    this.#board.show({ ...sceneAfter(this.#size, moves), overlay, line });
    const progress = isOver ? "not finished" : `move ${moves.length + 1}`;
    setText(
      this.#caption,
      outcome ? `${outcome} · game ${number}` : `Game ${number} · ${progress}`,
    );
    this.#caption.classList.toggle("outcome", outcome !== null);
  }
}
