// What goes wrong around a person who plays: keys, tabs, networks and a stopped referee.
import assert from "node:assert/strict";
import { test } from "node:test";
import { AGAINST_FIRST, movesHeld, next, notice, play, sitDown, status } from "./playing.js";
import { cell, cellsWith, freePort, newPage, serveBot, startReferee } from "./support.js";
import { heldBot } from "./watching.js";

test("a held Enter drops one disc", async (t) => {
  const { page } = await sitDown(t, [...AGAINST_FIRST, "--rules", "connect4"]);
  await status(page, "Your turn");
  for (let repeat = 0; repeat < 5; repeat++) {
    await page.keyboard.down("Enter");
    await page.waitForTimeout(150);
  }
  assert.equal((await movesHeld(page)).length, 2);
});

test("the keyboard alone plays a match, and every tab gets its result", async (t) => {
  const { page, referee } = await sitDown(t, [...AGAINST_FIRST, "--games", "2"]);
  const other = await newPage(t);
  await other.goto(page.url());
  const press = async (...keys) => {
    await status(page, "Your turn");
    const marks = await page.locator(".cell.x").count();
    for (const key of keys) await page.keyboard.press(key);
    await page.locator(".cell.x").nth(marks).waitFor();
  };
  await press("ArrowDown", "ArrowDown", "Enter");
  await press("ArrowRight", "Enter");
  await press("ArrowRight", "Enter");
  await page.getByRole("button", { name: "Next game" }).and(page.locator(":focus")).waitFor();
  await page.keyboard.press("Enter");
  await press("Enter");
  await press("ArrowLeft", "Enter");
  await press("ArrowLeft", "Enter");
  for (const tab of [page, other]) await tab.getByText("ada wins 2–0.").waitFor();
  assert.equal((await referee.exit).code, 0);
});

test("a move that does not arrive says so, and can be played again", async (t) => {
  const { page } = await sitDown(t, AGAINST_FIRST);
  await page.route("**/move", (route) => route.abort(), { times: 1 });
  await page.locator('.playable[data-cell="4"]').click();
  await page.getByText("Your move did not arrive.").waitFor();
  // Any sooner, it would be taken for a double click.
  await page.waitForTimeout(600);
  await play(page, 4);
});

test("a referee that was suspended is soon missed", async (t) => {
  const { page, referee } = await sitDown(t, AGAINST_FIRST);
  await status(page, "Your turn");
  referee.child.kill("SIGSTOP");
  await status(page, "The referee is gone").finally(() => referee.child.kill("SIGCONT"));
  await status(page, "Your turn");
});

test("the page listens where it is told to, and only its secret opens it", async (t) => {
  const origin = `http://127.0.0.2:${await freePort()}`;
  const referee = startReferee(t, ["--x", `browser:${origin.slice(7)}`, "--o", "builtin:first"]);
  const [page, address] = [await newPage(t), await referee.address()];
  assert.ok(address.startsWith(origin), address);
  assert.equal((await fetch(`${origin}/state`)).status, 403);
  await page.goto(address);
  await play(page, 4);
});

test("a click that is refused says why", async (t) => {
  const opening = (rules, moves) => ["--rules", rules, "--opening", moves];
  const fullColumn = opening("connect4", "35 28 21 14 7 0");
  const doubleThree = opening("renju", "7,5 0,0 7,6 0,2 5,7 0,4 6,7 0,6");
  for (const [args, number, reason] of [
    [["--opening", "4 0"], 4, "That cell is taken."],
    [fullColumn, 14, "That column is full."],
    [opening("ultimate", "40 30"), 80, "the top left small board (rows 0-2, columns 0-2) was due"],
    [doubleThree, 112, /double three.* A red cross marks a forbidden move\./],
  ]) {
    const { page } = await sitDown(t, [...AGAINST_FIRST, ...args]);
    await status(page, "Your turn");
    await cell(page, number).click();
    await notice(page, reason);
    await status(page, "Your turn");
  }
  const slow = (await heldBot(t)).address;
  const { page } = await sitDown(t, [
    "--x",
    "browser",
    "--o",
    slow,
    "--wait",
    "0s",
    "--timeout",
    "2m",
  ]);
  await play(page, 4);
  await status(page, "Waiting for");
  await cell(page, 0).click();
  await notice(page, "It is not your turn.");
});

test("a lost game stays in view when the next is forfeited at once", async (t) => {
  const onlyAsO = await serveBot(t, (cells) =>
    cells.includes("X") ? cells.with(cells.indexOf(" "), "O").join("") : "no",
  );
  const args = ["match", "ada=browser", `bob=board+${onlyAsO}`, "--games", "2", "--wait", "0s"];
  const { page } = await sitDown(t, args);
  await play(page, 3, 4, 8);
  await notice(page, /Game 2: bob .* You win as O\./);
  await status(page, "bob wins as O.");
  assert.deepEqual(await cellsWith(page, "winning"), [0, 1, 2]);
});

test("after a win, a tie and a loss on time, the page and the terminal agree", async (t) => {
  const args = [
    "--x",
    "ada=browser",
    "--o",
    "bob=builtin:first",
    "--games",
    "3",
    "--timeout",
    "6s",
  ];
  const { page, referee } = await sitDown(t, args);
  await play(page, 4, 3, 5);
  await next(page);
  await play(page, 1, 4, 5, 6, 8);
  await next(page);
  await page.getByText("A tie, 1.5–1.5.").waitFor();
  const { stdout } = await referee.exit;
  assert.match(stdout, /^A tie, 1\.5–1\.5\.$[^]*ada: ran out of time/m);
  assert.doesNotMatch(stdout, /referee check|--concurrency/);
});
