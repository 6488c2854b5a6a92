import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { test } from "node:test";
import { AGAINST_FIRST, centreOf, movesHeld, PHONE, play, sitDown, status } from "./playing.js";
import { cellsWith } from "./support.js";

const LAPTOP = { viewport: { width: 1366, height: 650 } };
const CUBE = [...AGAINST_FIRST, "--size", "4x4x4"];

async function tap(page, number, dx = 0) {
  const [x, y] = await centreOf(page, number);
  await page.touchscreen.tap(x + dx, y);
}

async function dragCube(page, dx, dy) {
  const [x, y] = await centreOf(page, 26);
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + dx, y + dy, { steps: 3 });
  await page.mouse.up();
}

/** The cells whose centre shows something else. */
function coveredCells(page) {
  return page.locator(".cell").evaluateAll((cells) =>
    cells
      .filter((cell) => {
        const { x, y, width, height } = cell.querySelector(".ground").getBoundingClientRect();
        return document.elementFromPoint(x + width / 2, y + height / 2)?.closest(".cell") !== cell;
      })
      .map((cell) => cell.dataset.cell),
  );
}

for (const rules of [
  ["--size", "15x15", "--k", "5"],
  ["--rules", "renju"],
]) {
  test(`by touch, only a cell that was chosen is played (${rules.join(" ")})`, async (t) => {
    const { page } = await sitDown(t, [...AGAINST_FIRST, ...rules], PHONE);
    await status(page, "Your turn");
    await tap(page, 112, 13);
    assert.deepEqual([await cellsWith(page, "selected"), await movesHeld(page)], [[113], []]);
    await tap(page, 112);
    assert.deepEqual([await cellsWith(page, "selected"), await movesHeld(page)], [[112], []]);
    await page.getByRole("button", { name: "Play 7,7" }).tap();
    await page.locator(".cell.o").waitFor();

    for (const dx of [0, 7, -7]) await tap(page, 112, dx);
    assert.deepEqual([await cellsWith(page, "selected"), await movesHeld(page)], [[], [112, 0]]);
    for (let taps = 0; taps < 4; taps += 1) await tap(page, 50);
    await page.locator('.o[data-cell="1"]').waitFor();
    assert.deepEqual(await movesHeld(page), [112, 0, 50, 1]);
  });
}

test("a large cell takes one tap, and a taken one passes it to no neighbour", async (t) => {
  const { page } = await sitDown(t, AGAINST_FIRST, PHONE);
  await status(page, "Your turn");
  await tap(page, 4);
  await page.locator(".cell.o").waitFor();
  const { width } = await page.locator('[data-cell="0"]').boundingBox();
  await tap(page, 0, width / 2 - 2);
  assert.deepEqual(await movesHeld(page), [4, 0]);
});

test("a double click on a column drops one mark", async (t) => {
  const { page } = await sitDown(t, [...AGAINST_FIRST, "--rules", "gravity"]);
  await status(page, "Your turn");
  const [x, y] = await centreOf(page, 3);
  const input = await page.context().newCDPSession(page);
  const timestamp = Date.now() / 1000;
  for (const clickCount of [1, 2]) {
    for (const type of ["mousePressed", "mouseReleased"]) {
      const event = { type, x, y, button: "left", clickCount, timestamp };
      await input.send("Input.dispatchMouseEvent", event);
    }
    await page.locator(".cell.o").waitFor();
  }
  assert.deepEqual(await movesHeld(page), [38, 31]);
});

test("the board stays where it is from turn to turn", async (t) => {
  const silent = createServer((socket) => socket.resume().on("error", () => {}));
  await once(silent.listen(0, "127.0.0.1"), "listening");
  t.after(() => silent.close());
  const slow = `${"long-name-".repeat(4)}=http://127.0.0.1:${silent.address().port}`;
  const args = ["--x", "browser", "--o", slow, "--size", "15x15", "--k", "5", "--clock", "10m"];
  const { page } = await sitDown(t, [...args, "--wait", "0s"], PHONE);
  await page.locator(".cell").first().waitFor();
  const before = await centreOf(page, 112);
  await status(page, "Your turn");
  await tap(page, 112);
  assert.deepEqual(await centreOf(page, 112), before);
  await tap(page, 112);
  await status(page, "Waiting for long-name");
  assert.deepEqual(await centreOf(page, 112), before);
});

test("however the cube is turned, every cell can be seen and clicked", async (t) => {
  const { page } = await sitDown(t, CUBE, LAPTOP);
  await play(page, 58, 21);
  await page.locator('.o[data-cell="1"]').waitFor();
  const first = await centreOf(page, 63);
  assert.deepEqual(await coveredCells(page), []);
  for (const [dx, dy] of [
    [0, 90],
    [104, 0],
    [0, -200],
    [-78, 0],
    [40, 90],
  ]) {
    await dragCube(page, dx, dy);
    assert.deepEqual(await coveredCells(page), [], `after ${dx}, ${dy}`);
    const planesOverLast = await page.locator(".last").evaluate((last) => {
      const { x, y, width, height } = last.querySelector(".ground").getBoundingClientRect();
      const centre = new DOMPoint(x + width / 2, y + height / 2);
      const covers = (plane) =>
        plane.isPointInFill(centre.matrixTransform(plane.getScreenCTM().inverse()));
      return [...document.querySelectorAll(".plane:not(.latest)")].filter(covers).length;
    });
    assert.equal(planesOverLast, 0);
  }
  assert.notDeepEqual(await centreOf(page, 63), first);
  await page.mouse.click(...(await centreOf(page, 37)));
  assert.deepEqual(await movesHeld(page), [58, 0, 21, 1, 37, 2]);
  await page.getByRole("button", { name: "Reset view" }).click();
  assert.deepEqual(await centreOf(page, 63), first);
});

test("in 3D a tap selects, and the whole board fits a small screen in both views", async (t) => {
  for (const screen of [LAPTOP, PHONE]) {
    const { page } = await sitDown(t, CUBE, screen);
    await status(page, "Your turn");
    for (const view of ["Layers", "3D"]) {
      await page.getByRole("button", { name: view }).click();
      const { y, height } = await page.locator("#board").boundingBox();
      assert.ok(y + height <= screen.viewport.height, `${view} ends at ${y + height}`);
    }
    if (!screen.hasTouch) continue;
    await tap(page, 37);
    assert.deepEqual(await movesHeld(page), []);
    await page.getByRole("button", { name: "Play 2,1,1" }).tap();
    assert.deepEqual(await movesHeld(page), [37, 0]);
  }
});
