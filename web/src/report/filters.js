// Narrowing the list of games to a bot, an opponent and a result, as that bot sees it.
import { fill, html } from "referee/dom.js";
import { SEATS } from "referee/people.js";

/** @import { View } from "referee/report/address.js" */
/** @import { Game, Seat } from "referee/report/replay.js" */
/** @typedef {Record<string, number | undefined>} Results A bot's row of the standings. */

const other = (/** @type {Seat} */ seat) => (seat === "x" ? "o" : "x");

/**
 * The keys that the standings also have count the same games there, but a forfeit is a loss too.
 * @type {Record<string, {label: string, holds: (game: Game, seat: Seat) => unknown}>}
 */
const BOT_RESULTS = {
  wins: { label: "Won", holds: (game, seat) => game.winner === seat },
  ties: { label: "Tied", holds: (game) => !game.winner && !game.forfeited },
  forfeits: { label: "Forfeited", holds: (game, seat) => game.forfeited?.includes(seat) },
  losses: {
    label: "Lost",
    holds: (game, seat) => game.winner === other(seat) || game.forfeited?.includes(seat),
  },
  "opponent-forfeits": {
    label: "Opponent forfeited",
    holds: (game, seat) => game.forfeited?.includes(other(seat)),
  },
  retries: { label: "Had to retry a move", holds: (game, seat) => game.retried?.includes(seat) },
};

export class Filters {
  element = html("div", { class: "filters" });
  #bot = html("select", { "aria-label": "Bot" });
  #opponent = html("select", { "aria-label": "Opponent" });
  #result = html("select", { "aria-label": "Result" });
  #kinds;
  #results;

  /**
   * @param {Game[]} games
   * @param {Map<string, Results>} results Empty for an audit, whose replays have only kinds.
   * @param {(view: View) => void} onChange
   */
  constructor(games, results, onChange) {
    this.#kinds = [...new Set(games.map((game) => game.kind))];
    this.#results = results;
    const players = games.flatMap(({ names }) => [names.x, names.o]);
    const names = results.size > 0 ? [...new Set([...results.keys(), ...players])] : [];
    names.sort(new Intl.Collator("en", { numeric: true }).compare);
    const options = () => names.map((name) => new Option(name, name));
    fill(this.#bot, new Option("Any bot", ""), ...options());
    fill(this.#opponent, new Option("Any opponent", ""), ...options());
    this.#bot.hidden = names.length === 0;
    this.#opponent.hidden = names.length <= 2;
    fill(this.element, this.#bot, this.#opponent, this.#result);
    this.element.addEventListener("change", () => onChange(this.view));
  }

  get view() {
    return { bot: this.#bot.value, opponent: this.#opponent.value, result: this.#result.value };
  }

  /** @param {View} view Values that this page does not have are dropped. */
  set({ bot, opponent, result }) {
    choose(this.#bot, bot);
    choose(this.#opponent, this.#bot.value && opponent);
    this.#opponent.disabled = this.#bot.value === "";
    const options = this.#bot.value
      ? Object.entries(BOT_RESULTS).map(([value, { label }]) => new Option(label, value))
      : this.#kinds.map((kind) => new Option(kind, kind));
    fill(this.#result, new Option("Any result", ""), ...options);
    choose(this.#result, result);
  }

  /** @param {Game[]} games */
  matching(games) {
    const { bot, opponent, result } = this.view;
    if (!bot) return games.filter((game) => !result || game.kind === result);
    const fits = (/** @type {Game} */ game, /** @type {Seat} */ seat) =>
      game.names[seat] === bot &&
      (!opponent || game.names[other(seat)] === opponent) &&
      (!result || BOT_RESULTS[result].holds(game, seat));
    return games.filter((game) => SEATS.some((seat) => fits(game, seat)));
  }

  /** How many games of the whole run match, if the standings say. */
  totalInStandings() {
    const { bot, opponent, result } = this.view;
    const row = opponent ? undefined : this.#results.get(bot);
    if (row && result === "losses") return (row.losses ?? 0) + (row.forfeits ?? 0);
    return row?.[result || "games"];
  }
}

/**
 * A game from one bot's side: "Lost as X v ada".
 * @param {Game} game
 * @param {string} bot
 */
export function describeFor(game, bot) {
  const seat = game.names.x === bot ? "x" : "o";
  const result = Object.values(BOT_RESULTS).find(({ holds }) => holds(game, seat));
  const how = game.winner === seat && game.forfeited ? " by forfeit" : "";
  return `${result?.label}${how} as ${seat.toUpperCase()} v ${game.names[other(seat)]}`;
}

/**
 * @param {HTMLSelectElement} select
 * @param {string} [value]
 */
function choose(select, value = "") {
  select.value = value;
  if (select.selectedIndex < 0) select.value = "";
}
