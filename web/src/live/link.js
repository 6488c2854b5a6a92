// The line to the referee.

/** @import { State } from "referee/live/main.js" */

/** The referee answers within 5 s even when it has no news. */
const SILENCE_MS = 8000;
const FIRST_ANSWER_MS = 4000;
const RETRY_MS = 1000;

/**
 * Passes on each new state, for as long as the page is open. A later run at the same address takes
 * the page over.
 * @param {(state: State) => void} onState
 * @param {() => void} onLoss
 */
export async function follow(onState, onLoss) {
  let seen;
  for (;;) {
    // A crowded referee closes old connections, so one failure alone means nothing.
    /** @type {State | undefined} */
    const state = (await fetchState(seen)) ?? (await fetchState(undefined));
    if (!state) {
      onLoss();
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
    } else if (state.version !== seen) {
      onState(state);
    }
    seen = state?.version;
  }
}

/**
 * The referee holds the request until it has something other than `seen`.
 * @param {number | undefined} seen
 * @returns {Promise<State | undefined>}
 */
async function fetchState(seen) {
  const signal = AbortSignal.timeout(seen === undefined ? FIRST_ANSWER_MS : SILENCE_MS);
  try {
    return await (await fetch(`state?seen=${seen ?? ""}`, { signal })).json();
  } catch {
    return undefined;
  }
}
