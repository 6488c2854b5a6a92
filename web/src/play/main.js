// The page on which a person plays. The referee holds the game, so a reload loses nothing.
import { Board } from "referee/board/board.js";
import { moveName, markOf, sceneAfter } from "referee/board/cells.js";
import { byId, fill, setText } from "referee/dom.js";
import { chatItems, playerLabels } from "referee/people.js";
import { followReferee, tellReferee } from "referee/play/link.js";
import { Reminder } from "referee/play/reminder.js";

/** @import { GameState, State } from "referee/play/link.js" */

class PlayPage {
  #sound = /** @type {HTMLInputElement} */ (byId("sound"));
  #words = /** @type {HTMLInputElement} */ (byId("words"));
  #reminder = new Reminder(() => !this.#sound.checked);
  /** @type {Board | undefined} */
  #board;
  /** @type {State | undefined} */
  #state;
  /** @type {number | undefined} */
  #deadline;

  constructor() {
    this.#sound.checked = sessionStorage.getItem("muted") !== "true";
    this.#sound.addEventListener("change", () => {
      sessionStorage.setItem("muted", String(!this.#sound.checked));
    });
    byId("next").addEventListener("click", () => {
      sessionStorage.setItem("dismissed", String(this.#state?.finished?.number));
      if (this.#state) this.#draw(this.#state);
    });
    byId("say").addEventListener("submit", (event) => {
      event.preventDefault();
      void this.#say();
    });
    setInterval(() => this.#drawClock(), 250);
  }

  /** @param {State} state */
  update(state) {
    const msLeft = state.turn?.ms_left ?? undefined;
    this.#state = state;
    this.#deadline = msLeft === undefined ? undefined : performance.now() + msLeft;
    this.#reminder.follow(state.turn ? `${state.game?.number}/${state.game?.moves}` : undefined);
    this.#draw(state);
  }

  showSilence() {
    this.#deadline = undefined;
    this.#reminder.follow(undefined);
    setText(byId("notice"), "The referee does not answer. It may have been stopped.");
  }

  /** @param {State} state */
  #draw({ game: current, finished, turn, score, closed }) {
    // A finished game stays up until the person has seen it and asks for the next.
    const isUnseen = finished && sessionStorage.getItem("dismissed") !== String(finished.number);
    const game = isUnseen ? finished : (current ?? finished);
    const isMyTurn = game === current && turn !== null;
    const notice = closed ? "The referee has finished. You can close this page." : turn?.rejected;
    setText(byId("notice"), notice ?? "");
    byId("next").hidden = !current || game === current;
    byId("say").hidden = game !== current;
    if (!game) return;

    const other = game.names[game.seat === "x" ? "o" : "x"];
    const waiting = closed ? "The game was abandoned" : `Waiting for ${other}`;
    setText(byId("status"), game.outcome ?? (isMyTurn ? "Your turn" : waiting));
    byId("status").classList.toggle("due", isMyTurn);
    const tally = finished ? ` · won ${score.wins}, tied ${score.ties}, lost ${score.losses}` : "";
    setText(byId("setting"), `Game ${game.number} · ${game.rules}${tally}`);
    const labels = playerLabels({ ...game.names, [game.seat]: `${game.names[game.seat]} (you)` });
    fill(byId("players"), ...labels);
    this.#drawBoard(game, isMyTurn);
    this.#drawChat(game);
  }

  /**
   * @param {GameState} game
   * @param {boolean} playable
   */
  #drawBoard({ size, moves, line, legal, overlay }, playable) {
    if (!this.#board) {
      this.#board = new Board(size, (cell) => this.#play(cell));
      fill(byId("board"), this.#board.element);
    }
    const scene = sceneAfter(size, moves);
    this.#board.show({ ...scene, line, overlay, legal: playable ? legal : [] });
    const last = scene.last === undefined ? undefined : moveName(size, scene.last);
    setText(byId("last"), last ? `Last move: ${markOf(moves.length - 1)} at ${last}` : "");
  }

  /** @param {GameState} game */
  #drawChat({ chat }) {
    const lines = byId("lines");
    byId("chat").hidden = chat === null;
    fill(lines, ...chatItems(chat ?? []));
    lines.scrollTop = lines.scrollHeight;
  }

  #drawClock() {
    const msLeft = (this.#deadline ?? NaN) - performance.now();
    setText(byId("clock"), msLeft >= 0 ? `${Math.floor(msLeft / 1000)} s left` : "");
  }

  /**
   * The move names its game and ply, so a second click or a stale tab cannot play the next one.
   * @param {number} cell
   */
  #play(cell) {
    const game = this.#state?.game;
    if (game) void tellReferee("move", { game: game.number, ply: game.moves.length, cell });
  }

  async #say() {
    const text = this.#words.value;
    this.#words.value = "";
    if (!(await tellReferee("chat", { text }))) this.#words.value ||= text;
  }
}

const page = new PlayPage();
void followReferee(
  (state) => page.update(state),
  () => page.showSilence(),
);
