// What the tests of the play page share.
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { freePort, newPage, startReferee } from "./support.js";

export const AGAINST_FIRST = ["--x", "ada=browser", "--o", "bob=builtin:first", "--format", "json"];
export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };

export async function sitDown(t, args, options) {
  const referee = startReferee(t, args);
  const page = await newPage(t, options);
  await page.goto(await referee.address());
  return { referee, page };
}

export async function play(page, ...cells) {
  for (const number of cells) {
    await page.locator(`.playable[data-cell="${number}"]`).click();
    await page.locator(`[data-cell="${number}"]:not(.free)`).waitFor();
  }
}

export function status(page, text) {
  return page.getByRole("status").filter({ hasText: text }).waitFor();
}

export function centreOf(page, number) {
  return page.evaluate((number) => {
    const ground = document.querySelector(`[data-cell="${number}"] .ground`);
    const { x, y, width, height } = ground.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
  }, number);
}

/** The moves that the referee holds, once it has dealt with all that the page has sent. */
export async function movesHeld(page) {
  await page.waitForTimeout(300);
  return page.evaluate(async () => (await (await fetch("state")).json()).game.moves);
}

export function next(page) {
  return page.getByRole("button", { name: "Next game" }).click();
}

export function notice(page, text) {
  return page.getByRole("alert").filter({ hasText: text }).waitFor();
}

/** A port that leads to `port`. `stall` holds up what the dialler sends, and `lose` drops it from its next move on. */
async function relayTo(t, port) {
  const sockets = [];
  const server = createServer((near) => {
    const far = connect(port, "127.0.0.1");
    near.pipe(far).pipe(near);
    for (const socket of [near, far]) socket.on("error", () => {});
    sockets.push(near, far);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  const stall = async (ms) => {
    sockets[1].cork();
    await sleep(ms);
    sockets[1].uncork();
  };
  const lose = () => {
    let isLost = false;
    sockets[0]
      .unpipe(sockets[1])
      .resume()
      .on("data", (bytes) => {
        isLost ||= bytes.includes("took_us");
        if (!isLost) sockets[1].write(bytes);
      });
  };
  return { port: server.address().port, stall, lose };
}

/** Two referees joined by `apl`, neither of which is told the other's name. The host's page is open. */
export async function meet(t, guestArgs, hostArgs = guestArgs) {
  const port = await freePort();
  const listen = `apl+listen://127.0.0.1:${port}`;
  const host = startReferee(t, ["--x", listen, "--o", "bob=browser", ...hostArgs]);
  const hostPage = await newPage(t);
  await hostPage.goto(await host.address());
  const relay = await relayTo(t, port);
  const dial = `apl+tcp://127.0.0.1:${relay.port}`;
  const guest = startReferee(t, ["--x", "ada=browser", "--o", dial, ...guestArgs]);
  return { host, hostPage, guest, relay };
}

export async function open(t, referee, options) {
  const page = await newPage(t, options);
  await page.goto(await referee.address());
  return page;
}
