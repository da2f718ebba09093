// Times the move in hand, and counts down through the phases that the server lists.

const TICK_MILLISECONDS = 100;
const LOW_SECONDS = 10;

/** @param {number} seconds */
function formatClock(seconds) {
  const whole = Math.ceil(Math.max(0, seconds));
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

class MoveClock {
  /** @type {Position} */
  // @ts-expect-error: it is set when the view is first shown.
  position;

  /** @param {() => void} onExpiry */
  constructor(onExpiry) {
    this.onExpiry = onExpiry;
    this.faces = { B: html("p", { class: "clock" }), W: html("p", { class: "clock" }) };
    this.spent = 0;
    /** @type {?number} */
    this.since = null;
  }

  get seconds() {
    return this.spent + (this.since === null ? 0 : (performance.now() - this.since) / 1000);
  }

  stop() {
    this.spent = this.seconds;
    this.since = null;
    clearInterval(this.timer);
  }

  reset() {
    this.stop();
    this.spent = 0;
  }

  /** @param {Position} position @param {boolean} isRunning */
  show(position, isRunning) {
    this.stop();
    this.position = position;
    if (isRunning && position.clocks.black) {
      this.since = performance.now();
      this.timer = setInterval(() => this.draw() || this.onExpiry(), TICK_MILLISECONDS);
    }
    this.draw();
  }

  /** @returns {boolean} Whether there is time left. */
  draw() {
    return PLAYERS.map(player => {
      const phases = this.position.clocks[COLOURS[player]];
      const face = this.faces[player];
      face.hidden = !phases;
      if (!phases) return true;
      let left = player === this.position.to_move ? -this.seconds : 0;
      let phase = phases[0];
      for (phase of phases) {
        left += phase.seconds;
        if (left >= 0) break;
      }
      face.replaceChildren(
        html("time", {}, formatClock(left)),
        html("span", { class: "note" }, phase.note),
      );
      face.classList.toggle("low", left < LOW_SECONDS && phase === phases.at(-1));
      return left >= 0;
    }).every(Boolean);
  }
}
