import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { cell, cellsWith, newPage, openReport, startReferee, temporaryFile } from "./support.js";
import { watch } from "./watching.js";

// X has two open twos that meet at 7,7.
const BEFORE_A_DOUBLE_THREE = "7,5 0,0 7,6 0,2 5,7 0,4 6,7 0,6";

async function sitDown(t, ...args) {
  const address = await startReferee(t, ["--x", "browser", ...args]).address();
  const page = await newPage(t);
  await page.goto(address);
  await page.locator(".playable").first().waitFor();
  return page;
}

function smallBoards(page, state) {
  const numbers = (boards) => boards.map((board) => Number(board.dataset.board));
  return page.locator(`[data-board]${state}`).evaluateAll(numbers);
}

test("in Ultimate only the small board that is due can be played", async (t) => {
  const page = await sitDown(t, "--o", "script:30", "--rules", "ultimate");
  assert.equal((await cellsWith(page, "playable")).length, 81);
  await cell(page, 40).click();
  await page.locator('.o.last[data-cell="30"]').waitFor();
  await page.locator(".playable").first().waitFor();
  assert.deepEqual(await cellsWith(page, "playable"), [0, 1, 2, 9, 10, 11, 18, 19, 20]);
  assert.deepEqual(await smallBoards(page, ".small-board.due"), [0]);
});

test("a replay of Ultimate shows who has won each small board, move by move", async (t) => {
  const bots = ["--x", "script:0,3,27,6,30,33", "--o", "script:1,9,2,10,11,18"];
  const page = await openReport(t, [...bots, "--rules", "ultimate"]);
  const board = page.locator(".replay .board");
  assert.deepEqual(await smallBoards(board, ".owner.o"), [0]);
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.press("ArrowLeft");
  assert.deepEqual(await smallBoards(board, ".owner.o"), []);
  assert.deepEqual(await smallBoards(board, ".small-board.due"), [0]);
});

test("under gravity a click anywhere in a column drops a mark into it", async (t) => {
  const page = await sitDown(t, "--o", "script:31", "--rules", "gravity");
  await cell(page, 3).hover();
  assert.deepEqual(await cellsWith(page, "aimed"), [38]);
  await cell(page, 3).click();
  await page.getByText("Last move: O at column 3").waitFor();
  await page.locator('.playable[data-cell="38"]').click();
  await page.locator('.x[data-cell="24"]').waitFor();
});

test("renju marks its forbidden points, and refuses one that is sent anyway", async (t) => {
  const args = ["--o", "builtin:first", "--rules", "renju", "--opening", BEFORE_A_DOUBLE_THREE];
  const page = await sitDown(t, ...args);
  assert.deepEqual(await cellsWith(page, "forbidden"), [112]);
  assert.ok(!(await cellsWith(page, "playable")).includes(112));
  const body = JSON.stringify({ game: 1, ply: 8, cell: 112 });
  await page.evaluate((body) => fetch("move", { method: "POST", body }).then(({ ok }) => ok), body);
  await page.getByRole("alert").getByText("double three").waitFor();
  await cell(page, 200).click();
  await page.locator('.x[data-cell="200"]').waitFor();
});

test("the disc or stone that wins stands out from the rest of its row", async (t) => {
  for (const [rules, x, o, last] of [
    ["connect4", "35,36,38,37", "28,29,31", 37],
    ["renju", "110,111,113,114,112", "0,2,4,6", 112],
  ]) {
    const page = await openReport(t, [
      "--x",
      `script:${x}`,
      "--o",
      `script:${o}`,
      "--rules",
      rules,
    ]);
    const rings = (selector) =>
      page
        .locator(`${selector} .ground`)
        .evaluateAll((all) => all.map((it) => getComputedStyle(it).stroke));
    const [[own], others] = [
      await rings(`[data-cell="${last}"]`),
      await rings(".winning:not(.last)"),
    ];
    assert.ok(own !== "none" && others.length >= 3 && !others.includes(own), `${own} ${others}`);
  }
});

test("Ultimate strikes through a line of boards, and says so when their count decides", async (t) => {
  const [record, ultimate] = [temporaryFile(t, "games.jsonl"), ["--rules", "ultimate"]];
  const random = ["--x", "a=builtin:random", "--o", "b=builtin:random", "--games", "30"];
  const page = await openReport(t, [...random, ...ultimate, "--seed", "1", "--record", record]);
  const games = readFileSync(record, "utf8").trim().split("\n").slice(1).map(JSON.parse);
  const lines = ["012", "345", "678", "036", "147", "258", "048", "246"];
  const endings = {};
  for (const { game, result, moves } of games.filter((it) => it.result !== "tie")) {
    await page.getByLabel("Game", { exact: true }).selectOption(String(game));
    const [won, all] = [
      await smallBoards(page, `.owner.${result}`),
      await smallBoards(page, ".owner:is(.x, .o)"),
    ];
    const complete = lines.filter((line) => [...line].every((it) => won.includes(Number(it))));
    if (complete.length > 0) {
      endings.line = await struckBoards(page);
      assert.ok(complete.includes(endings.line), `game ${game}: ${endings.line}`);
    } else {
      assert.equal(await page.locator(".strike").count(), 0);
      assert.match(await page.locator(".replay h3").textContent(), /the small boards decide/);
      const words = `${result.toUpperCase()} wins ${won.length}–${all.length - won.length} on boards`;
      endings.count = { moves, words };
    }
  }
  assert.ok(endings.line);
  const script = (first) => `script:${endings.count.moves.filter((_, ply) => ply % 2 === first)}`;
  const live = await watch(t, ["--x", script(0), "--o", script(1), ...ultimate, "--pace", "100ms"]);
  await live.page.getByText(endings.count.words).waitFor();
});

/** The numbers of the small boards under the start, the middle and the end of the stroke. */
function struckBoards(page) {
  return page.locator(".strike").evaluate((stroke) => {
    const boards = [...document.querySelectorAll(".small-board")].map((it) =>
      it.getBoundingClientRect(),
    );
    const under = (part) => {
      const { x, y } = stroke
        .getPointAtLength(part * stroke.getTotalLength())
        .matrixTransform(stroke.getScreenCTM());
      return boards.findIndex((it) => x > it.left && x < it.right && y > it.top && y < it.bottom);
    };
    return [0, 0.5, 1].map(under).join("");
  });
}
