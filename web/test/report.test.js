import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { cell, cellsWith, HOSTILE, openReport, serveBot, temporaryFile } from "./support.js";

// Both take the lowest free cell, so on 3x3 X wins with 2, 4 and 6.
const FIRST_AGAINST_FIRST = ["--x", "ada=builtin:first", "--o", "bob=builtin:first"];
const FOUR_BOTS = ["first", "random", "greedy", "perfect"].map((bot) => `${bot}=builtin:${bot}`);
const TOURNAMENT = ["tournament", ...FOUR_BOTS, "--games", "10", "--seed", "1"];

test("a game replays by keys and by mouse", async (t) => {
  const page = await openReport(t, [...FIRST_AGAINST_FIRST, "--games", "5"]);
  const board = page.locator(".replay .board");
  assert.deepEqual(await page.locator(".picker > select option").allTextContents(), [
    "Game 1 (×5) · X wins",
  ]);
  assert.deepEqual(await cellsWith(board, "winning"), [2, 4, 6]);
  assert.deepEqual(await cellsWith(board, "last"), [6]);

  await page.keyboard.press("ArrowLeft");
  assert.deepEqual(await cellsWith(board, "last"), [5]);
  assert.deepEqual(await cellsWith(board, "winning"), []);
  await page.getByRole("button", { name: "Start" }).click();
  assert.equal((await cellsWith(board, "free")).length, 9);
  await page.getByRole("button", { name: "Next move" }).click();
  await page.keyboard.press("ArrowRight");
  assert.deepEqual([await cellsWith(board, "x"), await cellsWith(board, "o")], [[0], [1]]);
  await page.keyboard.press("End");
  assert.deepEqual(await cellsWith(board, "x"), [0, 2, 4, 6]);
});

test("the move that lost is shown with the better ones", async (t) => {
  const page = await openReport(t, FIRST_AGAINST_FIRST);
  const board = page.locator(".replay .board");
  // After X 0, O 1, X 2, only the centre holds for O.
  await page.getByRole("button", { name: "Move 4, O at 1,0, lost the game." }).click();
  assert.deepEqual(await cellsWith(board, "wrong"), [3]);
  assert.deepEqual(await cellsWith(board, "better"), [4]);
});

test("an illegal reply stands beside the board that was sent", async (t) => {
  const cheat = await serveBot(t, (cells) => ["O", ...cells.slice(1)].join(""));
  const page = await openReport(t, ["--x", "builtin:first", "--o", `cheat=${cheat}`]);
  for (const place of [".replay", "#faults"]) {
    const boards = page.locator(`${place} .boards > figure`);
    await boards.first().waitFor();
    assert.deepEqual(await cellsWith(boards.nth(0), "x"), [0]);
    assert.deepEqual(await cellsWith(boards.nth(1), "o.wrong"), [0]);
  }
});

test("a 3D board spins by keys and by drag, and lies flat", async (t) => {
  const page = await openReport(t, [...FIRST_AGAINST_FIRST, "--size", "4x4x4"]);
  const cube = page.locator(".cube");
  const corner = () => cell(cube, 63).getAttribute("transform");
  const [start, marks] = [await corner(), await cellsWith(cube, "x")];

  await cube.press("ArrowLeft");
  assert.notEqual(await corner(), start);
  assert.deepEqual(await cellsWith(cube, "x"), marks, "spinning must not step through the game");
  const afterKey = await corner();
  const { x, y, width, height } = await cube.boundingBox();
  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + width / 2 + 80, y + height / 2 + 20, { steps: 4 });
  await page.mouse.up();
  const afterDrag = await corner();
  assert.notEqual(afterDrag, afterKey);
  await page.mouse.move(x + 5, y + 5);
  assert.equal(await corner(), afterDrag, "the drag must end with the release");

  await page.getByRole("button", { name: "Layers" }).click();
  assert.equal(await page.locator(".replay .layers figure").count(), 4);
  assert.deepEqual(await cellsWith(page.locator(".replay .layers"), "winning"), [0, 4, 8, 12]);
});

