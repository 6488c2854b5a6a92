// The list of games and the replay of the chosen one, both of which follow the page's address.
import { count, fill, html } from "referee/dom.js";
import { Address } from "referee/report/address.js";
import { describeFor, Filters } from "referee/report/filters.js";
import { Replay, titleOf } from "referee/report/replay.js";

/** @import { Size } from "referee/board/cells.js" */
/** @import { View } from "referee/report/address.js" */
/** @import { Results } from "referee/report/filters.js" */
/** @import { Game } from "referee/report/replay.js" */

export class Games {
  element = html("div", { class: "games" });
  #games;
  #played;
  #hasOnePairing;
  #replay;
  #filters;
  #address = new Address();
  /** @type {Map<string, Game>} */
  #byNumber = new Map();
  /** @type {Set<string>} */
  #pairings = new Set();
  /** The filters that the list was last filled for, and the number of the game on show. */
  #listed = "";
  #number = "";
  #list = html("select", { size: 14, "aria-label": "Game" });
  #tally = html("p", { class: "hint tally", "aria-live": "polite" });
  #absence = html("p", { class: "warning absence", role: "status" });

  /**
   * @param {Size} size
   * @param {Game[]} games
   * @param {Map<string, Results>} results By bot.
   * @param {number} [played] How many games the run had. An audit has none.
   */
  constructor(size, games, results, played) {
    this.#games = games;
    this.#played = played;
    for (const game of games) {
      for (const number of [game.number, ...(game.equal ?? [])]) {
        this.#byNumber.set(String(number), game);
      }
      this.#pairings.add(JSON.stringify([game.names.x, game.names.o]));
    }
    this.#hasOnePairing = this.#pairings.size === 1 || played === undefined;
    this.#replay = new Replay(size, () => this.#address.replace(this.#view()));
    this.#filters = new Filters(games, results, (view) => this.#go(view));
    const picker = html("div", { class: "picker" }, this.#filters.element, this.#list, this.#tally);
    picker.hidden = games.length === 1 && results.size <= 2;
    fill(this.element, picker, this.#absence, this.#replay.element);
    this.#list.addEventListener("change", () =>
      this.#go({ ...this.#filters.view, game: this.#list.value }),
    );
    document.addEventListener("keydown", (event) => this.#onKey(event));
  }

  /** Shows what the address asks for. The page must be complete, since this may scroll it. */
  start() {
    this.#address.follow((view, isFromLink) => {
      this.#show(view);
      if (!isFromLink) return;
      this.#reveal();
      // On a phone the board is below the filters.
      if (view.game)
        this.#replay.element.querySelector(".board")?.scrollIntoView({ block: "nearest" });
    });
  }

  /** @param {number} number */
  hasGame(number) {
    return this.#byNumber.has(String(number));
  }

  /** @param {string[]} bots Two, in either order. */
  hasPairing(...bots) {
    return [bots, [bots[1], bots[0]]].some((seats) => this.#pairings.has(JSON.stringify(seats)));
  }

  /**
   * @param {string} bot
   * @param {string} opponent
   */
  showPairing(bot, opponent) {
    this.#go({ bot, opponent });
    this.#reveal();
  }

  #reveal() {
    this.element.closest("section")?.scrollIntoView();
    this.#list.focus({ preventScroll: true });
  }

  /** @returns {View} */
  #view() {
    const game = this.#byNumber.get(this.#number);
    const move = game && this.#replay.earlierPly?.toString();
    const id = game && this.#played !== undefined ? idOf(game) : undefined;
    return { game: this.#number, move, ...this.#filters.view, id };
  }

