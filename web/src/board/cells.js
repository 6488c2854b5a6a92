// Cells, and how a board shows what is on them. Every state has a shape as well as a colour.
import { svg } from "referee/dom.js";

/** @typedef {"grid" | "small-boards" | "columns" | "stones"} LookName */
/** @typedef {{layers: number, rows: number, cols: number, look: LookName}} Size */

/**
 * What the rules add to the marks.
 * @typedef {object} Overlay
 * @property {string} [boards] For each small board `X`, `O`, `*` if due, `=` if full, or `.`.
 * @property {number[]} [forbidden] Free cells that the side to move may not play.
 */

/**
 * @typedef {object} Scene
 * @property {string} marks `X`, `O` or a space for each cell.
 * @property {number} [last] The latest move.
 * @property {number[]} [line] The row that ended the game, from one end to the other.
 * @property {number[]} [wrong] Cells that a bot should not have played.
 * @property {number[]} [better] Cells that it should have played.
 * @property {number[]} [former] Cells that it played in its baseline.
 * @property {Overlay} [overlay]
 * @property {number[]} [legal] The moves that can be picked.
 */

/**
 * Layer, row and column.
 * @param {Size} size
 * @param {number} cell
 */
export function pointOf({ rows, cols }, cell) {
  return [Math.floor(cell / (rows * cols)), Math.floor(cell / cols) % rows, cell % cols];
}

/**
 * `row,col`, or `layer,row,col` on a 3D board.
 * @param {Size} size
 * @param {number} cell
 */
export function cellName(size, cell) {
  const point = pointOf(size, cell);
  return (size.layers > 1 ? point : point.slice(1)).join(",");
}

/**
 * A move as its players name it: a column under gravity, and otherwise a cell.
 * @param {Size} size
 * @param {number} cell
 */
export function moveName(size, cell) {
  return size.look === "columns" ? `column ${cell % size.cols}` : cellName(size, cell);
}

/** @param {number} ply From 0. */
export function markOf(ply) {
  return ply % 2 === 0 ? "X" : "O";
}

/**
 * @param {Size} size
 * @param {number[]} moves
 * @returns {Scene}
 */
export function sceneAfter(size, moves) {
  const marks = Array(size.layers * size.rows * size.cols).fill(" ");
  moves.forEach((cell, ply) => (marks[cell] = markOf(ply)));
  return { marks: marks.join(""), last: moves.at(-1) };
}

/** @param {number} length */
export function range(length) {
  return Array.from({ length }, (_, index) => index);
}

/**
 * A cell one unit wide, centred on the origin, drawn over its `ground`.
 * @param {Size} size
 * @param {Scene} scene
 * @param {number} cell
 * @param {SVGElement[]} ground
 */
export function drawCell(size, scene, cell, ...ground) {
  const mark = scene.marks[cell].trim();
  const states = [
    { name: "last", words: "last move", holds: cell === scene.last },
    { name: "winning", words: "completed row", holds: scene.line?.includes(cell) },
    { name: "wrong", words: "wrong", holds: scene.wrong?.includes(cell) },
    { name: "better", words: "a better move", holds: scene.better?.includes(cell) },
    { name: "former", words: "the old move", holds: scene.former?.includes(cell) },
    { name: "forbidden", words: "forbidden", holds: scene.overlay?.forbidden?.includes(cell) },
  ].filter((state) => state.holds);
  const move = movePickedAt(size, scene, cell);
  const classes = ["cell", mark.toLowerCase() || "free", ...states.map((state) => state.name)];
  if (move !== undefined) classes.push("playable");
  if (move === cell) classes.push("legal");
  const words = [mark || "free", ...states.map((state) => state.words)];
  return svg(
    "g",
    { class: classes.join(" "), "data-cell": cell, "data-move": move },
    svg("title", {}, `${cellName(size, cell)}: ${words.join(", ")}`),
    ...ground,
    mark === "X" && svg("path", { class: "mark", d: "M-.22-.22L.22.22M.22-.22L-.22.22" }),
    mark === "O" && svg("circle", { class: "mark", r: 0.24 }),
    scene.better?.includes(cell) && svg("path", { class: "tick", d: "M-.16 0L-.04.13L.17-.13" }),
    classes.includes("forbidden") &&
      svg("path", { class: "ban", d: "M-.17-.17L.17.17M.17-.17L-.17.17" }),
  );
}

/**
 * Where marks fall, any cell of a column picks the move in that column.
 * @param {Size} size
 * @param {Scene} scene
 * @param {number} cell
 */
function movePickedAt({ look, cols }, { legal }, cell) {
  return legal?.find((move) => (look === "columns" ? move % cols === cell % cols : move === cell));
}
