// However a run ends, the terminal, the report, the live page and the play page say the same
// as the exit code.
import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { play } from "./playing.js";
import { freePort, newPage, serveBot, startReferee, temporaryFile } from "./support.js";

const MATCH = "--x a=builtin:perfect --o b=builtin:first --games 2";
const FOUR = "builtin:perfect builtin:greedy builtin:random builtin:first --games 1 --seed 1";
const LEVEL = [..."abcd"].map((name) => `${name}=builtin:random`).join(" ");
const ENDINGS = [
  [MATCH, 0, "good", "a wins 2–0"],
  ["--x builtin:perfect --o builtin:perfect --games 2", 0, "good", "A tie, 1–1"],
  [`tournament ${LEVEL} --games 1 --seed 2`, 0, "good", "b wins on a tie-break"],
  [`${MATCH} --subject a --max-losses 0`, 0, "good", "a passes --max-losses"],
  [`${MATCH} --subject b --max-losses 0`, 1, "bad", "b fails --max-losses"],
  [`${MATCH} --sprt 0,5`, 4, "warning", "Undecided whether a passes the test"],
  [
    "match a=builtin:perfect b=builtin:first --games 6 --seed 1 --shard 1/3 --max-losses 0",
    0,
    "plain",
    "a passes --max-losses in shard 1/3, only a part of the run",
  ],
  [`tournament ${FOUR} --shard 3/3`, 0, "plain", "Shard 3/3 is only a part of the run"],
  [
    "--x b=chat+http://127.0.0.1:CLOSED#m --o builtin:first --games 2 --grace 1s",
    3,
    "warning",
    "No result: 2 games of b could not be played",
  ],
  [
    "tournament --knockout a=MUTE b=MUTE --wait 0s",
    0,
    "warning",
    "No winner: no bot made a legal move",
  ],
  [`${MATCH}00`, 130, "warning", /^Interrupted after \d+ game/],
];

for (const [command, code, tone, expected] of ENDINGS) {
  test(`${expected}`, async (t) => {
    const [file, live] = [temporaryFile(t, "report.html"), await newPage(t)];
    const mute = await serveBot(t, () => "nonsense");
    const words = command.replace("CLOSED", await freePort()).replaceAll("MUTE", mute);
    const watching = ["--watch", "--pace", "200ms", "--html", file];
    const referee = startReferee(t, [...words.split(" "), ...watching]);
    await live.goto(await referee.address());
    if (code === 130) {
      await live.locator("#boards article").waitFor();
      referee.child.kill("SIGINT");
    }
    await live.locator("body.over").waitFor();
    const headline = await live.locator("#status").textContent();
    assert.match(headline, expected instanceof RegExp ? expected : new RegExp(`^${expected}$`));
    assert.equal(await live.locator("body").getAttribute("class"), `over ${tone}`);
    assert.match(await live.locator("#setting").textContent(), /ended 20\d\d-/);

    const ended = await referee.exit;
    assert.equal(ended.code, code, ended.stderr);
    assert.ok(ended.stdout.split("\n").includes(`${headline}.`), ended.stdout);
    await live.goto(pathToFileURL(file).href);
    const line = live.locator("#headline p");
    assert.equal(await line.textContent(), `${headline}.`);
    assert.equal((await line.getAttribute("class")) ?? "plain", tone);
  });
}

test("a person's page ends on the terminal's headline", async (t) => {
  for (const [options, code, tone, headline] of [
    ["--max-losses 0 --subject bob", 1, "bad", "bob fails --max-losses."],
    ["--games 2 --shard 1/2 --seed 1", 0, "plain", "Shard 1/2 is only a part of the run."],
    ["--games 2", 130, "warning", "Interrupted after 1 game."],
  ]) {
    const referee = startReferee(t, `--x ada=browser --o bob=builtin:first ${options}`.split(" "));
    const page = await newPage(t);
    await page.goto(await referee.address());
    await play(page, 4, 3, 5);
    if (code === 130) {
      await page.getByRole("button", { name: "Next game" }).waitFor();
      referee.child.kill("SIGINT");
    }
    await page.locator(`#match.${tone}`, { hasText: headline }).waitFor();
    const ended = await referee.exit;
    assert.equal(ended.code, code, ended.stderr);
    assert.ok(ended.stdout.split("\n").includes(headline), ended.stdout);
  }
});

test("a run that cannot start replaces the page of one that passed", async (t) => {
  const [file, page] = [temporaryFile(t, "audit.html"), await newPage(t)];
  const audit = (bot) => startReferee(t, ["audit", bot, "--max-losses", "0", "--html", file]).exit;
  assert.equal((await audit("builtin:perfect")).code, 0);
  await page.goto(pathToFileURL(file).href);
  assert.match(await page.locator("body").innerText(), /ended 20\d\d-[^]*Passed/);
  assert.equal((await audit("exec:no-such-program")).code, 3);
  await page.reload();
  const text = await page.locator("body").innerText();
  assert.ok(text.includes("no-such-program") && !text.includes("Passed"), text);
});

test("a link shows the same game after a bot has been added", async (t) => {
  const [file, record] = [temporaryFile(t, "r.html"), temporaryFile(t, "r.jsonl")];
  const bots = ["b", "c", "d"].map((name) => `${name}=builtin:random`);
  const files = ["--games", "2", "--seed", "1", "--record", record, "--html", file];
  const play = (...words) => startReferee(t, ["tournament", ...words, ...files]).exit;
  const shown = (page) => page.locator(".replay .players, .replay .moves").allTextContents();
  await play(...bots);
  const page = await newPage(t);
  await page.goto(pathToFileURL(file).href);
  await page.getByLabel("Game", { exact: true }).selectOption("9");
  await page.waitForURL(/#game=9&id=/);
  const [link, before] = [page.url(), await shown(page)];

  assert.equal((await play("a=builtin:random", ...bots, "--extend")).code, 0);
  const later = await newPage(t);
  await later.goto(link);
  assert.deepEqual(await shown(later), before);
  assert.doesNotMatch(await later.locator(".replay h3").first().textContent(), /^Game 9:/);
  await later.goto(link.replace(/id=\w+/, "id=gone"));
  await later.getByText("The game of this link is not on this page.").waitFor();
});
