// A game against the engine, or between two people.

// An answer that came at once would hide what one's own move did.
const SHORTEST_REPLY_MILLISECONDS = 350;
const COUNT_ROWS = {
  territory: "Territory",
  stones: "Stones",
  prisoners: "Prisoners",
  group_tax: "Group tax",
  handicap: "For handicap",
  coupons: "Coupons",
  button: "Button",
  komi: "Komi",
  total: "Total",
};

/** @param {HTMLElement} table @param {?Count} count */
function showCount(table, count) {
  table.hidden = !count;
  if (!count) return;
  const keys = /** @type {(keyof typeof COUNT_ROWS)[]} */ (Object.keys(COUNT_ROWS));
  const rows = keys.filter(key => key === "total" || count.black[key] || count.white[key]);
  table.replaceChildren(
    html(
      "tr",
      {},
      ["", "Black", "White"].map(text => html("th", {}, text)),
    ),
    ...rows.map(key =>
      html(
        "tr",
        {},
        html("th", {}, COUNT_ROWS[key]),
        [count.black, count.white].map(side => html("td", {}, formatExact(side[key]))),
      ),
    ),
  );
}

/** @param {Count} count */
function describeCount(count) {
  if (!count.removes_dead) return "Under these rules every stone that is left counts as alive.";
  return count.position
    ? "This is the board at the first two passes, with the dead stones that playing it out showed."
    : "Click a group to mark it dead or alive. If a border is open, press Undo.";
}

/**
 * @typedef {Omit<Terms, "game"> & {offered: string, count: ?Count, resumedAt: ?number,
 *     hopeless: number}} PlayState What is stored beside the record.
 */

class PlayView {
  /** @type {GameNode} */
  // @ts-expect-error: it is set when the view is first shown.
  root;
  /** @type {PlayState} */
  // @ts-expect-error: it is set when the view is first shown.
  game;
  /** @type {Position} */
  // @ts-expect-error: it is set when the view is first shown.
  position;

  /** @param {Server} server @param {(list: ListedNodes) => void} onReview */
  constructor(server, onReview) {
    this.server = server;
    this.task = new Task(error => this.fail(error));
    this.clock = new MoveClock(() => this.move("pass"));
    this.coupons = new CouponControls(byId("play-coupons"), move => this.move(move));
    this.form = new NewGameForm(server, terms => this.begin(terms));
    this.goban = new Goban(byId("play-board"), {
      onPoint: vertex => (this.isCounting() ? this.toggleDead(vertex) : this.tryMove(vertex)),
      stoneFor: vertex =>
        this.mayMove() && !(vertex in this.position.illegal) && this.position.to_move,
    });
    onClicks({
      pass: () => this.move("pass"),
      undo: () => this.undo(),
      resign: () => this.resign(),
      accept: () => this.finish(required(this.game.count).result),
      "play-out": () => this.change({ count: null, resumedAt: this.position.moves }),
      retry: () => this.change({}),
      "new-game": () => this.form.open(this.root?.children.length > 0 && !this.result),
      "review-game": () => onReview(structuredClone(this.root.toList())),
      "save-game": () => saveRecord(this.root),
    });
    this.shelf = new Shelf("play", () => this.isActive && this.enter());
  }

  enter() {
    this.isActive = true;
    const last = this.shelf.news();
    // An untouched game gives way to the terms of a server that was started for something else.
    if (last && (last.nodes.length > 1 || last.game.offered === this.form.offered())) {
      [this.root] = GameNode.fromList(last.nodes);
      this.game = last.game;
      this.clock.reset();
      const clock = stored("play-clock");
      if (clock?.nodes === last.nodes.length) this.clock.spent = clock.seconds;
    }
    if (this.root) this.change({});
    else this.begin(this.form.terms()).catch(showError);
  }

  leave() {
    this.isActive = false;
    this.task.stop();
    this.clock.stop();
    if (this.root)
      store("play-clock", { nodes: this.root.end().depth + 1, seconds: this.clock.seconds });
  }

