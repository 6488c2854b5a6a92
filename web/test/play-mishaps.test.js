// What goes wrong around a person who plays: keys, tabs, networks and a stopped referee.
import assert from "node:assert/strict";
import { test } from "node:test";
import { AGAINST_FIRST, movesHeld, play, sitDown, status } from "./playing.js";
import { freePort, newPage, startReferee } from "./support.js";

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
