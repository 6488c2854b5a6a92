// What a report blames, and the evidence that it gives.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { cellsWith, openReport, serveBot, startReferee, temporaryFile } from "./support.js";

const LINES = "012 345 678 036 147 258 048 246".split(" ").map((line) => [...line].map(Number));

/** 1, 0 or -1 for the side that has just moved, by minimax. */
function value(cells, mark) {
  if (LINES.some((line) => line.every((at) => cells[at] === mark))) return 1;
  if (!cells.includes(" ")) return 0;
  const next = mark === "X" ? "O" : "X";
  return -Math.max(...freeCells(cells).map((at) => value(cells.with(at, next), next)));
}

function freeCells(cells) {
  return [...cells.keys()].filter((at) => cells[at] === " ");
}

/** Plays the lowest of the best cells, except on the boards in `slips`. */
function perfectBut(slips) {
  return (cells) => {
    const mark = freeCells(cells).length % 2 ? "X" : "O";
    const values = freeCells(cells).map((at) => value(cells.with(at, mark), mark));
    const best = freeCells(cells)[values.indexOf(Math.max(...values))];
    return cells.with(slips[cells.join("")] ?? best, mark).join("");
  };
}

test("a failed audit opens on its regression, with the old move and the right ones", async (t) => {
  const baseline = temporaryFile(t, "baseline.json");
  const before = await serveBot(t, perfectBut({}));
  assert.equal((await startReferee(t, ["audit", before, "--save", baseline]).exit).code, 0);
  // Against opposite corners, any edge holds, and a corner loses.
  const now = await serveBot(t, perfectBut({ "X   O   X": 2 }));
  const page = await openReport(t, ["audit", `bot=${now}`, "--baseline", baseline], { code: 1 });
  assert.equal(await page.locator("section").first().getAttribute("id"), "games");
  assert.match(await page.locator(".replay h3").textContent(), /^Regression 1: bot now plays 0,2/);
  const board = page.locator(".replay .board");
  assert.deepEqual(await cellsWith(board, "wrong"), [2]);
  assert.deepEqual(await cellsWith(board, "former"), [1]);
  assert.deepEqual(await cellsWith(board, "better"), [1, 3, 5, 7]);

  // The centre is still the one right answer to a corner, though it can now be beaten from there.
  await page.getByLabel("Game", { exact: true }).selectOption({ index: 2 });
  assert.match(await page.locator(".replay h3").textContent(), /can now be beaten/);
  await page.getByText("It still plays 1,1 here, and goes wrong later.").waitFor();
  assert.deepEqual(await cellsWith(board, "free.better"), [4]);
  assert.deepEqual(await cellsWith(board, "wrong"), []);
  assert.ok(!(await cellsWith(board, "last")).includes(4));
});

test("a Node bot's error is shown, however deep its stack, with a way to the rest", async (t) => {
  for (const depth of [10, 100]) {
    const bot = temporaryFile(t, "bot.cjs");
    writeFileSync(
      bot,
      `Error.stackTraceLimit = ${depth};
       const think = (depth) => (depth ? think(depth - 1) : undefined.cell);
       require("readline").createInterface(process.stdin).on("line", () => think(${depth} - 8));`,
    );
    const args = ["--x", `board+exec:node ${bot}`, "--o", "builtin:first"];
    const error = "TypeError: Cannot read properties of undefined (reading 'cell')";
    assert.ok((await startReferee(t, args).exit).stdout.includes(error));
    const faults = (await openReport(t, args)).locator("#faults");
    await faults.locator("dd", { hasText: error }).waitFor();
    assert.ok(await faults.locator("pre").isHidden());
    await faults.getByText("More of the stderr").click();
    await faults.locator("pre", { hasText: "node:internal" }).waitFor();
  }
});

test("an error page shows its words and not its styles, with a way to the rest", async (t) => {
  const styles = `<style>${"body { margin: 0 }\n".repeat(500)}</style>`;
  const words = `<h1>KeyError at /move</h1><p>${"Some frame. ".repeat(100)}The last word.</p>`;
  for (const start of ["<!DOCTYPE html>", "<!-- debug page -->", ""]) {
    const bot = await serveBot(t, () => start + styles + words, 500);
    const page = await openReport(t, ["--x", bot, "--o", "builtin:first"]);
    const faults = page.locator("#faults");
    await faults.locator("dd", { hasText: /^"KeyError at \/move Some frame/ }).waitFor();
    await faults.getByText("More of the reply").click();
    await faults.locator("pre", { hasText: "The last word." }).waitFor();
    assert.doesNotMatch(await faults.textContent(), /margin/);
  }
});

test("a move that the opening forced is not blamed", async (t) => {
  const bots = ["--x", "builtin:perfect", "--o", "builtin:perfect"];
  const page = await openReport(t, [...bots, "--opening", "0,1", "--notation", "cells"]);
  assert.doesNotMatch(await page.locator(".replay").textContent(), /\?\?|lost the game/);
  await page.getByRole("button", { name: "The opening left O a lost position." }).click();
  assert.deepEqual(await cellsWith(page.locator(".replay .board"), "o"), [1]);
  assert.deepEqual(await cellsWith(page.locator(".replay .board"), "wrong"), []);
});