  /**
   * The arrow keys take Enter away from whichever button was pressed last.
   * @param {KeyboardEvent} event
   */
  takeKey(event) {
    if (event.key === "Enter" && event.target !== document.body) return false;
    if (!this.goban.takeKey(event)) return false;
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    return true;
  }

  /** @param {Terms} terms */
  async begin({ game, ...players }) {
    const { nodes } = await ask("new", game);
    [this.root] = GameNode.fromList(nodes);
    this.game = {
      ...players,
      offered: this.form.offered(),
      count: null,
      resumedAt: null,
      hopeless: 0,
    };
    this.clock.reset();
    this.change({});
  }

  get result() {
    return this.root.get("RE") ?? "";
  }

  /** @param {Player} player */
  isHuman(player) {
    return this.game.human === "both" || this.game.human === player;
  }

  isCounting() {
    const { ending, moves } = this.position;
    return !this.result && ending?.by === "passes" && moves !== this.game.resumedAt;
  }

  isPlaying() {
    return !this.result && !this.isCounting();
  }

  mayMove() {
    return !this.isWaiting && this.isPlaying() && this.isHuman(this.position.to_move);
  }

  /** @param {boolean} isWaiting */
  setWaiting(isWaiting) {
    this.isWaiting = isWaiting;
    byId("play-view").ariaBusy = String(isWaiting);
  }

  /**
   * Does a step, and then all that follows from it, until a person must act.
   * @param {(signal: AbortSignal) => Promise<void>} step
   */
  proceed(step) {
    this.setWaiting(true);
    this.failure = null;
    this.isSendingMove = false;
    this.task.start(async signal => {
      await step(signal);
      this.isSendingMove = false;
      for (this.show(); this.isPlaying() && !this.isHuman(this.position.to_move); this.show()) {
        await this.think(signal);
      }
      if (this.isCounting() && !this.game.count) await this.count({}, signal);
      this.setWaiting(false);
      this.show();
    });
  }

  /** @param {Partial<PlayState>} changes */
  change(changes) {
    Object.assign(this.game, changes);
    this.proceed(async signal => {
      this.position = await ask("position", { line: this.root.end().line() }, signal);
    });
  }

  /** @param {unknown} error */
  fail(error) {
    this.failure = messageOf(error);
    if (this.position) this.show();
    else showError(error);
  }

  /** @param {Played} played */
  take({ node, position, result }) {
    if (node) {
      this.root.end().follow(node);
      this.position = position;
      this.clock.reset();
    }
    this.root.set("RE", result ?? position.ending?.result ?? "");
  }

  /** @param {string} vertex */
  tryMove(vertex) {
    if (this.result) showMessage("The game is over.");
    else if (!this.isHuman(this.position.to_move)) showMessage("It is Keima's turn.");
    else if (vertex in this.position.illegal) showMessage(`${this.position.illegal[vertex]}.`);
    else this.move(vertex);
  }

  /** @param {string} move */
  move(move) {
    if (!this.mayMove()) return;
    this.clock.stop();
    if (isPoint(move)) this.goban.anticipate(this.position.to_move, move);
    const body = { line: this.root.end().line(), move, seconds: this.clock.seconds };
    this.proceed(async signal => this.take(await ask("play", body, signal)));
    this.isSendingMove = true;
  }

  /** @param {AbortSignal} signal */
  async think(signal) {
    const { level, network, hopeless } = this.game;
    const [reply] = await Promise.all([
      ask("genmove", { line: this.root.end().line(), level, network, hopeless }, signal),
      pause(SHORTEST_REPLY_MILLISECONDS, signal),
    ]);
    signal.throwIfAborted();
    this.game.hopeless = reply.hopeless ?? 0;
    this.take(reply);
  }

  /** @param {{dead?: string[], toggle?: string}} marks @param {AbortSignal} signal */
  async count(marks, signal) {
    this.game.count = await ask("count", { line: this.root.end().line(), ...marks }, signal);
  }

