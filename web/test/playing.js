// What the tests of the play page share.
import { newPage, startReferee } from "./support.js";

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
