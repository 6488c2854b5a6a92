// What each kind of flat board draws besides its marks. A cell is one unit wide.
import { range } from "referee/board/cells.js";
import { svg } from "referee/dom.js";

/** @import { LookName, Scene, Size } from "referee/board/cells.js" */

/**
 * @typedef {object} Look
 * @property {(index: number) => number} place Where the centre of a row or a column lies.
 * @property {() => SVGElement[]} ground What lies under one cell's mark.
 * @property {(size: Size, scene: Scene) => SVGElement[]} under What lies under all cells.
 * @property {(size: Size, scene: Scene) => SVGElement[]} over
 */

const GAP_BETWEEN_SMALL_BOARDS = 0.3;

/** @type {Record<string, string[] | undefined>} A class and the words for it, by symbol. */
const SMALL_BOARD_STATES = {
  X: ["x", "won by X"],
  O: ["o", "won by O"],
  "*": ["due", "due"],
  "=": ["full", "full"],
};

/** @type {Look} */
const grid = {
  place: (index) => index,
  ground: () => [square("ground", 0.92, { rx: 0.1 })],
  under: () => [],
  over: () => [],
};

/** @type {Look} */
const smallBoards = {
  ...grid,
  place: (index) => index + Math.floor(index / 3) * GAP_BETWEEN_SMALL_BOARDS,
  under: (_, scene) =>
    eachSmallBoard(scene, (state, words) =>
      svg(
        "g",
        { class: `small-board ${state}`, role: "img", "aria-label": words },
        square("", 3.12, { rx: 0.18 }),
      ),
    ),
  over: (_, scene) => [
    ...eachSmallBoard(scene, (state) =>
      svg(
        "g",
        { class: `owner ${state}` },
        ["x", "o", "full"].includes(state) && square("", 3),
        state === "x" && svg("path", { d: "M-.95-.95L.95.95M.95-.95L-.95.95" }),
        state === "o" && svg("circle", { r: 1.05 }),
      ),
    ),
    ...strikeThroughBoards(scene),
  ],
};

/** @type {Look} */
const columns = {
  ...grid,
  ground: () => [square("target", 1), svg("circle", { class: "ground", r: 0.41 })],
  under: (size) => [backdrop(size)],
};

/** @type {Look} */
const stones = {
  ...grid,
  ground: () => [square("target", 1), svg("circle", { class: "ground", r: 0.46 })],
  under: (size) => {
    const { rows, cols } = size;
    const lines = [
      ...range(rows).map((row) => `M0 ${row}H${cols - 1}`),
      ...range(cols).map((col) => `M${col} 0V${rows - 1}`),
    ];
    return [backdrop(size), svg("path", { class: "lines", d: lines.join("") })];
  },
};

/** @type {Record<LookName, Look>} */
export const LOOKS = { grid, "small-boards": smallBoards, columns, stones };

/**
 * @param {string} name
 * @param {number} side
 * @param {Record<string, number>} [more]
 */
function square(name, side, more) {
  return svg("rect", {
    class: name,
    x: -side / 2,
    y: -side / 2,
    width: side,
    height: side,
    ...more,
  });
}

/** @param {Size} size */
function backdrop({ rows, cols }) {
  const [width, height] = [cols + 0.1, rows + 0.1];
  return svg("rect", { class: "backdrop", x: -0.55, y: -0.55, width, height, rx: 0.2 });
}

/**
 * As `x y`.
 * @param {number} board
 */
function middleOf(board) {
  return [board % 3, Math.floor(board / 3)].map((it) => smallBoards.place(3 * it + 1)).join(" ");
}

/**
 * From the middle of the first small board of a winning line to that of the last.
 * @param {Scene} scene
 */
function strikeThroughBoards({ line = [] }) {
  if (line.length === 0) return [];
  const boards = line.map((cell) => Math.floor(cell / 27) * 3 + Math.floor((cell % 9) / 3));
  const ends = [Math.min(...boards), Math.max(...boards)].map(middleOf);
  return [svg("path", { class: "strike", d: `M${ends.join("L")}` })];
}

/**
 * @param {Scene} scene
 * @param {(state: string, words: string) => SVGElement} draw Draws around the origin.
 */
function eachSmallBoard({ overlay }, draw) {
  return range(9).map((board) => {
    const [state, words] = SMALL_BOARD_STATES[overlay?.boards?.[board] ?? ""] ?? ["open", "open"];
    const [row, col] = [Math.floor(board / 3), board % 3];
    const drawing = draw(state, `Small board ${row},${col}: ${words}`);
    drawing.setAttribute("transform", `translate(${middleOf(board)})`);
    drawing.dataset.board = String(board);
    return drawing;
  });
}
