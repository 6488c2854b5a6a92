import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { cellsWith, openReport, temporaryFile } from "./support.js";

test("a student's page shows the main mistake on a phone's first screen", async (t) => {
  const folder = join(temporaryFile(t, "pages"), "a b");
  const viewport = { width: 390, height: 700 };
  const args = ["grade", "ada #1=builtin:first", "--feedback", folder];
  const page = await openReport(t, args, { viewport });
  await page.getByRole("link", { name: "ada #1" }).click();

  const first = page.locator("#first");
  assert.equal(await first.locator("h3").textContent(), "Your program missed a win");
  const board = first.locator(".layers");
  const box = await board.boundingBox();
  assert.ok(box.y + box.height <= viewport.height);
  assert.equal((await cellsWith(board, "wrong")).length, 1);
  assert.notDeepEqual(await cellsWith(board, "better"), []);
  assert.ok(await page.evaluate("document.documentElement.scrollWidth <= innerWidth"));
});
