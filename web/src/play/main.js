// The page on which a person plays. The referee holds the game, so a reload loses nothing.
import { Board } from "referee/board/board.js";
import { moveName, markOf, sceneAfter } from "referee/board/cells.js";
import { ignoreHeldKey } from "referee/board/picker.js";
import { byId, fill, setText } from "referee/dom.js";
import { chatItems } from "referee/people.js";
import { followReferee, tellReferee } from "referee/play/link.js";
import { Players } from "referee/play/players.js";
import { Reminder } from "referee/play/reminder.js";

/** @import { GameState, State } from "referee/play/link.js" */

class PlayPage {
  #sound = /** @type {HTMLInputElement} */ (byId("sound"));
  #words = /** @type {HTMLInputElement} */ (byId("words"));
  #reminder = new Reminder(() => !this.#sound.checked);
  #players = new Players(byId("players"));
  /** @type {Board | undefined} */
  #board;
  #drawnScene = "";
  /** @type {State | undefined} */
  #state;
  #receivedAt = 0;
  #isSilent = false;
  /** Why the last move that was tried in this position was not played. */
  #mishap = "";
  #drawnChat = "";

  constructor() {
    this.#sound.checked = sessionStorage.getItem("muted") !== "true";
    this.#sound.addEventListener("change", () => {
      sessionStorage.setItem("muted", String(!this.#sound.checked));
    });
    byId("next").addEventListener("click", () => this.#startGame());
    byId("next").addEventListener("keydown", ignoreHeldKey);
    byId("say").addEventListener("submit", (event) => {
      event.preventDefault();
      void this.#say();
    });
    document.addEventListener("visibilitychange", () => this.#draw());
  }

  /** @param {State} state */
  update(state) {
    if (state.game?.moves.length !== this.#state?.game?.moves.length) this.#mishap = "";
    if (state.turn && !this.#state?.turn) this.#mishap = "";
    this.#state = state;
    this.#receivedAt = performance.now();
    this.#isSilent = false;
    this.#reminder.follow(state.turn ? `${state.game?.number}/${state.game?.moves}` : undefined);
    this.#draw();
  }

  showSilence() {
    this.#isSilent = true;
    this.#reminder.follow(undefined);
    this.#draw();
  }

  #draw() {
    const state = this.#state;
    const current = state?.game;
    // A result stays up, and the person's clock stays still, until they ask for the next game.
    const game = current?.ready[current.seat] ? current : (state?.finished ?? current);
    const isRunning = !this.#isSilent && !state?.closed;
    const isInPlay = isRunning && Boolean(game) && game === current;
    const isMyTurn = isInPlay && Boolean(state?.turn);
    const headline = this.#headline(game, isMyTurn);
    setText(byId("status"), headline);
    byId("status").title = headline;
    byId("status").className = this.#isSilent ? "bad" : isMyTurn ? "due" : "";
    setText(byId("notice"), this.#notice(game));
    byId("notice").className = isInPlay || this.#isSilent || state?.problem ? "warning" : "";
    byId("next").hidden = !isRunning || !current || game === current;
    for (const control of byId("say").children) control.toggleAttribute("disabled", !isInPlay);
    if (!state || !game) return;

    if (isInPlay && !game.ready[game.seat] && !document.hidden) this.#startGame();
    const { wins, ties, losses } = state.score;
    const score = `You have won ${wins}, tied ${ties} and lost ${losses}.`;
    setText(byId("setting"), `${game.title} · ${game.rules}`);
    setText(byId("score"), wins + ties + losses > 0 ? score : "");
    setText(byId("match"), state.match_result ? `${state.match_result}.` : "");
    byId("match").className = `match ${state.tone ?? ""}`;
    byId("board").classList.toggle("locked", !isRunning && game === current);
    this.#players.show(game, this.#receivedAt, isInPlay, isMyTurn ? state.turn?.ms_left : null);
    this.#drawBoard(game, isMyTurn);
    this.#drawChat(game);
    this.#keepFocus(isMyTurn);
  }

  /**
   * Puts the keyboard where the next thing is to be done, unless it is in use elsewhere.
   * @param {boolean} isMyTurn
   */
  #keepFocus(isMyTurn) {
    const [next, active] = [byId("next"), document.activeElement];
    const isIdle = active === document.body || (active === next && next.hidden);
    const cell = byId("board").querySelector("[tabindex]");
    if (!next.hidden && !active?.closest("aside, header")) next.focus({ preventScroll: true });
    if (isMyTurn && isIdle && (cell instanceof SVGElement || cell instanceof HTMLElement)) {
      cell.focus({ preventScroll: true });
    }
  }

  /**
   * @param {GameState | null | undefined} game
   * @param {boolean} isMyTurn
   */
  #headline(game, isMyTurn) {
    if (this.#isSilent) return "The referee is gone";
    if (this.#state?.problem) return "The game was called off";
    if (game?.result) return game.result;
    if (this.#state?.closed) return "The game was abandoned";
    if (!game) return "Waiting for the game";
    return isMyTurn ? "Your turn" : `Waiting for ${game.names[opponentIn(game)]}`;
  }

  /** @param {GameState | null | undefined} game */
  #notice(game) {
    if (this.#isSilent) return "The referee does not answer. It may have been stopped.";
    if (!this.#state) return "";
    const { game: current, turn, problem, unseen, closed } = this.#state;
    const sentences = [];
    if (problem) sentences.push(`${problem}.`);
    else if (game?.outcome !== game?.result) sentences.push(game?.outcome);
    if (game !== current) sentences.push(unseen);
    if (closed) {
      sentences.push("The referee has finished. You can close this page.");
    } else if (game && game === current) {
      const other = opponentIn(game);
      if (!game.ready[other]) sentences.push(`${game.names[other]} has not opened this game yet.`);
      sentences.push(this.#mishap || turn?.rejected);
      if (turn && game.overlay.forbidden) sentences.push("A red cross marks a forbidden move.");
    } else if (game && !current) {
      sentences.push("Waiting for the next game.");
    }
    return sentences.filter(Boolean).join(" ");
  }

  /**
   * @param {GameState} game
   * @param {boolean} playable
   */
  #drawBoard({ size, moves, line, legal, overlay }, playable) {
    if (!this.#board) {
      this.#board = new Board(
        size,
        (cell) => void this.#play(cell),
        (cell) => this.#refuse(cell),
      );
      fill(byId("board"), this.#board.element);
    }
    const scene = { ...sceneAfter(size, moves), line, overlay, legal: playable ? legal : [] };
    // A cell that is drawn anew between a press and its release gets no click.
    const description = JSON.stringify(scene);
    if (description !== this.#drawnScene) this.#board.show(scene);
    this.#drawnScene = description;
    const last = scene.last === undefined ? undefined : moveName(size, scene.last);
    setText(byId("last"), last ? `Last move: ${markOf(moves.length - 1)} at ${last}` : "");
  }

  /** @param {GameState} game */
  #drawChat({ chat, seat }) {
    const lines = byId("lines");
    byId("chat").hidden = chat === null;
    if (this.#drawnChat === JSON.stringify(chat)) return;
    this.#drawnChat = JSON.stringify(chat);
    const latest = chat?.filter((line) => line.seat !== seat).at(-1);
    setText(byId("said"), latest ? `“${latest.text}”` : "");
    fill(lines, ...chatItems(chat ?? []));
    lines.scrollTop = lines.scrollHeight;
  }

  #startGame() {
    const game = this.#state?.game;
    if (game) void tellReferee("ready", { game: game.number });
  }

  /**
   * The move names its game and ply, so a second click or a stale tab cannot play the next one.
   * @param {number} cell
   */
  async #play(cell) {
    const game = this.#state?.game;
    if (!game) return;
    const receipt = await tellReferee("move", { game: game.number, ply: game.moves.length, cell });
    this.#mishap = receipt === undefined ? "Your move did not arrive. Play it again." : "";
    this.#draw();
  }

  /** @param {number} cell */
  #refuse(cell) {
    const { game, turn } = this.#state ?? {};
    if (!game?.ready[game.seat]) return;
    // Only the referee knows why the rules forbid a free cell. It says so, and asks again.
    if (turn && !game.moves.includes(cell)) return void this.#play(cell);
    const taken = game.size.look === "columns" ? "That column is full." : "That cell is taken.";
    this.#mishap = turn ? taken : "It is not your turn.";
    this.#draw();
  }

  async #say() {
    const text = this.#words.value;
    this.#words.value = "";
    if (!(await tellReferee("chat", { text }))) this.#words.value ||= text;
  }
}

/** @param {GameState} game */
function opponentIn({ seat }) {
  return seat === "x" ? "o" : "x";
}

const page = new PlayPage();
void followReferee(
  (state) => page.update(state),
  () => page.showSilence(),
);
