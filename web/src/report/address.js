// What the page shows, kept in its address, as in `#game=57&move=3`, and in the browser's history.

/**
 * @typedef {object} View
 * @property {string} [game]
 * @property {string} [id] Finds the same game again, once an extension has changed the numbers.
 * @property {string} [move] How many moves are on the board, if not all of them.
 * @property {string} [bot]
 * @property {string} [opponent]
 * @property {string} [result]
 */

/** Browsers refuse a page that rewrites its address as fast as a held key repeats. */
const MIN_WRITE_INTERVAL_MS = 100;

/** @param {View} view */
export function addressOf(view) {
  return `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value))}`;
}

export class Address {
  /** @type {View} */
  #view = {};
  /** @type {"pushState" | "replaceState" | undefined} */
  #waitingWrite;
  #isResting = false;

  /**
   * Calls `show` now, and whenever a link, Back or Forward asks for another view.
   * @param {(view: View, isFromLink: boolean) => void} show
   */
  follow(show) {
    const read = () => {
      this.#waitingWrite = undefined;
      const isFromLink = history.state === null && location.hash.includes("=");
      const linked = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
      // A link to a section says nothing about games, so the view stays.
      this.#view = isFromLink ? linked : (history.state ?? this.#view);
      const isGamesLink = location.hash === "#games" && this.#view.game;
      history.replaceState(this.#view, "", isGamesLink ? addressOf(this.#view) : undefined);
      show(this.#view, isFromLink);
    };
    addEventListener("popstate", read);
    read();
  }

  /**
   * Adds a step that Back undoes.
   * @param {View} view
   */
  push(view) {
    this.#waitingWrite = "pushState";
    this.replace(view);
  }

  /** @param {View} view */
  replace(view) {
    this.#view = view;
    this.#waitingWrite ??= "replaceState";
    if (!this.#isResting) this.#write();
  }

  #write() {
    this.#isResting = this.#waitingWrite !== undefined;
    if (!this.#waitingWrite) return;
    history[this.#waitingWrite](this.#view, "", addressOf(this.#view));
    this.#waitingWrite = undefined;
    setTimeout(() => this.#write(), MIN_WRITE_INTERVAL_MS);
  }
}
