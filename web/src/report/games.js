// The list of games, its filters, and the replay of the chosen one.
import { count, fill, html } from "referee/dom.js";
import { Replay } from "referee/report/replay.js";

/** @import { Size } from "referee/board/cells.js" */
/** @import { Game } from "referee/report/replay.js" */

export class Games {
  element = html("div", { class: "games" });
  #games;
  #hasOnePairing;
  #replay;
  #bot;
  #opponent;
  #kind;
  #list = html("select", { size: 14, "aria-label": "Game" });
  #tally = html("p", { class: "hint", "aria-live": "polite" });

  /**
   * @param {Size} size
   * @param {Game[]} games
   * @param {string[]} linkedNames Bots that can be asked for even if none of their games was kept.
   */
  constructor(size, games, linkedNames) {
    this.#games = games;
    this.#hasOnePairing = games.every(
      ({ names }) => names.x === games[0].names.x && names.o === games[0].names.o,
    );
    this.#replay = new Replay(size);
    const names = [...linkedNames, ...games.flatMap((game) => [game.names.x, game.names.o])];
    this.#bot = this.#filter("Bot", "Any bot", names);
    this.#opponent = this.#filter("Opponent", "Any opponent", names);
    this.#kind = this.#filter(
      "Result",
      "Any result",
      games.map((game) => game.kind),
    );
    this.#bot.hidden = this.#opponent.hidden = new Set(names).size <= 2;
    const filters = html("div", { class: "filters" }, this.#bot, this.#opponent, this.#kind);
    const picker = html("div", { class: "picker" }, filters, this.#list, this.#tally);
    picker.hidden = games.length === 1 && linkedNames.length <= 2;
    fill(this.element, picker, this.#replay.element);
    this.#list.addEventListener("change", () => this.#replayChosen());
    document.addEventListener("keydown", (event) => this.#onKey(event));
    this.#refresh();
  }

  /**
   * @param {string} bot
   * @param {string} opponent
   */
  showPairing(bot, opponent) {
    [this.#bot.value, this.#opponent.value, this.#kind.value] = [bot, opponent, ""];
    this.#refresh();
    this.element.closest("section")?.scrollIntoView();
    this.#list.focus({ preventScroll: true });
  }

  /**
   * @param {string} label
   * @param {string} anything
   * @param {string[]} values
   */
  #filter(label, anything, values) {
    const options = [...new Set(values)].map((value) => new Option(value, value));
    const filter = html("select", { "aria-label": label }, new Option(anything, ""), ...options);
    filter.addEventListener("change", () => this.#refresh());
    return filter;
  }

  #refresh() {
    const players = [this.#bot.value, this.#opponent.value].filter((name) => name !== "");
    const options = this.#games.flatMap(({ title, names, kind }, index) => {
      const hasPlayers = players.every((name) => name === names.x || name === names.o);
      if (!hasPlayers || !["", kind].includes(this.#kind.value)) return [];
      const pairing = this.#hasOnePairing ? "" : ` · ${names.x} v ${names.o}`;
      return [new Option(`${title} · ${kind}${pairing}`, String(index))];
    });
    fill(this.#list, ...options);
    this.#list.selectedIndex = 0;
    const tally = `${count(options.length, "replay")}. Step with ← and →.`;
    fill(this.#tally, options.length > 0 ? tally : "This page holds no such game.");
    this.#replayChosen();
  }

  #replayChosen() {
    this.#replay.element.hidden = this.#list.value === "";
    if (this.#list.value !== "") this.#replay.show(this.#games[Number(this.#list.value)]);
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
