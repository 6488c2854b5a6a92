// The page of --watch.
import assert from "node:assert/strict";
import { connect } from "node:net";
import { test } from "node:test";
import { HOSTILE, cellsWith, freePort, newPage, serveBot, startReferee } from "./support.js";
import { firsts, heldBot, rows, status, watch } from "./watching.js";

const headlineColour = (page) =>
  page.locator("#status").evaluate((headline) => {
    const [red, green] = getComputedStyle(headline).backgroundColor.match(/\d+/g).map(Number);
    if (Math.abs(red - green) < 30) return "neither";
    return red > green ? "red" : "green";
  });

test("a match is shown move by move, and its result stays when the referee has gone", async (t) => {
  const bot = await heldBot(t);
  const args = ["--x", `ada=${bot.address}`, "--o", `bob=${bot.address}`, "--games", "3"];
  const { page, referee } = await watch(t, args);
  await status(page, "Live");
  for (const cell of [0, 1, 2]) {
    await bot.step();
    await page.locator(`#boards .last[data-cell="${cell}"]`).waitFor();
  }
  assert.deepEqual(await cellsWith(page, "x"), [0, 2]);
  assert.equal(await page.locator(".due").textContent(), "O bob");
  assert.deepEqual(await rows(page), ["1 ada 0 0 0 0 0.0", "1 bob 0 0 0 0 0.0"]);

  for (let ply = 3; ply < 7; ply++) await bot.step();
  await page.getByText("1 of 3 games played").waitFor();
  assert.deepEqual(await rows(page), ["1 ada 1 0 0 0 1.0", "2 bob 0 0 1 0 0.0"]);
  assert.equal(await page.locator("#result-list").textContent(), "Game 1 ada beats bob");

  bot.release();
  assert.equal((await referee.exit).code, 0);
  await page.waitForEvent("requestfailed");
  await page.waitForTimeout(1500);
  assert.equal(await page.locator("#status").textContent(), "ada wins 3–0");
  assert.deepEqual(await cellsWith(page, "winning"), [2, 4, 6]);
  assert.equal(await page.locator("button:visible, input, form").count(), 0);
});

test("a killed referee is said to be lost, and the next run takes the page over", async (t) => {
  const at = `http://127.0.0.1:${await freePort()}`;
  const slow = ["--x", "builtin:first", "--o", "builtin:first", "--pace", "1h", "--watch", at];
  const page = await newPage(t);
  const first = startReferee(t, slow);
  await page.goto(await first.address());
  await status(page, "Live");
  first.child.kill("SIGKILL");
  await status(page, "Lost the connection to the referee");
  startReferee(t, ["tournament", ...firsts(3), "--pace", "1h", "--watch", at]);
  await status(page, "Live");
  assert.equal(await page.title(), "Tournament of 3 bots");
});

test("an interrupted run names no winner", async (t) => {
  const { page, referee } = await watch(t, ["tournament", ...firsts(3), "--pace", "1h"]);
  await status(page, "Live");
  referee.child.kill("SIGINT");
  await status(page, "Interrupted after 0 games");
  assert.equal(await headlineColour(page), "neither");
});

test("a forfeit is listed without the bot's address or reply, and a name stays text", async (t) => {
  const broken = await serveBot(t, () => "my secret reply");
  const bots = ["--x", `board+${broken}`, "--o", `${HOSTILE.replaceAll("=", "")}=builtin:first`];
  const { page } = await watch(t, [...bots, "--games", "9999", "--pace", "50ms"]);
  await page.locator("#forfeit-list li").first().waitFor();
  const text = await page.locator("body").textContent();
  assert.match(text, /Bot 1 forfeits to <\/script><img .*Bot 1 sent no move/s);
  assert.ok(!text.includes("secret") && !text.includes(`:${new URL(broken).port}`), text);
});

test("a sequential test is charted between its bounds, up to its verdict", async (t) => {
  for (const [subject, verdict, bound] of [
    ["strong", "strong passes the test", "upper"],
    ["weak", "weak fails the test", "lower"],
  ]) {
    const bot = await heldBot(t);
    const bots = ["--x", `weak=${bot.address}`, "--o", "strong=builtin:perfect", "--seed", "1"];
    const sprt = ["--sprt", "0,100", "--subject", subject, "--openings", "random:2"];
    const { page } = await watch(t, [...bots, ...sprt]);
    await page.getByText("Passes at 2.94: a lead of 100 Elo").waitFor();
    bot.release();
    await status(page, verdict);
    assert.equal(await headlineColour(page), bound === "upper" ? "green" : "red");
    const y = (name) => page.locator(`#chart .${name}`).evaluate((path) => path.getBBox().y);
    const [latest, upper, lower] = [await y("latest"), await y("upper"), await y("lower")];
    assert.ok(upper < lower && (bound === "upper" ? latest <= upper : latest >= lower));
  }
});