  /** @param {string} toggle */
  toggleDead(toggle) {
    if (this.isWaiting || !stoneAt(toggle, this.goban.position)) return;
    const marks = { dead: this.game.count?.dead, toggle };
    this.proceed(signal =>
      this.count(marks, signal).catch(error => {
        signal.throwIfAborted();
        showError(error);
      }),
    );
  }

  /** @param {string} result */
  finish(result) {
    this.root.set("RE", result);
    this.change({});
  }

  resign() {
    const loser = this.game.human === "both" ? this.position.to_move : this.game.human;
    this.game.count = null;
    this.finish(`${otherSide(loser)}+R`);
  }

  lastHumanMove() {
    return this.root
      .end()
      .path()
      .findLast(node => node.player && this.isHuman(node.player));
  }

  /** A person's resignation or loss on time is taken back as if it were a move. */
  gaveUp() {
    return /\+[RT]/.test(this.result) && this.isHuman(otherSide(this.result[0]));
  }

  /** The record changes only once the board can show it. */
  undo() {
    const takesBack = !this.isSendingMove && !this.gaveUp() && this.lastHumanMove();
    this.proceed(async signal => {
      const line = (takesBack ? required(takesBack.parent) : this.root.end()).line();
      this.position = await ask("position", { line }, signal);
      if (takesBack) takesBack.remove();
      this.root.set("RE", "");
      this.clock.reset();
      Object.assign(this.game, { count: null, resumedAt: null, hopeless: 0 });
    });
  }

  /** @returns {[string, string]} A headline and a hint. */
  describe() {
    const { count, human, resumedAt } = this.game;
    const { to_move: toMove, last, ending, rules } = this.position;
    if (this.failure) return ["Something went wrong", sentence(this.failure)];
    if (last && ending?.by === "capture")
      return [`${SIDE_NAMES[last.player]} wins by the first capture`, ""];
    if (this.result) return [describeResult(this.result), ""];
    if (this.isCounting()) {
      return count
        ? [`By this count: ${describeResult(count.result)}`, describeCount(count)]
        : ["Counting…", ""];
    }
    const turn = human === "both" ? `${SIDE_NAMES[toMove]} to play` : "Your move";
    const hint = [
      last?.move === "pass" && !ending && `${SIDE_NAMES[last.player]} passed.`,
      resumedAt !== null && "Capture the stones that you think are dead, which costs no points.",
      describeCoupons(this.position),
      rules === "atari-go" && "The first to capture a stone wins.",
    ];
    return [this.isHuman(toMove) ? turn : "Keima is thinking…", hint.filter(Boolean).join(" ")];
  }

  show() {
    const {
      position,
      game: { count },
    } = this;
    const isPlaying = this.isPlaying();
    this.clock.show(position, isPlaying && position.moves > 0 && !this.failure);
    this.shelf.put({ nodes: this.root.toList(), game: this.game });
    this.goban.show(count?.position ?? position, count?.dead);
    this.goban.showOverlay(count ? drawTerritory(count, position) : []);
    showPlayers(
      byId("play-players"),
      this.root,
      position,
      isPlaying ? position.to_move : null,
      player => this.clock.faces[player],
    );
    showCount(byId("count"), count);
    [byId("play-status").textContent, byId("play-hint").textContent] = this.describe();
    byId("play-terms").textContent =
      `${rulesName(position.rules)} rules, komi ` +
      `${formatExact(position.komi)}, ${counted(position.moves, "move")}`;
    byId("accept").hidden = !this.isCounting() || !count;
    byId("play-out").hidden = byId("accept").hidden || position.last?.move !== "pass";
    byId("retry").hidden = !this.failure;
    this.coupons.show(position, this.mayMove());
    buttonById("pass").disabled =
      !this.mayMove() || position.coupons?.moves.includes("pass") === false;
    buttonById("undo").disabled = !this.lastHumanMove() && !this.gaveUp();
    buttonById("resign").disabled = Boolean(this.result);
  }
}
