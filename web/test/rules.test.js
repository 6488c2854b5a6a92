import assert from "node:assert/strict";
import { test } from "node:test";
import { cell, cellsWith, newPage, openReport, startReferee } from "./support.js";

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