test("a cell of the cross table leads to its games", async (t) => {
  const page = await openReport(t, TOURNAMENT);
  assert.equal(await page.locator("#ratings .bar").count(), 4);
  await page.getByRole("button", { name: /^perfect against random/ }).click();
  const games = await page.locator(".picker > select option").allTextContents();
  const pairings = new Set(games.map((game) => game.split(" as ").at(-1)));
  assert.deepEqual([...pairings].sort(), ["O v random", "X v random"]);
  assert.match(await page.locator(".replay .players").textContent(), /perfect/);
});

test("an audit's page replays its shortest loss and its blunders", async (t) => {
  const page = await openReport(t, ["audit", "builtin:first"]);
  const board = page.locator(".replay .board");
  assert.equal((await cellsWith(board, "x.winning")).length, 3);
  await page.getByLabel("Result").selectOption("Win to loss");
  assert.equal((await cellsWith(board, "wrong")).length, 1);
  assert.notDeepEqual(await cellsWith(board, "better"), []);
});

test("nothing spills sideways on a phone", async (t) => {
  const viewport = { width: 360, height: 740 };
  const page = await openReport(t, TOURNAMENT, { viewport });
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), viewport.width);
});

test("a phone shows whole figures and names, and the cross table keeps its headings", async (t) => {
  const names = Array.from({ length: 30 }, (_, at) => `algorithms-autumn-term-student-${at}-final`);
  const bots = names.map((name, at) => `${name}=builtin:${at === 0 ? "perfect" : "random"}`);
  const viewport = { width: 390, height: 650 };
  const page = await openReport(t, ["tournament", ...bots, "--games", "2"], { viewport });
  const cutTexts = (cells) =>
    cells.flatMap((cell) => {
      const text = document.createRange();
      text.selectNodeContents(cell);
      const [own, room] = [text, cell.closest(".scroll, .chart")].map((it) =>
        it.getBoundingClientRect(),
      );
      const isCut = own.right > room.right + 1 || cell.scrollWidth > cell.clientWidth + 1;
      return isCut ? [cell.textContent] : [];
    });
  const cells = page.locator(".rows td, .chart .name, .chart .figure, .cross tbody th");
  assert.deepEqual(await cells.evaluateAll(cutTexts), []);
  const shown = await page.locator("#standings td.name").allTextContents();
  assert.deepEqual(shown.sort(), names.sort());

  await page.getByText("Scroll sideways for more columns").waitFor();
  await page.locator(".cross button").last().scrollIntoViewIfNeeded();
  await page.locator("#cross .scroll").evaluate((box) => box.scrollIntoView());
  const isOnTop = (heading) => {
    const { x, y, width, height } = heading.getBoundingClientRect();
    return heading.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  };
  assert.ok(await page.locator(".cross thead th").nth(28).evaluate(isOnTop));
  assert.ok(await page.locator(".cross tbody th").last().evaluate(isOnTop));

  await page.setViewportSize({ width: 1366, height: 650 });
  await page.locator("#standings .rows.plain").waitFor();
});

test("hostile names and replies stay text", async (t) => {
  const roster = temporaryFile(t, "roster.toml");
  const address = await serveBot(t, () => `${HOSTILE}\x1b[2J`);
  writeFileSync(roster, `[[bot]]\nname = '${HOSTILE}'\naddress = "${address}"\n`);
  const page = await openReport(t, ["tournament", "--roster", roster, HOSTILE, ...FOUR_BOTS]);
  for (const section of ["standings", "games", "faults"]) {
    assert.ok((await page.locator(`#${section}`).textContent()).includes(HOSTILE), section);
  }
  const shortened = page.locator(".cross tbody").getByTitle(HOSTILE, { exact: true });
  assert.match(await shortened.textContent(), /<\/script><img s….*"><!--$/);
  await page.locator("#faults dd", { hasText: `${HOSTILE}\\u{1b}[2J` }).waitFor();
  assert.equal(await page.locator("img").count(), 0);
});
