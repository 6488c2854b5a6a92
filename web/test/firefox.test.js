// One short visit to each page in Firefox. The other files test the details, in Chromium.
import assert from "node:assert/strict";
import { test } from "node:test";
import { cellsWith, newPage, openReport, startReferee } from "./support.js";

const FIREFOX = { browser: "firefox" };
const BOTS = ["first", "random", "greedy", "perfect"].map((bot) => `${bot}=builtin:${bot}`);

test("a tournament's report follows its address and its cross table", async (t) => {
  const page = await openReport(t, ["tournament", ...BOTS, "--games", "5"], FIREFOX);
  assert.match(await page.evaluate(() => navigator.userAgent), /Firefox/);
  await page.evaluate(() => (location.hash = "game=57&move=3"));
  await page.getByText("Game 57:").waitFor();
  assert.equal((await cellsWith(page.locator(".replay .board"), "x")).length, 2);
  await page.keyboard.press("ArrowLeft");
  await page.waitForFunction(() => location.hash.startsWith("#game=57&move=2&"));

  await page.getByRole("button", { name: /^perfect against random/ }).click();
  assert.match(await page.locator(".tally").textContent(), /^10 games\./);
  await page.waitForFunction(() => location.hash.includes("bot=perfect"));
  await page.evaluate(() => history.back());
  await page.getByText("Move 2 of").waitFor();
});

test("an audit's page shows a blunder and the better moves", async (t) => {
  const page = await openReport(t, ["audit", "builtin:first"], FIREFOX);
  await page.getByLabel("Result").selectOption("Win to loss");
  const board = page.locator(".replay .board");
  assert.equal((await cellsWith(board, "wrong")).length, 1);
  assert.notDeepEqual(await cellsWith(board, "better"), []);
});

test("the grades fit a phone", async (t) => {
  const viewport = { width: 390, height: 800 };
  const page = await openReport(t, ["grade", ...BOTS], { ...FIREFOX, viewport });
  assert.match(await page.getByRole("row", { name: /perfect/ }).textContent(), /100/);
  assert.ok(await page.locator(".scroll").evaluate((box) => box.scrollWidth <= box.clientWidth));
});

test("a person plays a game", async (t) => {
  const referee = startReferee(t, ["--x", "ada=browser", "--o", "bob=builtin:first"]);
  const page = await newPage(t, FIREFOX);
  await page.goto(await referee.address());
  for (const number of [4, 3, 5]) {
    await page.locator(`.playable[data-cell="${number}"]`).click();
    await page.locator(`[data-cell="${number}"]:not(.free)`).waitFor();
  }
  await page.getByText("You win as X.").first().waitFor();
  assert.equal((await referee.exit).code, 0);
});

test("the live page follows a knockout to its end", async (t) => {
  const args = ["tournament", "--knockout", ...BOTS, "--pace", "400ms", "--concurrency", "2"];
  const page = await newPage(t, FIREFOX);
  await page.goto(await startReferee(t, [...args, "--seed", "1", "--watch"]).address());
  await page.locator("#boards .cell.x").first().waitFor();
  await page.locator("#status", { hasText: /wins the knockout$/ }).waitFor({ timeout: 60000 });
  assert.equal(await page.locator(".bracket .through").count(), 3);
});
