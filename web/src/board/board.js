// The one board component: flat or 3D, for replays and for play.
import { button, fill, html } from "referee/dom.js";
import { Cube } from "referee/board/cube.js";
import { Layers } from "referee/board/layers.js";

/** @import { Scene, Size } from "referee/board/cells.js" */

export class Board {
  element = html("div", { class: "board" });
  #stage = html("div", { class: "stage" });
  /** @type {Cube | Layers} */
  #view;
  /** @type {Scene | undefined} */
  #scene;

  /**
   * @param {Size} size
   * @param {(cell: number) => void} [onPick] Called with one of a scene's legal moves.
   */
  constructor(size, onPick) {
    const layers = new Layers(size, onPick !== undefined);
    const cube = size.layers > 1 ? new Cube(size) : undefined;
    this.#view = cube ?? layers;
    fill(this.#stage, this.#view.element);
    fill(this.element, cube && this.#viewSwitch(cube, layers), this.#stage);
    this.#stage.addEventListener("click", ({ target }) => {
      const cell = target instanceof Element ? target.closest(".playable") : null;
      if (cell instanceof SVGElement) onPick?.(Number(cell.dataset.move));
    });
  }

  /** @param {Scene} scene */
  show(scene) {
    this.#scene = scene;
    this.#view.show(scene);
  }

  /**
   * @param {Cube} cube
   * @param {Layers} layers
   */
  #viewSwitch(cube, layers) {
    const hint = html("span", { class: "hint" }, "Spin by drag or arrow keys");
    const choices = Object.entries({ "3D": cube, Layers: layers }).map(([label, view]) => {
      const choice = button({ "aria-pressed": String(view === cube) }, label, () => {
        for (const other of choices) other.ariaPressed = String(other === choice);
        hint.hidden = view !== cube;
        this.#view = view;
        fill(this.#stage, view.element);
        if (this.#scene) view.show(this.#scene);
      });
      return choice;
    });
    const group = html("div", { class: "switch", role: "group", "aria-label": "View" }, ...choices);
    return html("div", { class: "views" }, group, hint);
  }
}
