// The line to the referee. Addresses are relative, so each request carries the page's secret.

/** @typedef {{ms: number, running: boolean} | null} Clock */

/**
 * @typedef {object} GameState
 * @property {number} number
 * @property {string} title
 * @property {string} rules
 * @property {import("referee/board/cells.js").Size} size
 * @property {"x" | "o"} seat
 * @property {import("referee/people.js").Names} names
 * @property {{x: boolean, o: boolean}} ready Whether each player has seen the game.
 * @property {{x: Clock, o: Clock}} clocks
 * @property {number[]} moves
 * @property {number[]} legal
 * @property {import("referee/board/cells.js").Overlay} overlay
 * @property {number[]} line
 * @property {string | null} result
 * @property {string | null} outcome The result, with its reason.
 * @property {import("referee/people.js").ChatLine[] | null} chat Null where no protocol carries it.
 */

/**
 * @typedef {object} State
 * @property {number} version
 * @property {GameState | null} game The game in play.
 * @property {GameState | null} finished The game before it.
 * @property {{rejected: string | null, ms_left: number | null} | null} turn Set while a move is due.
 * @property {{wins: number, ties: number, losses: number}} score
 * @property {string | null} unseen How a later game ended before it was opened.
 * @property {string | null} match_result What the run came to.
 * @property {string | null} tone
 * @property {string | null} problem Why the last game has no result.
 * @property {boolean} closed The referee is about to exit.
 */

/** The referee waits until every tab has the result. */
const [TAB] = crypto.getRandomValues(new Uint32Array(1));
const RETRY_MS = 1000;
/** A referee that is running answers within 2 seconds, even with no news. */
const MAX_SILENCE_MS = 4000;

/**
 * Passes on each new state until the referee closes.
 * @param {(state: State) => void} onState
 * @param {() => void} onSilence
 */
export async function followReferee(onState, onSilence) {
  let seen = 0;
  for (;;) {
    // One request may fail only because this computer was asleep.
    const state = (await fetchState(seen)) ?? (await fetchState(0));
    if (!state) {
      onSilence();
      seen = 0;
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
      continue;
    }
    if (state.version !== seen) onState(state);
    seen = state.version;
    // Asking once more tells the referee that the page has the last word, so that it can exit.
    if (state.closed) return void (await fetchState(seen));
  }
}

/**
 * @param {"ready" | "move" | "chat"} action
 * @param {object} message
 * @returns {Promise<boolean | undefined>} Whether the referee took it, if it arrived.
 */
export async function tellReferee(action, message) {
  try {
    const signal = AbortSignal.timeout(MAX_SILENCE_MS);
    return (await fetch(action, { method: "POST", body: JSON.stringify(message), signal })).ok;
  } catch {
    return undefined;
  }
}

/**
 * The referee holds the request until it has something newer than `seen`.
 * @param {number} seen
 * @returns {Promise<State | undefined>}
 */
async function fetchState(seen) {
  try {
    const response = await fetch(`state?seen=${seen}&tab=${TAB}`, {
      signal: AbortSignal.timeout(MAX_SILENCE_MS),
    });
    return response.ok ? await response.json() : undefined;
  } catch {
    return undefined;
  }
}
