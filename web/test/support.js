// Runs the real binary and a real browser for the tests.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium, firefox } from "playwright-core";

export const REFEREE =
  process.env.REFEREE ?? fileURLToPath(new URL("../../target/debug/referee", import.meta.url));
const OFFLINE_FLAGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--no-first-run",
];

export const HOSTILE = `</script><img src=x onerror="alert(1)"><!--`;

function onPath(program) {
  const places = process.env.PATH.split(delimiter).map((folder) => join(folder, program));
  return places.find(existsSync) ?? assert.fail(`these tests need \`${program}\` on the PATH`);
}

const LAUNCHERS = {
  chromium: () => chromium.launch({ executablePath: onPath("chromium"), args: OFFLINE_FLAGS }),
  // This channel drives an unmodified Firefox, over WebDriver BiDi. Playwright is pinned, since
  // from 1.65 it sends a command that Firefox 153 does not know.
  firefox: () => firefox.launch({ channel: "moz-firefox", executablePath: onPath("firefox-esr") }),
};
const browsers = {};
after(() => Promise.all(Object.values(browsers).map(async (browser) => (await browser).close())));

/**
 * A page that fails its test on any script error, dialog or breach of its security policy.
 * `browser` is "chromium" or "firefox", and the other options are Playwright's.
 */
export async function newPage(test, { browser = "chromium", ...options } = {}) {
  browsers[browser] ??= LAUNCHERS[browser]();
  const page = await (await browsers[browser]).newPage(options);
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("dialog", (dialog) => problems.push(`dialog: ${dialog.message()}`));
  page.on("console", (message) => {
    if (/Content.Security.Policy/.test(message.text())) problems.push(message.text());
  });
  test.after(async () => {
    await page.close();
    assert.deepEqual(problems, []);
  });
  return page;
}

export function temporaryFile(test, name) {
  const folder = mkdtempSync(join(tmpdir(), "referee-"));
  test.after(() => rmSync(folder, { recursive: true }));
  return join(folder, name);
}

/** Starts the referee. `address` resolves to its page, and `exit` to its code and output. */
export function startReferee(test, args) {
  const child = spawn(REFEREE, args, { stdio: ["ignore", "pipe", "pipe"] });
  test.after(() => child.kill());
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (text) => (output[stream] += text));
  }
  const exit = once(child, "close").then(([code]) => ({ code, ...output }));
  const printed = new Promise((resolve) => {
    child.stderr.on("data", () => {
      const found = /open (http:\S+)\n/.exec(output.stderr);
      if (found) resolve(found[1]);
    });
  });
  const address = () => Promise.race([printed, exit.then(({ stderr }) => assert.fail(stderr))]);
  return { address, exit, child };
}

/** Runs the referee with `--html` and opens the page, with the network off. */
export async function openReport(test, args, { code = 0, ...options } = {}) {
  const file = temporaryFile(test, "report.html");
  const ended = await startReferee(test, [...args, "--html", file]).exit;
  assert.equal(ended.code, code, ended.stderr);
  const page = await newPage(test, { offline: true, ...options });
  await page.goto(pathToFileURL(file).href);
  return page;
}

/** Serves a `board` bot whose reply is `answer(cells)`, and returns its address. */
export async function serveBot(test, answer, status = 200) {
  const server = createServer((request, response) => {
    const board = new URL(request.url, "http://bot").searchParams.get("board") ?? "";
    response.statusCode = status;
    response.end(answer([...board.replaceAll("|", "")]));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  test.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/`;
}

export async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** The cells that a board shows in some state, such as `x`, `last` or `winning`, in order. */
export async function cellsWith(board, state) {
  const numbers = (cells) => cells.map((cell) => Number(cell.dataset.cell));
  return (await board.locator(`.cell.${state}`).evaluateAll(numbers)).sort((a, b) => a - b);
}

export function cell(board, number) {
  return board.locator(`[data-cell="${number}"]`);
}
