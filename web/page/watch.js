// A run's report, kept up to date, beside replays of its newest games.

const POLL_MILLISECONDS = 2000;
const REPLAY_MILLISECONDS = 140;
const RESTING_STEPS = 20; // A finished game stays for so many.
const REPLAYS = 4;

/** A small board that plays one game after another. */
class Replay {
  /** @type {RunGame} */
  // @ts-expect-error: it is set when the view is first shown.
  game;

  /** @param {(sgf: string) => void} onChoose */
  constructor(onChoose) {
    this.element = html("button", { title: "Review this game", hidden: "" });
    this.element.addEventListener("click", () => onChoose(this.game.sgf));
    this.step = 0;
    this.stones = svg("g");
    this.caption = html("span", { class: "note" });
  }

  get isDone() {
    return !this.game || this.step > this.game.moves.length + RESTING_STEPS;
  }

  /** @param {RunGame} game */
  start(game) {
    this.game = game;
    this.step = matchMedia("(prefers-reduced-motion)").matches ? game.moves.length : 0;
    const board = drawGrid(game, 0.6, { class: "board", "aria-hidden": true });
    board.append(...drawStars(game), this.stones);
    this.element.replaceChildren(board, this.caption);
    this.element.hidden = false;
  }

  advance() {
    const { game, step } = this;
    this.step += 1;
    if (!game || step > game.moves.length) return;
    this.stones.replaceChildren(...drawStones(game, stonesAfter(game, step), game.moves[step - 1]));
    this.caption.textContent =
      (game.generation === null ? "" : `Generation ${game.generation}, `) +
      (step === game.moves.length ? game.result : `move ${step}`);
  }
}

class WatchView {
  /** @type {?Promise<unknown>} */
  frameLoaded = null;
  /** @type {string|null|undefined} Of the report that is shown. */
  stamp;

  /** @param {Server} server @param {(sgf: string) => void} onChoose */
  constructor(server, onChoose) {
    this.hasRun = Boolean(server.run);
    this.task = new Task();
    this.frame = asKind(byId("report"), HTMLIFrameElement);
    /** @type {RunGame[]} */
    this.games = [];
    this.shown = new Set();
    this.replays = upTo(REPLAYS).map(() => new Replay(onChoose));
    byId("replays").append(...this.replays.map(replay => replay.element));
    byId("no-run").hidden = this.hasRun;
    byId("newest").hidden = this.frame.hidden = !this.hasRun;
  }

  enter() {
    if (!this.hasRun) return;
    this.frameLoaded ??= new Promise(resolve => {
      this.frame.addEventListener("load", resolve);
      this.frame.src = "report";
    });
    this.timer = setInterval(() => this.advance(), REPLAY_MILLISECONDS);
    this.task.start(async signal => {
      for (; ; await pause(POLL_MILLISECONDS, signal)) {
        byId("watch-note").textContent = await this.poll(signal).catch(error => {
          signal.throwIfAborted();
          return sentence(messageOf(error));
        });
      }
    });
  }

  leave() {
    this.task.stop();
    clearInterval(this.timer);
  }

  takeKey() {
    return false;
  }

  /** @param {AbortSignal} signal @returns {Promise<string>} A note for the reader. */
  async poll(signal) {
    const { games, report_stamp: stamp } = await ask("run", null, signal);
    this.games = games;
    if (stamp !== this.stamp) {
      const [report] = await Promise.all([ask("report", null, signal), this.frameLoaded]);
      this.frame.style.visibility = report ? "" : "hidden";
      const page = /** @type {Window & {showReport(data: Object): void}} */ (
        this.frame.contentWindow
      );
      if (report) page.showReport(report);
      this.stamp = stamp;
    }
    return (
      (games.length > 0 ? "Choose one to review it." : "There are none yet.") +
      (stamp ? "" : " The run has not written its report yet.")
    );
  }

  advance() {
    for (const replay of this.replays) {
      const game = replay.isDone && this.games.find(({ id }) => !this.shown.has(id));
      if (game) {
        this.shown.add(game.id);
        replay.start(game);
      }
      replay.advance();
    }
  }
}
