// A 3D board in perspective, which spins by drag and by the arrow keys.
import { fill, svg } from "referee/dom.js";
import { drawCell, pointOf, range } from "referee/board/cells.js";

/** @import { Scene, Size } from "referee/board/cells.js" */

const FIRST_VIEW = { yaw: -0.26, pitch: 0.44 };
const MAX_PITCH = 1.4;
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
  #layerGap;
  #eyeDistance;
  #view = FIRST_VIEW;
  /** @type {Scene | undefined} */
  #scene;

  /** @param {Size} size */
  constructor(size) {
    this.#size = size;
    // Far enough apart that, in the first view, no layer hides the one below.
    this.#layerGap = Math.min(0.64 * Math.max(size.rows, size.cols), 3.4);
    const radius = Math.hypot(size.rows, size.cols) / 2;
    const reach = Math.hypot(radius, (this.#layerGap * (size.layers - 1)) / 2) * 1.05;
    const width = Math.max(radius, size.cols / 2 + 0.8) * 1.08;
    this.#eyeDistance = reach * 9;
    this.element.setAttribute("viewBox", [-width, -reach, 2 * width, 2 * reach].join(" "));
    this.element.addEventListener("keydown", (event) => this.#onKey(event));
    this.element.addEventListener("pointerdown", (event) => this.#onPress(event));
  }

  /** @param {Scene} scene */
  show(scene) {
    this.#scene = scene;
    const layers = range(this.#size.layers);
    const farthestFirst = this.#view.pitch > 0 ? layers.reverse() : layers;
    const line = (scene.line ?? []).map((cell) => pointOf(this.#size, cell));
    fill(
      this.element,
      ...farthestFirst.map((layer) => this.#drawLayer(scene, layer)),
      line.length > 0 && svg("path", { class: "strike", d: this.#path(line) }),
    );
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
    const ground = [svg("circle", { class: "ground", r: isFree ? 0.34 : 0.46 })];
    if (isFree) ground.push(svg("circle", { class: "spot", r: 0.08 }));
    if (cell === scene.last) ground.unshift(svg("circle", { class: "halo", r: 0.7 }));
    const ball = drawCell(this.#size, scene, cell, ...ground);
    ball.setAttribute("transform", `translate(${x} ${y}) scale(${0.58 * scale})`);
    return ball;
  }

  /** @param {number[]} point Layer, row and column. */
  #project([layer, row, col]) {
    const { layers, rows, cols } = this.#size;
    const { yaw, pitch } = this.#view;
    const [across, along] = [col - (cols - 1) / 2, row - (rows - 1) / 2];
    const down = (layer - (layers - 1) / 2) * this.#layerGap;
    const x = across * Math.cos(yaw) + along * Math.sin(yaw);
    const forward = along * Math.cos(yaw) - across * Math.sin(yaw);
    const y = down * Math.cos(pitch) + forward * Math.sin(pitch);
    const nearness = forward * Math.cos(pitch) - down * Math.sin(pitch);
    const scale = this.#eyeDistance / (this.#eyeDistance - nearness);
    return { x: x * scale, y: y * scale, scale };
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
    this.#view = { yaw, pitch: Math.max(-MAX_PITCH, Math.min(MAX_PITCH, pitch)) };
    if (this.#scene) this.show(this.#scene);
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
    const release = new AbortController();
    const { signal } = release;
    const follow = (/** @type {PointerEvent} */ event) => {
      const [dx, dy] = [event.clientX - press.clientX, event.clientY - press.clientY];
      const isDragging = this.element.hasPointerCapture(press.pointerId);
      if (!isDragging && Math.hypot(dx, dy) < MIN_DRAG) return;
      // Capture sends the closing click to the board itself, so a drag never picks a cell.
      this.element.setPointerCapture(press.pointerId);
      this.#turnTo(yaw + dx * RADIANS_PER_PIXEL, pitch + dy * RADIANS_PER_PIXEL);
    };
    window.addEventListener("pointermove", follow, { signal });
    window.addEventListener("pointerup", () => release.abort(), { signal });
    window.addEventListener("pointercancel", () => release.abort(), { signal });
  }
}
