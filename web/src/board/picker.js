// Turns clicks, taps and keys on a board into moves. Only a cell that was chosen is played.
import { button, html, setText } from "referee/dom.js";
import { moveName } from "referee/board/cells.js";

/** @import { Scene, Size } from "referee/board/cells.js" */

/** A finger may miss a cell of fewer pixels, so a tap on it only selects it. */
const MIN_TAPPED_WIDTH = 44;
/** A tap between cells selects the nearest, up to this many pixels away. */
const MAX_TAP_DISTANCE = 22;
/** A second press on a cell within this is part of the first, and not the next move. */
const DOUBLE_PRESS_MS = 500;

export class Picker {
  #confirm = button({ class: "primary" }, "", () => this.#playSelected());
  #hint = html("span", { class: "hint" }, "Tap a cell, then confirm it");
  element = html("div", { class: "confirm" }, this.#hint, this.#confirm);
  #size;
  #stage;
  #onPick;
  #onRefusal;
  /** @type {number | undefined} */
  #selected;
  /** @type {string | undefined} */
  #marks;
  /** @type {PointerEvent | undefined} */
  #press;
  #lastPlayed = { cell: NaN, time: 0 };

  /**
   * @param {Size} size
   * @param {HTMLElement} stage Holds the cells.
   * @param {(cell: number) => void} onPick
   * @param {(cell: number) => void} [onRefusal]
   */
  constructor(size, stage, onPick, onRefusal) {
    this.#size = size;
    this.#stage = stage;
    this.#onPick = onPick;
    this.#onRefusal = onRefusal;
    stage.addEventListener("pointerdown", (event) => (this.#press = event));
    stage.addEventListener("click", (event) => this.#onClick(event));
    stage.addEventListener("keydown", ignoreHeldKey, { capture: true });
    new ResizeObserver(() => this.draw()).observe(stage);
  }

  /**
   * A selection lasts as long as the position.
   * @param {Scene} scene
   */
  follow({ marks, legal }) {
    if (marks !== this.#marks || !legal?.length) this.#selected = undefined;
    this.#marks = marks;
  }

  /** Call it whenever the cells have been drawn anew. */
  draw() {
    const selected = this.#selected;
    this.#stage.querySelector(".selected")?.classList.remove("selected");
    this.#stage.querySelector(`[data-cell="${selected}"]`)?.classList.add("selected");
    this.#confirm.hidden = selected === undefined;
    this.#hint.hidden = selected !== undefined || !this.#stage.querySelector(".playable");
    this.element.hidden = !this.#hasSmallCells();
    if (selected !== undefined) setText(this.#confirm, `Play ${moveName(this.#size, selected)}`);
  }

  /** @param {MouseEvent} click */
  #onClick(click) {
    const isKey = click.detail === 0;
    const tap = isKey || this.#press?.pointerType === "mouse" ? undefined : this.#press;
    const mustConfirm = tap !== undefined && this.#hasSmallCells();
    // A browser moves a tap to the nearest thing that can be clicked, so its target is no guide.
    const target = tap ? document.elementFromPoint(tap.clientX, tap.clientY) : click.target;
    let element = target instanceof Element ? target.closest(".cell") : null;
    if (mustConfirm) element ??= this.#nearest(tap);
    if (!element) return this.#select(undefined);

    const cell = numberIn(element, "data-cell");
    const { cell: lastCell, time } = this.#lastPlayed;
    if (!isKey && cell === lastCell && click.timeStamp - time < DOUBLE_PRESS_MS) return;
    if (!element.hasAttribute("data-move")) {
      this.#onRefusal?.(cell);
      return this.#select(undefined);
    }
    const move = numberIn(element, "data-move");
    if (mustConfirm && move !== this.#selected) return this.#select(move);
    this.#lastPlayed = { cell, time: click.timeStamp };
    this.#selected = move;
    this.#playSelected();
  }

  /** @param {number | undefined} move */
  #select(move) {
    this.#selected = move;
    this.draw();
  }

  #playSelected() {
    const move = this.#selected;
    this.#select(undefined);
    if (move !== undefined) this.#onPick(move);
  }

  #hasSmallCells() {
    const width = this.#stage.querySelector(".cell")?.getBoundingClientRect().width ?? 0;
    // In 3D a cell's width depends on what is in it, and cells lie close together at any size.
    return width < MIN_TAPPED_WIDTH || this.#stage.querySelector(".cube") !== null;
  }

  /** @param {PointerEvent} tap */
  #nearest({ clientX, clientY }) {
    let [nearest, least] = [/** @type {Element | null} */ (null), MAX_TAP_DISTANCE];
    for (const cell of this.#stage.querySelectorAll(".cell")) {
      const { x, y, width, height } = cell.getBoundingClientRect();
      const distance = Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY);
      if (distance < least) [nearest, least] = [cell, distance];
    }
    return nearest;
  }
}

/**
 * @param {Element} element
 * @param {string} attribute
 */
function numberIn(element, attribute) {
  return Number(element.getAttribute(attribute));
}

/**
 * A key that is held down would play on as soon as the opponent has answered.
 * @param {KeyboardEvent} event
 */
export function ignoreHeldKey(event) {
  if (!event.repeat || !["Enter", " "].includes(event.key)) return;
  event.preventDefault();
  event.stopPropagation();
}
