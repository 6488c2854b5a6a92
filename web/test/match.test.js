import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { AGAINST_FIRST, meet, next, notice, open, play, sitDown, status } from "./playing.js";
import { cellsWith, newPage, startReferee, temporaryFile } from "./support.js";

function clocks(page) {
  return page.getByRole("timer").allTextContents();
}

test("when the referee is killed, the headline says so and the board locks", async (t) => {
  const { referee, page } = await sitDown(t, [...AGAINST_FIRST, "--clock", "10m"]);
  await status(page, "Your turn");
  referee.child.kill("SIGKILL");
  await status(page, "The referee is gone");
  assert.deepEqual(await cellsWith(page, "playable"), []);
  const stopped = await clocks(page);
  await sleep(1500);
  assert.deepEqual(await clocks(page), stopped);
  assert.equal(await page.title(), "referee");
});

test("a second tab shows the game that the first has gone on to", async (t) => {
  const { referee, page } = await sitDown(t, [...AGAINST_FIRST, "--games", "3"]);
  await play(page, 4, 3, 5);
  const early = await open(t, referee);
  await status(early, "You win as X.");
  await next(page);
  await play(page, 8);
  for (const tab of [early, await open(t, referee)]) {
    await tab.getByText("Game 2 of 3").waitFor();
    await status(tab, "Your turn");
    assert.deepEqual(await cellsWith(tab, "x"), [8]);
  }
});

test("a person's clock starts when they see the game, and then runs out", async (t) => {
  const page = await newPage(t);
  const referee = startReferee(t, [...AGAINST_FIRST, "--games", "2", "--clock", "4s"]);
  const address = await referee.address();
  await sleep(4500);
  await page.goto(address);
  await page.getByText("Game 1 of 2").waitFor();
  await status(page, "Your turn");
  await status(page, "bob wins as O.");
  await notice(page, "ada did not answer within the 4s left on its clock.");
  assert.deepEqual(await clocks(page), ["0:00", "0:04"]);
  await sleep(4500);
  await next(page);
  await page.getByText("Game 2 of 2").waitFor();
  await status(page, "Your turn");
  await page.getByText("bob wins 2–0.").waitFor();
});

test("a match shows both clocks, the game, the score and the winner, across a resume", async (t) => {
  const record = temporaryFile(t, "games.jsonl");
  const args = [...AGAINST_FIRST, "--games", "3", "--clock", "10m", "--record", record];
  const { referee, page } = await sitDown(t, args);
  await page
    .getByRole("timer")
    .filter({ hasText: /^9:5\d$/ })
    .waitFor();
  assert.equal((await clocks(page))[1], "10:00");
  await play(page, 4, 3, 5);
  await next(page);
  await page.getByText("Game 2 of 3").waitFor();
  await page.getByText("You have won 1, tied 0 and lost 0.").waitFor();
  referee.child.kill("SIGINT");
  await status(page, "The game was abandoned");
  await referee.exit;

  const resumed = startReferee(t, [...args, "--resume"]);
  await page.goto(await resumed.address());
  await play(page, 3, 4, 8);
  await next(page);
  assert.equal(await page.locator("#match").textContent(), "");
  await play(page, 4, 3, 5);
  await page.getByText(/ wins 2–1\./).waitFor();
  await resumed.exit;
});

test("over apl, a late guest loses no time, and chat and a move survive a stall", async (t) => {
  const { hostPage, guest, relay } = await meet(t, ["--size", "4x4x4", "--clock", "5m"]);
  await notice(hostPage, "ada has not opened this game yet.");
  await sleep(1500);
  assert.deepEqual(await clocks(hostPage), ["5:00", "5:00"]);
  const guestPage = await open(t, guest);
  await hostPage
    .getByRole("timer")
    .filter({ hasText: /^4:5\d$/ })
    .waitFor();

  await guestPage.getByLabel("Message").fill("Grüße");
  const stalled = relay.stall(1500);
  await guestPage.keyboard.press("Enter");
  await play(guestPage, 12);
  await stalled;
  await status(hostPage, "Your turn");
  assert.deepEqual(await cellsWith(hostPage, "x"), [12]);
  assert.equal(await hostPage.getByRole("log").textContent(), "X ada: Grüße");
  assert.equal(await guestPage.getByRole("log").textContent(), "X Grüße");

  guest.child.kill("SIGINT");
  await status(hostPage, "You win as O.");
  await notice(hostPage, "ada left the game.");
});

