// A board laid flat: one labelled grid for each layer.
import { fill, html, svg } from "referee/dom.js";
import { drawCell, range } from "referee/board/cells.js";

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
    this.element.classList.toggle("several", size.layers > 1);
    this.element.style.setProperty("--cols", String(size.cols));
    if (isInteractive) this.element.addEventListener("keydown", (event) => this.#onKey(event));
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
    const lettering = Math.min(0.45, (layers > 1 ? 0.24 : 0.15) + 0.02 * Math.max(rows, cols));
    const margin = 0.5 + lettering * 1.7;
    const label = (/** @type {number} */ x, /** @type {number} */ y, /** @type {number} */ text) =>
      svg("text", { x, y, "font-size": lettering, "aria-hidden": true }, String(text));
    const cells = range(rows * cols).map((index) => {
      const tile = svg("rect", { x: -0.46, y: -0.46, width: 0.92, height: 0.92, rx: 0.1 });
      tile.classList.add("ground");
      const cell = drawCell(this.#size, scene, layer * rows * cols + index, tile);
      cell.setAttribute("transform", `translate(${index % cols} ${Math.floor(index / cols)})`);
      cell.setAttribute("role", this.#isInteractive ? "button" : "img");
      return cell;
    });
    const grid = svg(
      "svg",
      { viewBox: [-margin, -margin, cols + margin - 0.45, rows + margin - 0.45].join(" ") },
      ...range(cols).map((col) => label(col, -0.5 - lettering * 0.8, col)),
      ...range(rows).map((row) => label(-0.5 - lettering * 0.8, row, row)),
      ...cells,
    );
    return html("figure", {}, layers > 1 && html("figcaption", {}, `Layer ${layer}`), grid);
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
