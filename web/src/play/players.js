// The two players, each with a clock that runs on between the referee's messages.
import { fill, html, setText } from "referee/dom.js";
import { SEATS, playerLabels } from "referee/people.js";

/** @import { GameState } from "referee/play/link.js" */

const TICK_MS = 100;
const LOW_MS = 10_000;

export class Players {
  #element;
  #faces = SEATS.map((seat) =>
    html("b", { class: "clock", role: "timer", "aria-label": `Clock of ${seat.toUpperCase()}` }),
  );
  /** @type {GameState["clocks"]} */
  #clocks = { x: null, o: null };
  #readAt = 0;
  /** @type {number | undefined} */
  #stoppedAt;

  /** @param {HTMLElement} element */
  constructor(element) {
    this.#element = element;
    setInterval(() => this.#tick(), TICK_MS);
  }

  /**
   * @param {GameState} game
   * @param {number} readAt When the referee's message came.
   * @param {boolean} isInPlay
   * @param {number | null} [msForMove] What the person has for a move that is due.
   */
  show({ names, seat, moves, clocks }, readAt, isInPlay, msForMove) {
    const labels = playerLabels({ ...names, [seat]: `You (${names[seat]})` });
    const rows = labels.map((label, index) => {
      const isToMove = isInPlay && moves.length % 2 === index;
      const classes = isToMove ? "player to-move" : "player";
      return html("div", { class: classes }, label, this.#faces[index]);
    });
    fill(this.#element, ...rows);
    // A limit for each move may run out before the clock does.
    const own = clocks[seat];
    this.#clocks = { ...clocks, [seat]: own && { ...own, ms: msForMove ?? own.ms } };
    this.#readAt = readAt;
    this.#stoppedAt = isInPlay ? undefined : (this.#stoppedAt ?? performance.now());
    this.#tick();
  }

  #tick() {
    const passed = Math.max(0, (this.#stoppedAt ?? performance.now()) - this.#readAt);
    SEATS.forEach((seat, index) => {
      const [clock, face] = [this.#clocks[seat], this.#faces[index]];
      const ms = clock ? clock.ms - (clock.running ? passed : 0) : undefined;
      setText(face, ms === undefined ? "" : minutesAndSeconds(ms));
      face.classList.toggle("running", clock?.running === true && this.#stoppedAt === undefined);
      face.classList.toggle("low", ms !== undefined && ms < LOW_MS);
    });
  }
}

/**
 * Rounds up, so that 0:00 means that no time is left.
 * @param {number} ms
 */
function minutesAndSeconds(ms) {
  const seconds = Math.max(0, Math.ceil(ms / 1000));
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}
