// A 3D board in perspective, which spins by drag and by the arrow keys. As it tilts its layers
// move apart, so that none ever hides another and a click can mean only one cell.
import { fill, svg } from "referee/dom.js";
import { drawCell, pointOf, range } from "referee/board/cells.js";

/** @import { Scene, Size } from "referee/board/cells.js" */

const FIRST_VIEW = { yaw: -0.26, pitch: 0.44 };
/** Any flatter, and a ball would hide the cell behind it. */
const MIN_PITCH = 0.36;
const MAX_PITCH = 0.8;
/** In radii of a layer. */
const EYE_DISTANCE = 14;
const RADIANS_PER_KEY = Math.PI / 24;
const RADIANS_PER_PIXEL = 0.01;
/** A press that moves less than this many pixels is a click. */
const MIN_DRAG = 5;

export class Cube {
  element = svg("svg", {
    class: "cube",
    tabindex: 0,
    role: "application",
    "aria-label": "3D board. The arrow keys spin it. The Layers view lists its cells.",
  });
  #size;
  /** Of a layer, from its centre to a corner. */
  #radius;
  #onTurn;
  #wasDragged = false;
  #view = FIRST_VIEW;
  /** @type {Scene | undefined} */
  #scene;

  /**
   * @param {Size} size
   * @param {() => void} onTurn
   */
  constructor(size, onTurn) {
    this.#size = size;
    this.#radius = Math.hypot(size.rows, size.cols) / 2;
    this.#onTurn = onTurn;
    // The first view sets the shape, so that turning the board does not move the page.
    const [, , width, height] = this.#viewBox();
    this.element.style.setProperty("aspect-ratio", String(width / height));
    this.element.addEventListener("keydown", (event) => this.#onKey(event));
    this.element.addEventListener("pointerdown", (event) => this.#onPress(event));
    this.element.addEventListener("click", (event) => {
      if (this.#wasDragged) event.stopPropagation();
    });
  }

  get isTurned() {
    return this.#view !== FIRST_VIEW;
  }

  reset() {
    this.element.focus({ preventScroll: true });
    this.#setView(FIRST_VIEW);
  }

  /** @param {Scene} scene */
  show(scene) {
    this.#scene = scene;
    const line = (scene.line ?? []).map((cell) => pointOf(this.#size, cell));
    this.element.setAttribute("viewBox", this.#viewBox().join(" "));
    fill(
      this.element,
      ...range(this.#size.layers).map((layer) => this.#drawLayer(scene, layer)),
      line.length > 0 && svg("path", { class: "strike", d: this.#path(line) }),
    );
  }

  /** On the screen, the height of a layer that is turned corner on. */
  #layerGap() {
    return 2 * this.#radius * Math.sin(this.#view.pitch);
  }

  #viewBox() {
    const width = 2.16 * Math.max(this.#radius, this.#size.cols / 2 + 0.8);
    const height = (this.#size.layers + 0.1) * this.#layerGap();
    return [-width / 2, -height / 2, width, height];
  }

  /**
   * @param {Scene} scene
   * @param {number} layer
   */
  #drawLayer(scene, layer) {
    const { rows, cols } = this.#size;
    const [bottom, right] = [rows - 0.5, cols - 0.5];
    const path = (/** @type {number[][]} */ ...corners) =>
      this.#path(corners.map((corner) => [layer, ...corner]));
    const outline = `${path([-0.5, -0.5], [-0.5, right], [bottom, right], [bottom, -0.5])}Z`;
    const rules = [
      ...range(rows - 1).map((row) => path([row + 0.5, -0.5], [row + 0.5, right])),
      ...range(cols - 1).map((col) => path([-0.5, col + 0.5], [bottom, col + 0.5])),
    ];
    const cells = range(rows * cols)
      .map((index) => layer * rows * cols + index)
      .map((cell) => ({ cell, ...this.#project(pointOf(this.#size, cell)) }))
      .sort((a, b) => a.scale - b.scale)
      .map(({ cell, x, y, scale }) => this.#drawBall(scene, cell, x, y, scale));
    const hasLast = scene.last !== undefined && pointOf(this.#size, scene.last)[0] === layer;
    const { x, y } = this.#project([layer, (rows - 1) / 2, -1]);
    return svg(
      "g",
      {},
      svg("path", { class: hasLast ? "plane latest" : "plane", d: outline }),
      svg("path", { class: "rules", d: rules.join("") }),
      svg("text", { x, y, "font-size": 0.075 * Math.max(rows, cols, 3) }, String(layer)),
      ...cells,
    );
  }

  /**
   * @param {Scene} scene
   * @param {number} cell
   * @param {number} x
   * @param {number} y
   * @param {number} scale
   */
  #drawBall(scene, cell, x, y, scale) {
    const isFree = scene.marks[cell] === " " && !scene.better?.includes(cell);
    const ground = [svg("circle", { class: "ground", r: isFree ? 0.4 : 0.46 })];
    if (isFree) ground.push(svg("circle", { class: "spot", r: 0.08 }));
    if (cell === scene.last) ground.unshift(svg("circle", { class: "halo", r: 0.7 }));
    const ball = drawCell(this.#size, scene, cell, ...ground);
    // Rows open up as the board tilts, which leaves room for larger balls.
    const width = 0.25 + 0.8 * Math.sin(this.#view.pitch);
    ball.setAttribute("transform", `translate(${x} ${y}) scale(${width * scale})`);
    return ball;
  }

  /** @param {number[]} point Layer, row and column. */
  #project([layer, row, col]) {
    const { layers, rows, cols } = this.#size;
    const { yaw, pitch } = this.#view;
    const [across, along] = [col - (cols - 1) / 2, row - (rows - 1) / 2];
    const x = across * Math.cos(yaw) + along * Math.sin(yaw);
    const forward = along * Math.cos(yaw) - across * Math.sin(yaw);
    const scale = 1 / (1 - (forward * Math.cos(pitch)) / (EYE_DISTANCE * this.#radius));
    const middle = (layer - (layers - 1) / 2) * this.#layerGap();
    return { x: x * scale, y: middle + forward * Math.sin(pitch) * scale, scale };
  }

  /** @param {number[][]} points */
  #path(points) {
    const corners = points.map((point) => this.#project(point)).map(({ x, y }) => `${x} ${y}`);
    return `M${corners.join("L")}`;
  }

  /**
   * @param {number} yaw
   * @param {number} pitch
   */
  #turnTo(yaw, pitch) {
    this.#setView({ yaw, pitch: Math.max(MIN_PITCH, Math.min(MAX_PITCH, pitch)) });
  }

  /** @param {typeof FIRST_VIEW} view */
  #setView(view) {
    this.#view = view;
    if (this.#scene) this.show(this.#scene);
    this.#onTurn();
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    /** @type {Record<string, number[] | undefined>} */
    const turns = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
    const turn = turns[event.key];
    if (!turn) return;
    event.preventDefault();
    const { yaw, pitch } = this.#view;
    this.#turnTo(yaw + turn[0] * RADIANS_PER_KEY, pitch + turn[1] * RADIANS_PER_KEY);
  }

  /** @param {PointerEvent} press */
  #onPress(press) {
    if (press.button !== 0) return;
    const { yaw, pitch } = this.#view;
    this.#wasDragged = false;
    const release = new AbortController();
    const { signal } = release;
    const follow = (/** @type {PointerEvent} */ event) => {
      const [dx, dy] = [event.clientX - press.clientX, event.clientY - press.clientY];
      if (!this.#wasDragged && Math.hypot(dx, dy) < MIN_DRAG) return;
      this.#wasDragged = true;
      this.element.setPointerCapture(press.pointerId);
      this.#turnTo(yaw + dx * RADIANS_PER_PIXEL, pitch + dy * RADIANS_PER_PIXEL);
    };
    window.addEventListener("pointermove", follow, { signal });
    window.addEventListener("pointerup", () => release.abort(), { signal });
    window.addEventListener("pointercancel", () => release.abort(), { signal });
  }
}
