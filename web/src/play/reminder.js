// Tells a person who has looked away that it is their turn: in the title, and with a chime.

const REMINDER_PERIOD_MS = 30_000;
const CHIME_HERTZ = [660, 880];

export class Reminder {
  #restingTitle = document.title;
  #isMuted;
  /** @type {string | undefined} */
  #turn;
  /** @type {number | undefined} */
  #timer;
  /** @type {AudioContext | undefined} */
  #audio;

  /** @param {() => boolean} isMuted */
  constructor(isMuted) {
    this.#isMuted = isMuted;
    // A browser allows sound only once the person has used the page.
    for (const gesture of ["click", "keydown"]) {
      document.addEventListener(gesture, () => (this.#audio ??= new AudioContext()), {
        once: true,
      });
    }
  }

  /** @param {string | undefined} turn Names the move that is due from the person, if one is. */
  follow(turn) {
    if (turn === this.#turn) return;
    this.#turn = turn;
    clearInterval(this.#timer);
    document.title = this.#restingTitle;
    if (turn === undefined) return;
    this.#remind("Your turn");
    let reminders = 0;
    this.#timer = setInterval(() => {
      reminders += 1;
      this.#remind(`(${reminders}) Still your turn`);
    }, REMINDER_PERIOD_MS);
  }

  /** @param {string} words */
  #remind(words) {
    document.title = `${words} · ${this.#restingTitle}`;
    const audio = this.#audio;
    if (!audio || this.#isMuted()) return;
    CHIME_HERTZ.forEach((frequency, index) => {
      const start = audio.currentTime + index * 0.13;
      const volume = new GainNode(audio);
      volume.gain.setValueAtTime(0.12, start).exponentialRampToValueAtTime(0.001, start + 0.3);
      const tone = new OscillatorNode(audio, { frequency });
      tone.connect(volume).connect(audio.destination);
      tone.start(start);
      tone.stop(start + 0.3);
    });
  }
}
