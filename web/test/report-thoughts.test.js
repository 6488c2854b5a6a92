// What a replay shows of a bot's thinking, and the plot of a sweep.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { HOSTILE, openReport, temporaryFile } from "./support.js";

const THINKER = `turn=0
while read -r last; do read -r count; read -r move
while [ $((count -= 1)) -gt 0 ]; do read -r other; done
turn=$((turn + 1)); echo "thought $turn" '${HOSTILE}' >&2; echo $move eval -$turn.5; done`;

function written(t, name, text) {
  const file = temporaryFile(t, name);
  writeFileSync(file, text);
  return file;
}

const labels = (page, title) =>
  page.getByRole("img", { name: title }).locator("circle title").allTextContents();

test("a move shows its own message and log as text, and the evaluations are charted", async (t) => {
  const bot = `codingame+exec:sh ${written(t, "bot.sh", THINKER)}`;
  const args = ["--x", bot, "--o", "builtin:first", "--logs", "--timeout", "30s"];
  const page = await openReport(t, args);
  await page.locator(".moves button").nth(2).click();
  assert.deepEqual(await page.locator("pre.log").allTextContents(), [
    "eval -2.5",
    `thought 2 ${HOSTILE}`,
  ]);
  const evaluations = await labels(page, "Its own evaluation");
  assert.deepEqual(evaluations.slice(0, 2), ["Move 1: -1.5", "Move 3: -2.5"]);
  const moves = await page.locator(".moves button").count();
  assert.equal((await labels(page, "Milliseconds for each move")).length, moves);
});

test("a sweep's plot has the rating of each value, as the standings do", async (t) => {
  const entry = `[[bot]]\nname = "b"\naddress = "builtin:{kind}"
    vary = { kind = ["random", "perfect"] }`;
  const roster = written(t, "roster.toml", entry);
  const page = await openReport(t, ["tournament", "--roster", roster, "--games", "20"]);
  const points = await labels(page, "Elo of b against kind");
  assert.match(points[0], /^kind = random: -\d+ ±\d+$/);
  const [, rating] = /^kind = perfect: (\d+) ±\d+$/.exec(points[1]);
  const row = page.getByRole("row", { name: /b-kindperfect/ }).first();
  assert.match(await row.textContent(), new RegExp(`\\+${rating}`));
});
