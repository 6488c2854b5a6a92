// Finding a game in a report: its address, the filters, and what they count.
import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { cellsWith, openReport, serveBot, temporaryFile } from "./support.js";

const randomBots = (count) => Array.from({ length: count }, (_, at) => `r${at}=builtin:random`);
const heading = (page, text) => page.locator(".replay h3", { hasText: text }).first().waitFor();
const caption = (page, text) => page.locator(".caption", { hasText: text }).waitFor();
const list = (page) => page.getByLabel("Game", { exact: true });
const tally = (page) => page.locator(".tally").textContent();

/** The page of a tournament, and its games as its record has them. */
async function openTournament(t, args) {
  const record = temporaryFile(t, "games.jsonl");
  const page = await openReport(t, ["tournament", ...args, "--seed", "1", "--record", record]);
  const games = readFileSync(record, "utf8").trim().split("\n").slice(1).map(JSON.parse);
  return { page, games: games.sort((a, b) => a.game - b.game) };
}

/** Plays the first free cell, but talks nonsense in its second move if O or X has the centre. */
function serveFlakyBot(t) {
  return serveBot(t, (cells) => {
    const marks = cells.filter((cell) => cell !== " ").length;
    if (marks >= 2 && cells[4] !== " ") return "nonsense";
    return cells.with(cells.indexOf(" "), marks % 2 ? "O" : "X").join("");
  });
}

async function filter(page, bot, result) {
  await page.getByLabel("Bot", { exact: true }).selectOption(bot);
  await page.getByLabel("Result").selectOption(result);
}

function lossesOf(bot, games) {
  const loser = (game) => ({ x: game.o, o: game.x })[game.result];
  return games.filter((game) => loser(game) === bot);
}

