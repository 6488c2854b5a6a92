// What an audience can read on the page of --watch, and whether it is true.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { REFEREE, newPage, serveBot, startReferee, temporaryFile } from "./support.js";
import { firsts, heldBot, rows, status, watch } from "./watching.js";

const longNames = (count) =>
  Array.from({ length: count }, (_, at) => `algorithms-autumn-student-${at}=builtin:first`);

/** The words that are cut short, under 11 px, or of a contrast under 4.5 with their panel. */
function unreadable(page) {
  return page.evaluate(() => {
    const luminance = (colour) => {
      const [red, green, blue] = colour
        .match(/\d+/g)
        .map((it) => ((it / 255 + 0.055) / 1.055) ** 2.4);
      return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
    };
    const isUnreadable = (element) => {
      const { fontSize, color, display } = getComputedStyle(element);
      const paper = getComputedStyle(element.closest("section")).backgroundColor;
      const contrast = luminance(color) / luminance(paper);
      const isCut =
        element.scrollWidth > element.clientWidth + 1 ||
        element.scrollHeight > element.clientHeight + 2;
      return (
        parseFloat(fontSize) < 11 ||
        Math.max(contrast, 1 / contrast) < 4.5 ||
        (isCut && display !== "inline")
      );
    };
    const hasWords = (element) =>
      element.checkVisibility() &&
      [...element.childNodes].some((it) => it instanceof Text && it.data.trim());
    const all = document.querySelectorAll("section:not(#results) :not(svg *)");
    return [...all]
      .filter(hasWords)
      .filter(isUnreadable)
      .map((it) => it.textContent);
  });
}

test("a projector shows whole names, clocks and notes, and boards of some size", async (t) => {
  const mute = `algorithms-autumn-student-mute=board+${await serveBot(t, () => "nonsense")}`;
  for (const kind of [["--games", "9"], ["--knockout"]]) {
    const held = `held=${(await heldBot(t)).address}`;
    const args = ["tournament", mute, held, ...longNames(14), ...kind, "--clock", "100+1"];
    const { page, referee } = await watch(t, [...args, "--concurrency", "12", "--pace", "100ms"]);
    await page.locator("#forfeit-list li").waitFor();
    if (kind.includes("--knockout")) await page.locator(".tie small").first().waitFor();
    referee.child.kill("SIGINT");
    await status(page, "Interrupted");
    for (const [width, height, colorScheme] of [
      [1024, 768, "light"],
      [1920, 1080, "dark"],
    ]) {
      await page.setViewportSize({ width, height });
      await page.emulateMedia({ colorScheme });
      await page.evaluate(
        () => new Promise((resume) => requestAnimationFrame(() => requestAnimationFrame(resume))),
      );
      assert.deepEqual(await unreadable(page), [], `${kind} at ${width}`);
      const panel = page.locator(".shrinks:visible");
      if (width === 1920)
        assert.ok(await panel.evaluate((it) => it.scrollHeight <= it.clientHeight));
      const heights = await page
        .locator("#boards svg")
        .evaluateAll((all) => all.map((it) => it.clientHeight));
      assert.ok(heights.length > 0 && Math.min(...heights) >= 70, `${heights}`);
    }
  }
});

test("six 4x4x4 games are drawn larger than twelve", async (t) => {
  const scales = [];
  for (const games of [6, 12]) {
    const args = ["tournament", ...firsts(6), "--size", "4x4x4", "--pace", "1s"];
    const viewport = { width: 1920, height: 1080 };
    const { page, referee } = await watch(t, [...args, "--concurrency", `${games}`], { viewport });
    const last = page.locator("#boards .cube").nth(games - 1);
    scales.push(await last.evaluate((cube) => cube.getScreenCTM().a));
    referee.child.kill();
  }
  assert.ok(scales[0] > 1.1 * scales[1], `${scales}`);
});

test("a run is ranked by share until it ends, and each bot keeps its reason", async (t) => {
  const [held, mute] = [await heldBot(t), await serveBot(t, () => "nonsense")];
  const roster = temporaryFile(t, "roster.toml");
  writeFileSync(roster, `bot = [{ name = "unbuilt", address = "board+exec:sh", build = "false" }]`);
  const bots = ["unbuilt", `mute=board+${mute}`, "best=builtin:perfect", `held=${held.address}`];
  const args = ["tournament", ...bots, "--roster", roster, "--games", "1", "--concurrency", "12"];
  const { page } = await watch(t, args);
  await page.locator("#table tr", { hasText: /best4000100\.0%/ }).waitFor();
  await page.locator("#table th", { hasText: "Share" }).waitFor();
  held.release();
  await status(page, "best wins");
  assert.match((await rows(page))[0], /^1 best 6 0 0 0 .*6\.0$/);
  await page.locator("#table th", { hasText: "Points" }).waitFor();
  const reasons = await page
    .locator("#forfeit-list li")
    .evaluateAll((all) => all.map((it) => it.title));
  assert.deepEqual(reasons.sort(), ["mute sent no move", "unbuilt did not compile"]);
});

test("the chart of a test shows forfeits apart from the games that decide it", async (t) => {
  const flaky = await serveBot(t, (cells) => {
    const marks = cells.filter((cell) => cell !== " ").length;
    if (marks >= 2 && cells[8] === "X") return "nonsense";
    return cells.with(cells.indexOf(" "), marks % 2 ? "O" : "X").join("");
  });
  const held = await heldBot(t);
  const bots = ["--x", `new=${held.address}`, "--o", `old=board+${flaky}`, "--seed", "1"];
  const { page } = await watch(t, [...bots, "--sprt", "0,50", "--openings", "random:3"]);
  await status(page, "Live");
  held.release();
  await status(page, "new fails the test");
  assert.match(await page.locator("#estimate").textContent(), /Elo \+\d+, counting forfeits/);
  await page.getByText("Forfeits cannot make a test pass").waitFor();
  const end = (name) =>
    page.locator(`#chart .${name}`).evaluate((it) => it.getPointAtLength(it.getTotalLength()).y);
  assert.ok((await end("course")) <= (await end("upper")));
  assert.ok((await end("played-out")) >= (await end("lower")));
  assert.ok(Math.abs((await end("latest")) - (await end("played-out"))) < 0.01);
});

test("a finished record that is resumed shows its result", async (t) => {
  const match = `--x a=builtin:perfect --o b=builtin:first --games 2 --record ${temporaryFile(t, "r.jsonl")}`;
  await startReferee(t, match.split(" ")).exit;
  // Only at a terminal does the referee stay once it has nothing to play.
  const terminal = spawn(
    "script",
    ["-qec", `exec "$REFEREE" ${match} --resume --watch`, "/dev/null"],
    { env: { ...process.env, REFEREE } },
  );
  t.after(() => terminal.stdin.end("\x03"));
  let [shown, found] = ["", null];
  for await (const text of terminal.stdout.iterator({ destroyOnReturn: false })) {
    if ((found = /open (http:\S+\/)/.exec((shown += text)))) break;
  }
  terminal.stdout.resume();
  const page = await newPage(t);
  await page.goto(found[1]);
  await status(page, "a wins 2–0");
  await page.getByText("2 of 2 games played").waitFor();
  await page.getByText("No game is in play.").waitFor();
});