test("over apl, different boards call the game off", async (t) => {
  const { host, hostPage, guest } = await meet(t, ["--size", "3x3x3"], ["--size", "4x4x4"]);
  await status(hostPage, "The game was called off");
  await notice(hostPage, "plays 3x3x3, 3 in a row, but this end plays 4x4x4, 4 in a row");
  assert.deepEqual([(await host.exit).code, (await guest.exit).code], [3, 3]);
});

test("a peer that is no referee is sent ASCII, and the page shows what was sent", async (t) => {
  const original = createServer();
  await once(original.listen(0, "127.0.0.1"), "listening");
  t.after(() => original.close());
  const connected = once(original, "connection");
  const peer = `bob=apl+tcp://127.0.0.1:${original.address().port}`;
  const { page } = await sitDown(t, ["--x", "ada=browser", "--o", peer]);
  const [socket] = await connected;
  await page.getByLabel("Message").fill("Grüße");
  await page.keyboard.press("Enter");
  assert.equal(String(await once(socket, "data")), "ada: Gr??e\n");
  await page.getByRole("log").getByText("Gr??e").waitFor();
  socket.end();
  await status(page, "The game was broken off.");
  await notice(page, "bob left the game.");
});

test("over apl, a winning move that is lost on its way wins at neither end", async (t) => {
  const { host, hostPage, guest, relay } = await meet(t, ["--size", "3x3"]);
  const guestPage = await open(t, guest);
  for (const [ply, cell] of [0, 3, 1, 4].entries())
    await play(ply % 2 ? hostPage : guestPage, cell);
  await status(guestPage, "Your turn");
  relay.lose();
  await play(guestPage, 2);
  for (const page of [hostPage, guestPage]) {
    await status(page, "The game was called off");
    await notice(page, "the connection was lost");
    await page.getByText(/^No result: 1 game of (ada|bob) /).waitFor();
  }
  await notice(guestPage, "bob may not have got the last move");
  assert.deepEqual([(await host.exit).code, (await guest.exit).code], [3, 3]);
});

test("a phone knows the other person's name, sees new chat, and loses none", async (t) => {
  const { hostPage, guest } = await meet(t, ["--size", "3x3", "--clock", "10m"]);
  const phone = await open(t, guest, { viewport: { width: 390, height: 720 } });
  await status(hostPage, "Waiting for ada");
  const labels = phone.locator(".player > span");
  await labels.filter({ hasText: "O bob" }).waitFor();
  assert.equal(await labels.first().textContent(), "X You (ada)");
  assert.ok(await labels.first().evaluate((it) => it.scrollWidth <= it.clientWidth));

  for (let line = 1; line <= 9; line++) {
    await hostPage.getByLabel("Message").fill(`line ${line}`);
    await hostPage.keyboard.press("Enter");
    await phone.locator("#said", { hasText: `line ${line}` }).waitFor();
  }
  const { y, height } = await phone.locator("#said").boundingBox();
  assert.ok(y + height <= 720, `${y}`);
  const log = phone.getByRole("log");
  assert.ok(await log.evaluate((it) => it.scrollTop > 0));
  await log.evaluate((it) => it.scrollTo(0, 0));
  await phone.getByLabel("Message").fill("half a thou");
  for (const [ply, cell] of [0, 3, 1, 4, 2].entries()) await play(ply % 2 ? hostPage : phone, cell);
  await status(phone, "You win as X.");
  await status(hostPage, "ada wins as X.");
  await hostPage.getByText("ada wins 1–0.").waitFor();
  assert.equal(await log.evaluate((it) => it.scrollTop), 0);
  assert.ok(await phone.getByLabel("Message").isVisible());
  assert.equal(await phone.getByLabel("Message").inputValue(), "half a thou");
});
