import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { test } from "node:test";
import { AGAINST_FIRST, play, sitDown, status } from "./playing.js";
import * as support from "./support.js";

const { cell, cellsWith, freePort, HOSTILE, newPage, startReferee, temporaryFile } = support;

test("a reload keeps the game, and the page sees the result of each game", async (t) => {
  const { referee, page } = await sitDown(t, [...AGAINST_FIRST, "--games", "2"]);
  await play(page, 4);
  await page.reload();
  await status(page, "Your turn");
  assert.deepEqual([await cellsWith(page, "x"), await cellsWith(page, "o.last")], [[4], [0]]);
  await play(page, 3, 5);
  await status(page, "You win as X.");
  assert.deepEqual(await cellsWith(page, "winning"), [3, 4, 5]);

  await page.getByRole("button", { name: "Next game" }).click();
  await play(page, 3, 4, 8);
  await status(page, "bob wins as O.");
  await page.getByText("The referee has finished.").waitFor();
  const { code, stdout } = await referee.exit;
  assert.equal(code, 0);
  assert.deepEqual(
    JSON.parse(stdout).standings.map((bot) => bot.wins),
    [1, 1],
  );
});

test("a move can be made with the keyboard alone", async (t) => {
  const { page } = await sitDown(t, AGAINST_FIRST);
  await status(page, "Your turn");
  for (const key of ["ArrowDown", "ArrowRight", "Enter"]) {
    await page.keyboard.press(key);
  }
  await page.locator(".cell.o").waitFor();
  assert.deepEqual(await cellsWith(page, "x"), [4]);
});

test("a reminder comes every 30 seconds, with a sound unless muted", async (t) => {
  const referee = startReferee(t, AGAINST_FIRST);
  const page = await newPage(t);
  await page.clock.install({ time: 0 });
  await page.clock.pauseAt(60_000);
  await page.addInitScript(() => {
    window.tones = 0;
    const start = OscillatorNode.prototype.start;
    OscillatorNode.prototype.start = function (...when) {
      window.tones += 1;
      start.apply(this, when);
    };
  });
  await page.goto(await referee.address());
  await status(page, "Your turn");
  await page.getByRole("status").click();
  const after = async (ms) => {
    await page.clock.runFor(ms);
    return page.evaluate(() => [document.title, window.tones]);
  };
  assert.deepEqual(await after(29_000), ["Your turn · referee", 0]);
  assert.deepEqual(await after(1_000), ["(1) Still your turn · referee", 2]);
  await page.getByLabel("Sound").uncheck();
  assert.deepEqual(await after(30_000), ["(2) Still your turn · referee", 2]);
});

test("only the page itself, with its secret, can see or move", async (t) => {
  const { referee, page } = await sitDown(t, AGAINST_FIRST);
  await status(page, "Your turn");
  const address = await referee.address();
  const send = async (path, headers, move) => {
    const sent = request(new URL(path, address), { method: move ? "POST" : "GET", headers });
    const [response] = await once(sent.end(JSON.stringify(move)), "response");
    return response.resume().statusCode;
  };
  const move = { game: 1, ply: 0, cell: 8 };
  assert.equal(new URL(address).hostname, "127.0.0.1");
  for (const path of ["/", "/state", "/guess/", "/guess/state"]) {
    assert.equal(await send(path), 403, path);
  }
  assert.equal(await send("state", { host: "elsewhere.test" }), 403);
  assert.equal(await send("/guess/move", {}, move), 403);
  assert.equal(await send("move", { origin: "http://elsewhere.test" }, move), 403);
  assert.equal(await send("move", { origin: "null" }, move), 403);
  assert.equal(await send("move", {}, { ...move, ply: 2 }), 409);
  assert.equal(await send("move", {}, { cell: "a1" }), 400);
  assert.equal(await send("move", { origin: new URL(address).origin }, move), 200);
  await cell(page, 8).and(page.locator(".x")).waitFor();
});

test("two people play 4x4x4 over APL and chat", async (t) => {
  const peer = `127.0.0.1:${await freePort()}`;
  const record = temporaryFile(t, "game.jsonl");
  const cube = ["--size", "4x4x4", "--wait", "30s"];
  const hostArgs = ["--x", `apl+listen://${peer}`, "--o", "bob=browser", "--record", record];
  const [host, guest] = await Promise.all([
    sitDown(t, [...hostArgs, ...cube]),
    sitDown(t, ["--x", "ada=browser", "--o", `apl+tcp://${peer}`, ...cube]),
  ]);
  const chat = async (from, to, words) => {
    await from.page.getByLabel("Message").fill(words);
    await from.page.keyboard.press("Enter");
    await to.page.getByRole("log").getByText(words).waitFor();
  };

  await play(guest.page, 0);
  await chat(guest, host, "good luck");
  const guestView = await cell(guest.page, 63).getAttribute("transform");
  await host.page.locator(".cube").press("ArrowRight");
  await play(host.page, 1);
  await chat(host, guest, HOSTILE);
  assert.deepEqual(await cellsWith(guest.page, "last"), [1]);
  assert.equal(await cell(guest.page, 63).getAttribute("transform"), guestView);
  await host.page.getByRole("button", { name: "Layers" }).click();
  for (const [seat, number] of [
    [guest, 21],
    [host, 12],
    [guest, 42],
    [host, 2],
    [guest, 63],
  ]) {
    await play(seat.page, number);
  }

  for (const { page, referee } of [host, guest]) {
    await status(page, /wins? as X/);
    assert.deepEqual(await cellsWith(page, "winning"), [0, 21, 42, 63]);
    assert.equal(await page.locator("img").count(), 0);
    assert.equal((await referee.exit).code, 0);
  }
  const game = JSON.parse(readFileSync(record, "utf8").split("\n")[1]);
  assert.deepEqual([game.moves, game.result], [[0, 1, 21, 12, 42, 2, 63], "x"]);
  assert.deepEqual(
    game.chat.map((line) => line.seat),
    ["x", "o"],
  );
});