  /**
   * The number that the linked game has now, or none if it is gone.
   * @param {View} view
   */
  #numberOf({ game = "", id }) {
    const numbered = this.#byNumber.get(game);
    if (!id || (numbered && idOf(numbered) === id)) return game;
    return this.#games.find((it) => idOf(it) === id)?.number.toString();
  }

  /** @param {View} view */
  #go(view) {
    this.#show(view);
    this.#address.push(this.#view());
  }

  /** @param {View} view */
  #show(view) {
    this.#filters.set(view);
    const matches = this.#filters.matching(this.#games);
    this.#fillList(matches);
    const linked = this.#numberOf(view);
    this.#number = linked === undefined ? "" : linked || (matches[0]?.number.toString() ?? "");
    const game = this.#byNumber.get(this.#number);
    this.#list.value = String(game?.number);
    this.#replay.element.hidden = !game;
    this.#absence.hidden = game !== undefined || !view.game;
    const absent = linked === undefined ? "The game of this link" : `Game ${this.#number}`;
    fill(this.#absence, !this.#absence.hidden && `${absent} is not on this page.`);
    const ply = /^\d+$/.test(view.move ?? "") ? Number(view.move) : Infinity;
    if (game) this.#replay.show(game, Number(this.#number), ply);
  }

  /** @param {Game[]} matches */
  #fillList(matches) {
    const { view } = this.#filters;
    if (this.#listed === JSON.stringify(view)) return;
    this.#listed = JSON.stringify(view);
    const options = matches.map((game) => {
      const { number, kind, names, repeats } = game;
      const times = repeats ? ` (×${repeats + 1})` : "";
      const pairing = this.#hasOnePairing ? "" : ` · ${names.x} v ${names.o}`;
      const words = view.bot ? describeFor(game, view.bot) : kind + pairing;
      return new Option(`${titleOf(game, number)}${times} · ${words}`, String(number));
    });
    fill(this.#list, ...options);
    fill(this.#tally, this.#countOf(matches), matches.length > 0 && " Step with ← and →.");
  }

  /** @param {Game[]} matches */
  #countOf(matches) {
    if (this.#played === undefined) return `${count(matches.length, "replay")}.`;
    const here = (/** @type {Game[]} */ games) =>
      games.reduce((sum, game) => sum + 1 + (game.repeats ?? 0), 0);
    const known = (/** @type {Game[]} */ games) =>
      games.reduce((sum, game) => sum + (game.left_out ?? 0), here(games));
    // Where a whole pairing or result has no replay, the replays cannot say how many it had.
    const isAllKnown = known(this.#games) === this.#played;
    const isUnfiltered = !Object.values(this.#filters.view).some(Boolean);
    const stated = isUnfiltered ? this.#played : this.#filters.totalInStandings();
    const total = isAllKnown ? known(matches) : stated;
    const shown = here(matches);
    if (total === undefined) return `${count(shown, "game")} here; more may be left out.`;
    if (total === shown) return `${count(total, "game")}.`;
    const [some, rest] = [shown, total - shown].map((number) => number.toLocaleString("en"));
    return `${some} of ${count(total, "game")}; ${rest} left out.`;
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const { target, key } = event;
    if (event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey) return;
    if (!(target instanceof Element) || target.closest(".filters, .scroll, pre")) return;
    /** @type {Record<string, number | undefined>} */
    const steps = { ArrowLeft: -1, ArrowRight: 1 };
    // Elsewhere these two keep their usual job of scrolling the page.
    if (target.closest(".replay")) Object.assign(steps, { Home: -Infinity, End: Infinity });
    const plies = steps[key];
    if (plies === undefined) return;
    event.preventDefault();
    this.#replay.step(plies);
  }
}

/**
 * A digest (FNV-1a) of who played what. Equal games share it, as they share a replay.
 * @param {Game} game
 */
function idOf({ names, moves, forfeited }) {
  let digest = 0x811c9dc5;
  for (const byte of new TextEncoder().encode(
    JSON.stringify([names.x, names.o, moves, forfeited]),
  )) {
    digest = Math.imul(digest ^ byte, 0x01000193);
  }
  return (digest >>> 0).toString(36);
}
