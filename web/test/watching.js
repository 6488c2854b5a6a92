// What the tests of the live page share.
import { once } from "node:events";
import { createServer } from "node:net";
import { newPage, startReferee } from "./support.js";

const PROJECTOR = { viewport: { width: 1366, height: 650 } };
export const firsts = (count) =>
  Array.from({ length: count }, (_, n) => `bot-${n + 1}=builtin:first`);

/** A bot that takes the lowest free cell, and makes no move until `release` is called. */
export async function heldBot(t) {
  const waiting = [];
  let isReleased = false;
  const server = createServer((socket) => {
    socket.on("error", () => {});
    socket.setEncoding("utf8").on("data", (line) => {
      const cells = [...line.replace(/[|\r\n]/g, "")];
      const marks = cells.filter((cell) => cell !== " ").length;
      cells[cells.indexOf(" ")] = marks % 2 ? "O" : "X";
      const answer = () => socket.write(`|${cells.join("")}|\n`);
      if (isReleased) answer();
      else waiting.push(answer);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  const step = async () => {
    while (waiting.length === 0) await new Promise((resume) => setTimeout(resume, 10));
    waiting.shift()();
  };
  const release = () => {
    isReleased = true;
    for (const answer of waiting.splice(0)) answer();
  };
  return { address: `board+tcp://127.0.0.1:${server.address().port}`, step, release };
}

export async function watch(t, args, options = PROJECTOR) {
  const page = await newPage(t, options);
  // A held bot would hold its unscored first move too.
  const referee = startReferee(t, [...args, "--timeout", "2m", "--wait", "0s", "--watch"]);
  await page.goto(await referee.address());
  return { page, referee };
}

export const status = (page, text) => page.locator("#status", { hasText: text }).waitFor();
export const rows = (page) =>
  page
    .locator("#table tbody tr")
    .evaluateAll((all) => all.map((row) => [...row.cells].map((it) => it.textContent).join(" ")));