test("every rule set is drawn, and a projector needs no scrolling", async (t) => {
  for (const [rules, cells, sign] of [
    [["--rules", "ultimate"], 81, ".small-boards"],
    [["--rules", "gravity"], 42, ".columns"],
    [["--rules", "renju"], 225, ".stones"],
    [["--rules", "caro"], 225, ".layers"],
    [["--size", "4x4x4"], 64, ".cube"],
  ]) {
    const field = ["tournament", ...firsts(30), "--concurrency", "3", "--pace", "100ms"];
    const { page, referee } = await watch(t, [...field, ...rules]);
    await page.locator("#boards article:nth-child(3) .cell.o").first().waitFor();
    referee.child.kill("SIGINT");
    await status(page, "Interrupted");
    assert.equal(await page.locator("#boards .cell").count(), 3 * cells);
    assert.equal(await page.locator(`#boards ${sign}`).count(), 3);
    const board = await page.locator("#boards svg").first().boundingBox();
    assert.ok(board.width > 200 && board.y + board.height < 650, JSON.stringify(board));
    assert.equal(await page.evaluate(() => document.documentElement.scrollHeight), 650);
    await page.setViewportSize({ width: 390, height: 800 });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  }
});

test("the lobby's guests appear as they play", async (t) => {
  const port = await freePort();
  const lobby = ["lobby", "--on", `listen://:${port}`, "--house", "builtin:first"];
  const { page } = await watch(t, [...lobby, "--house-after", "0s"]);
  await page.getByText("No game is in play.").waitFor();
  const guest = connect(port, "127.0.0.1").on("error", () => {});
  guest.resume().write("hello my name is ada\n");
  await page.locator("#boards .sides", { hasText: "ada" }).waitFor();
  guest.destroy();
  await page.locator("#forfeit-list", { hasText: "ada hung up" }).waitFor();
  assert.equal(await page.title(), "Lobby of 2 players");
});

test("a knockout's bracket fills as its ties are decided", async (t) => {
  const bot = await heldBot(t);
  const bots = ["a=builtin:first", "b=builtin:first", `c=${bot.address}`];
  const { page } = await watch(t, ["tournament", "--knockout", ...bots]);
  await status(page, "Live");
  const ties = () => page.locator(".tie").allTextContents();
  assert.deepEqual(await ties(), ["1abye", "2b3c", "1ato be decided"]);
  bot.release();
  await status(page, "a wins");
  const level = "Level: through as the higher seed";
  assert.deepEqual(await ties(), ["1abye", `2b13c1${level}`, `1a12b1${level}`]);
});

for (const [width, height] of [
  [390, 844],
  [1366, 650],
  [1920, 1080],
]) {
  test(`at ${width} px the final table breaks no short name, and results stay whole`, async (t) => {
    const bot = await heldBot(t);
    const long = `${"very-long-name-".repeat(4)}=builtin:first`;
    const bots = [`Christopher=${bot.address}`, "Alexandra=builtin:perfect", long];
    const options = { viewport: { width, height } };
    const { page } = await watch(t, ["tournament", ...bots, "--games", "20"], options);
    await status(page, "Live");
    bot.release();
    await status(page, "Alexandra wins");
    const lines = (cell) => {
      const range = document.createRange();
      range.selectNodeContents(cell);
      return range.getClientRects().length;
    };
    for (const name of ["Christopher", "Alexandra"]) {
      assert.equal(await page.locator("#table a", { hasText: name }).evaluate(lines), 1, name);
    }
    const overflows = (all) => all.map((it) => it.scrollWidth > it.clientWidth + 1);
    assert.ok(!(await page.locator("#table, #result-list").evaluateAll(overflows)).includes(true));
  });
}

test("a phone follows a knockout to its final", async (t) => {
  const bot = await heldBot(t);
  const args = ["tournament", ...firsts(7), `held=${bot.address}`, "--knockout"];
  const { page } = await watch(t, args, { viewport: { width: 390, height: 844 } });
  await status(page, "Live");
  const isFinalInView = async () => {
    const { x, width } = await page.locator(".round").last().boundingBox();
    return x >= 0 && x + width <= 390;
  };
  assert.equal(await isFinalInView(), false);
  bot.release();
  await status(page, "bot-1 wins");
  assert.equal(await isFinalInView(), true);
});

test("a phone sees the standings first, why a bot forfeits, the clocks, and one bot", async (t) => {
  const [held, broken] = [await heldBot(t), await serveBot(t, () => "nonsense")];
  const bots = [
    `mute=board+${broken}`,
    "c=builtin:first",
    `a=${held.address}`,
    `b=${held.address}`,
  ];
  const args = ["tournament", ...bots, "--concurrency", "12", "--clock", "100+1"];
  const { page } = await watch(t, args, { viewport: { width: 390, height: 720 } });
  await page.locator('#table [data-fault="sent no move"]', { hasText: "mute" }).waitFor();
  const top = async (id) => (await page.locator(id).boundingBox()).y;
  assert.ok((await top("#standings")) < (await top("#games")));
  assert.match(await page.locator("#setting").textContent(), /clock 100s \+ 1s/);
  await page.locator("#boards .clocks", { hasText: "100.0s" }).first().waitFor();

  await page.getByRole("link", { name: "a", exact: true }).click();
  await page.locator('#table [aria-current="true"]').waitFor();
  const sides = await page.locator("#boards .sides").allTextContents();
  assert.ok(sides.length > 0 && sides.every((it) => /[XO] a/.test(it)), String(sides));
});
