// A board laid flat: one labelled grid for each layer.
import { fill, html, svg } from "referee/dom.js";
import { drawCell, range } from "referee/board/cells.js";
import { LOOKS } from "referee/board/looks.js";

/** @import { Scene, Size } from "referee/board/cells.js" */

export class Layers {
  element = html("div", { class: "layers" });
  #size;
  #isInteractive;
  /** The one cell that Tab stops at. The arrow keys move it. */
  #cursor = 0;

  /**
   * @param {Size} size
   * @param {boolean} isInteractive
   */
  constructor(size, isInteractive) {
    this.#size = size;
    this.#isInteractive = isInteractive;
    this.element.classList.add(size.look);
    this.element.classList.toggle("several", size.layers > 1);
    this.element.style.setProperty("--cols", String(size.cols));
    this.element.style.setProperty("--rows", String(size.rows));
    this.element.style.setProperty("--across", String(Math.ceil(Math.sqrt(size.layers))));
    if (!isInteractive) return;
    this.element.addEventListener("keydown", (event) => this.#onKey(event));
    this.element.addEventListener("pointerover", ({ target }) => this.#aim(target));
    this.element.addEventListener("pointerleave", () => this.#aim(null));
  }

  /** @param {Scene} scene */
  show(scene) {
    const hadFocus = this.element.contains(document.activeElement);
    fill(this.element, ...range(this.#size.layers).map((layer) => this.#drawLayer(scene, layer)));
    if (this.#isInteractive) this.#moveCursor(this.#cursor, hadFocus);
  }

  /**
   * @param {Scene} scene
   * @param {number} layer
   */
  #drawLayer(scene, layer) {
    const { layers, rows, cols } = this.#size;
    const look = LOOKS[this.#size.look];
    const [width, height] = [cols, rows].map((count) => look.place(count - 1) + 1);
    const lettering = Math.min(0.45, (layers > 1 ? 0.24 : 0.15) + 0.02 * Math.max(rows, cols));
    const margin = 0.5 + lettering * 1.7;
    const label = (/** @type {number} */ x, /** @type {number} */ y, /** @type {number} */ text) =>
      svg("text", { x, y, "font-size": lettering, "aria-hidden": true }, String(text));
    const cells = range(rows * cols).map((index) => {
      const cell = drawCell(this.#size, scene, layer * rows * cols + index, ...look.ground());
      const [x, y] = [index % cols, Math.floor(index / cols)].map(look.place);
      cell.setAttribute("transform", `translate(${x} ${y})`);
      cell.setAttribute("role", this.#isInteractive ? "button" : "img");
      return cell;
    });
    const grid = svg(
      "svg",
      { viewBox: [-margin, -margin, width + margin - 0.38, height + margin - 0.38].join(" ") },
      ...range(cols).map((col) => label(look.place(col), -0.5 - lettering * 0.8, col)),
      ...range(rows).map((row) => label(-0.5 - lettering * 0.8, look.place(row), row)),
      ...look.under(this.#size, scene),
      ...cells,
      ...look.over(this.#size, scene),
    );
    return html("figure", {}, layers > 1 && html("figcaption", {}, `Layer ${layer}`), grid);
  }

  /**
   * Marks the cell that a click on `target` would play, which under gravity may lie below it.
   * @param {EventTarget | null} target
   */
  #aim(target) {
    const move =
      target instanceof Element && target.closest(".playable")?.getAttribute("data-move");
    this.element.querySelector(".aimed")?.classList.remove("aimed");
    this.element.querySelector(`[data-cell="${move}"]`)?.classList.add("aimed");
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const { layers, rows, cols } = this.#size;
    const cell = event.target instanceof SVGElement ? Number(event.target.dataset.cell) : NaN;
    /** @type {Record<string, number | undefined>} */
    const steps = {
      ArrowLeft: -1,
      ArrowRight: 1,
      ArrowUp: -cols,
      ArrowDown: cols,
      PageUp: -rows * cols,
      PageDown: rows * cols,
    };
    const step = steps[event.key];
    if (step !== undefined) {
      if (cell + step >= 0 && cell + step < layers * rows * cols)
        this.#moveCursor(cell + step, true);
    } else if (event.key === "Enter" || event.key === " ") {
      event.target?.dispatchEvent(new MouseEvent("click", { bubbles: true }));
    } else {
      return;
    }
    event.preventDefault();
  }

  /**
   * @param {number} cursor
   * @param {boolean} takesFocus
   */
  #moveCursor(cursor, takesFocus) {
    this.#cursor = cursor;
    this.element.querySelector("[tabindex]")?.removeAttribute("tabindex");
    const cell = this.element.querySelector(`[data-cell="${cursor}"]`);
    cell?.setAttribute("tabindex", "0");
    if (takesFocus && cell instanceof SVGElement) cell.focus({ preventScroll: true });
  }
}
