// The one board component: flat or 3D, for replays and for play.
import { button, fill, html } from "referee/dom.js";
import { Cube } from "referee/board/cube.js";
import { Layers } from "referee/board/layers.js";
import { Picker } from "referee/board/picker.js";

/** @import { Scene, Size } from "referee/board/cells.js" */

export class Board {
  element = html("div", { class: "board" });
  #stage = html("div", { class: "stage" });
  /** @type {Cube | Layers} */
  #view;
  /** @type {Scene | undefined} */
  #scene;
  /** @type {Picker | undefined} */
  #picker;
  #hint = html("span", { class: "hint" }, "Spin by drag or arrow keys");
  #reset = button({ hidden: true }, "Reset view", () => {
    if (this.#view instanceof Cube) this.#view.reset();
  });

  /**
   * @param {Size} size
   * @param {(cell: number) => void} [onPick] Called with one of a scene's legal moves.
   * @param {(cell: number) => void} [onRefusal] Called when any other cell is chosen.
   */
  constructor(size, onPick, onRefusal) {
    const layers = new Layers(size, onPick !== undefined);
    const cube = size.layers > 1 ? new Cube(size, () => this.#drawControls()) : undefined;
    this.#view = cube ?? layers;
    fill(this.#stage, this.#view.element);
    this.#picker = onPick && new Picker(size, this.#stage, onPick, onRefusal);
    fill(this.element, cube && this.#viewSwitch(cube, layers), this.#stage, this.#picker?.element);
  }

  /** @param {Scene} scene */
  show(scene) {
    this.#scene = scene;
    this.#picker?.follow(scene);
    this.#view.show(scene);
    this.#drawControls();
  }

  #drawControls() {
    const cube = this.#view instanceof Cube ? this.#view : undefined;
    this.#hint.hidden = !cube || cube.isTurned;
    this.#reset.hidden = !cube?.isTurned;
    this.#picker?.draw();
  }

  /**
   * @param {Cube} cube
   * @param {Layers} layers
   */
  #viewSwitch(cube, layers) {
    const choices = Object.entries({ "3D": cube, Layers: layers }).map(([label, view]) => {
      const choice = button({ "aria-pressed": String(view === cube) }, label, () => {
        for (const other of choices) other.ariaPressed = String(other === choice);
        this.#view = view;
        fill(this.#stage, view.element);
        if (this.#scene) this.show(this.#scene);
      });
      return choice;
    });
    const group = html("div", { class: "switch", role: "group", "aria-label": "View" }, ...choices);
    return html("div", { class: "views" }, group, this.#hint, this.#reset);
  }
}