test("the address holds the game and the move, and Back returns", async (t) => {
  const { page, games } = await openTournament(t, [...randomBots(4), "--games", "5"]);
  await list(page).selectOption("57");
  await page.waitForURL(/#game=57&id=\w+$/);
  await page.locator(".moves button").nth(2).click();
  await page.waitForURL(/#game=57&move=3&id=\w+$/);
  const [first, second, third] = games[56].moves;
  const showsMove3 = async () => {
    await heading(page, "Game 57:");
    await caption(page, "Move 3 of");
    const board = page.locator(".replay .board");
    assert.deepEqual(await cellsWith(board, "x"), [first, third].sort());
    assert.deepEqual(await cellsWith(board, "o"), [second]);
  };
  await page.reload();
  await showsMove3();

  await list(page).selectOption("12");
  await page.waitForURL(/#game=12&id=\w+$/);
  await page.goBack();
  await showsMove3();
  const address = page.url();
  await page.goBack();
  await heading(page, "Game 1:");

  await page.goto("about:blank");
  await page.goto(address);
  await showsMove3();
  const { y } = await page.locator(".replay .board").boundingBox();
  assert.ok(y > 0 && y < page.viewportSize().height, "the link must scroll to its game");
  await page.getByRole("link", { name: "Standings" }).click();
  await showsMove3();
});

test("an address opens a merged game, and says when it has no such game", async (t) => {
  const page = await openReport(t, [
    "--x",
    "builtin:first",
    "--o",
    "builtin:first",
    "--games",
    "5",
  ]);
  const file = page.url();
  await page.goto(`${file}#game=4&move=99`);
  await heading(page, "Game 4:");
  await caption(page, "Move 7 of 7");
  await page.getByText("One of 5 equal games, with the times of game 1.").waitFor();
  await page.goto(`${file}#game=6&bot=nobody&result=toString&move=x`);
  await page.getByText("Game 6 is not on this page.").waitFor();
  assert.ok(await page.locator(".replay").isHidden());
});

test("a bot's losses and its own forfeits can be listed, and its first fault is a link", async (t) => {
  const flaky = [`ada=${await serveFlakyBot(t)}`, `bob=${await serveFlakyBot(t)}`];
  const { page, games } = await openTournament(t, [...randomBots(2), ...flaky, "--games", "20"]);
  const listed = () => list(page).evaluate((it) => [...it.options].map((it) => Number(it.value)));
  const forfeitsOf = (bot) => games.filter((game) => game.faults?.[0].bot === bot);
  const expected = {
    Lost: lossesOf("ada", games),
    Forfeited: forfeitsOf("ada"),
    "Opponent forfeited": forfeitsOf("bob").filter((game) => [game.x, game.o].includes("ada")),
  };
  for (const [result, matches] of Object.entries(expected)) {
    await filter(page, "ada", result);
    assert.match(await tally(page), new RegExp(`^${matches.length} games\\.`), result);
    const numbers = matches.map((game) => game.game);
    assert.deepEqual(
      (await listed()).filter((number) => !numbers.includes(number)),
      [],
      result,
    );
  }
  await page.waitForURL(/result=opponent-forfeits/);
  await page.reload();
  assert.equal(await page.getByLabel("Result").inputValue(), "opponent-forfeits");

  const [{ game, moves }] = forfeitsOf("bob");
  await page
    .getByRole("link", { name: `first in game ${game}, move ${moves.length + 1}` })
    .last()
    .click();
  await heading(page, `Game ${game}:`);
  await heading(page, `Forfeit at move ${moves.length + 1}`);
});

test("all 8,700 games of 30 bots are on the page", async (t) => {
  const { page, games } = await openTournament(t, [...randomBots(30), "--games", "10"]);
  assert.match(await tally(page), /^8,700 games\./);
  await filter(page, "r7", "Lost");
  assert.match(await tally(page), new RegExp(`^${lossesOf("r7", games).length} games\\.`));
  assert.equal(await page.locator(".cross button").count(), 30 * 29);
});

test("a full page counts what each filter leaves out, and no cell opens nothing", async (t) => {
  for (const [bots, each] of [
    [6, 800],
    [110, 2],
  ]) {
    const { page, games } = await openTournament(t, [...randomBots(bots), "--games", `${each}`]);
    const { size } = statSync(fileURLToPath(page.url()));
    assert.ok(size < 5_000_000, `${size} bytes`);
    await filter(page, "r3", "Lost");
    const figures = /^([\d,]+) of ([\d,]+) games; ([\d,]+) left out/.exec(await tally(page));
    const [here, all, rest] = figures.slice(1).map((text) => Number(text.replace(",", "")));
    assert.deepEqual([all, here + rest], [lossesOf("r3", games).length, all]);
    const titles = await list(page).locator("option").allTextContents();
    const times = titles.map((title) => Number(/×(\d+)/.exec(title)?.[1] ?? 1));
    assert.equal(
      times.reduce((sum, next) => sum + next),
      here,
    );

    for (const at of [0, 7, 29]) {
      await page.locator(".cross button").nth(at).click();
      assert.ok(await page.locator(".replay").isVisible());
    }
  }
});

test("forfeits with different replies are listed apart", async (t) => {
  let replies = 0;
  const bot = await serveBot(t, (cells) => (cells[0] === "X" ? `oops ${++replies}` : "?"));
  const args = ["--x", "builtin:first", "--o", `board+${bot}`, "--games", "5"];
  const page = await openReport(t, args);
  const seen = new Set();
  for (const game of ["1", "2", "3", "4", "5"]) {
    await list(page).selectOption(game);
    seen.add(await page.locator(".replay dd", { hasText: "oops" }).textContent());
  }
  assert.equal(seen.size, 5);
});

test("a phone gets from a name to its games, and from a withdrawal to its cause", async (t) => {
  const long = `${"a-very-long-name-".repeat(5)}end`;
  const bots = [
    "zed=builtin:perfect",
    `${long}=builtin:random`,
    "dead=board+exec:sh -c 'read b; exit 3'",
  ];
  const viewport = { width: 390, height: 720 };
  const page = await openReport(t, ["tournament", ...bots, "--games", "20"], { viewport });
  const menu = page.getByLabel("Bot", { exact: true });
  assert.deepEqual(await menu.locator("option").allTextContents(), [
    "Any bot",
    long,
    "dead",
    "zed",
  ]);

  const figures = await page
    .locator("#standings tbody tr:first-child .name ~ td:not(:empty)")
    .evaluateAll((cells) =>
      cells.map((cell) => {
        const text = document.createRange();
        text.selectNodeContents(cell);
        return text.getBoundingClientRect().toJSON();
      }),
    );
  const gaps = figures.slice(1).map((figure, at) => figure.left - figures[at].right);
  assert.ok(Math.min(...gaps) >= 8 && figures.at(-1).right > 350, JSON.stringify(figures));
  assert.ok((await page.locator(".cross tbody tr").nth(1).boundingBox()).height < 50);

  await page.locator("#standings a", { hasText: "…" }).click();
  await page.waitForURL(/bot=a-very/);
  assert.equal(await menu.inputValue(), long);

  await page.locator("summary", { hasText: "dead: was withdrawn" }).getByRole("link").click();
  await heading(page, "was withdrawn");
  const { y, height } = await page.locator(".replay .board").boundingBox();
  assert.ok(y >= -1 && y + height <= viewport.height + 1, `${y}`);
  await page
    .locator(".replay")
    .getByRole("link", { name: /^crashed.*, first in game/ })
    .click();
  await heading(page, "crashed");
  await page.locator(".replay dd", { hasText: "exit status 3" }).waitFor();

  const game = /game=\d+/.exec(page.url())[0];
  await page.getByRole("link", { name: "Games", exact: true }).click();
  await page.waitForFunction((game) => location.hash.startsWith(`#${game}`), game);
});
