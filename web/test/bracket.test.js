// A knockout's bracket in the report.
import assert from "node:assert/strict";
import { test } from "node:test";
import { openReport } from "./support.js";

const BOTS = [..."abcd"].map((name) => `${name}=builtin:first`).concat("e=builtin:perfect");
const KNOCKOUT = ["tournament", "--knockout", ...BOTS, "--games", "2", "--seed", "1"];

test("the bracket says who went through and why, and a tie opens its games", async (t) => {
  const page = await openReport(t, KNOCKOUT);
  await page.getByText("e wins the knockout.").waitFor();
  const rounds = page.locator(".bracket h3");
  assert.deepEqual(await rounds.allTextContents(), ["Quarter-finals", "Semi-finals", "Final"]);
  const through = await page.locator(".bracket .through span").allTextContents();
  assert.equal(through.join(""), "aebc" + "eb" + "e");
  const level = page.locator(".tie", { hasText: "Level: through as the higher seed" });
  assert.match(await level.textContent(), /^2b23c2/);

  const middle = async (tie) => {
    const box = await page.locator(".tie").nth(tie).boundingBox();
    return box.y + box.height / 2;
  };
  assert.ok(Math.abs((await middle(4)) - ((await middle(0)) + (await middle(1))) / 2) < 2);
  await level.click();
  assert.match(await page.locator(".tally").textContent(), /^4 games\./);
  assert.equal(await page.locator("#cross").count(), 0);
});

test("on a phone the bracket scrolls, and the page does not", async (t) => {
  const page = await openReport(t, KNOCKOUT, { viewport: { width: 390, height: 800 } });
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  await page.locator(".tie").last().click();
  assert.match(await page.evaluate(() => location.hash), /bot=e/);
});

test("the final of 30 bots with long names is in view", async (t) => {
  const bots = Array.from({ length: 30 }, (_, at) => `autumn-term-student-${at}=builtin:random`);
  const viewport = { width: 1024, height: 768 };
  const page = await openReport(t, ["tournament", "--knockout", ...bots], { viewport });
  assert.equal(await page.locator(".round").count(), 5);
  const box = page.locator("#bracket .scroll");
  assert.ok(await box.evaluate((it) => it.scrollWidth <= it.clientWidth));
});
