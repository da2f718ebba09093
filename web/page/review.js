// Steps through a record, edits it, and shows what the engine thinks of it.

const SET_UP_PROPERTIES = ["AB", "AW", "AE"];

const WHEEL_PIXELS_A_MOVE = 40;

class ReviewView {
  /** @type {GameNode} */
  // @ts-expect-error: it is set when the view is first shown.
  root;
  /** @type {GameNode} */
  // @ts-expect-error: it is set when the view is first shown.
  current;

  /** @type {?{node: GameNode, position: Position}} It follows `current` once the server answers. */
  shown = null;

  /** @param {Server} server */
  constructor(server) {
    this.server = server;
    this.task = new Task();
    this.edits = Promise.resolve();
    this.unfinished = 0;
    this.wheel = 0;
    this.comment = asKind(byId("comment"), HTMLTextAreaElement);
    this.analysis = new LiveAnalysis(() => this.showAnalysis());
    this.graph = new GameGraph(
      node => this.goTo(node),
      () => this.showAnalysis(),
    );
    this.values = new EndgameValues(() => this.showAnalysis());
    this.coupons = new CouponControls(byId("review-coupons"), move =>
      this.edit(() => this.play(move)),
    );
    this.opener = new SgfOpener(list => this.load(list));
    this.goban = new Goban(byId("review-board"), {
      onPoint: vertex =>
        this.edit(() => (this.tool === "move" ? this.play(vertex) : this.setUp(vertex))),
      onHover: vertex => this.analysis.pointAt(this.tool === "move" ? vertex : null),
      stoneFor: vertex => this.stoneFor(vertex),
    });
    fillSelect(selectById("review-network"), networkOptions(server), "");
    fillSelect(selectById("empty-board"), [
      ["", "Choose a size"],
      ...sizeOptions(server.game.size),
    ]);
    this.listen();
    this.shelf = new Shelf("review", () => this.isActive && this.enter());
  }

  restore() {
    const last = this.shelf.news();
    if (!last) return;
    const nodes = GameNode.fromList(last.nodes);
    [this.root] = nodes;
    this.current = nodes[last.current];
    this.isUnsaved = last.isUnsaved;
  }

  listen() {
    onClicks({
      "to-start": () => this.step(-Infinity),
      back: () => this.step(-1),
      forward: () => this.step(1),
      "to-end": () => this.step(Infinity),
      "review-pass": () => this.edit(() => this.play("pass")),
      "swap-turn": () => this.edit(() => this.swapTurn()),
      promote: () => this.edit(() => this.current.makeMainLine()),
      delete: () => this.edit(() => this.deleteCurrent()),
      save: () => this.save(),
    });
    /** @type {Record<string, (value: string) => unknown>} */
    const changes = {
      "review-rules": rules => this.setTerm("RU", rules),
      "review-komi": komi => inputById("review-komi").reportValidity() && this.setTerm("KM", komi),
      "review-network": () => this.restart(),
      "show-temperature": () => this.restart(),
      "empty-board": size => size && this.loadEmpty(Number(size)),
    };
    for (const kind of ["candidates", "ownership", "policy", "values", "graph"]) {
      changes[`show-${kind}`] = () => this.goTo(this.current);
    }
    for (const [id, change] of Object.entries(changes)) {
      const field = /** @type {HTMLInputElement|HTMLSelectElement} */ (byId(id));
      field.addEventListener("change", () => change(field.value));
    }
    this.comment.addEventListener("input", () => {
      this.current.set("C", this.comment.value);
      this.isUnsaved = true;
    });
    byId("review-board").addEventListener("wheel", event => {
      if (event.ctrlKey || event.deltaY === 0) return;
      event.preventDefault();
      // A touchpad sends many small steps.
      this.wheel += event.deltaY;
      if (event.deltaMode === 0 && Math.abs(this.wheel) < WHEEL_PIXELS_A_MOVE) return;
      this.step(Math.sign(this.wheel));
      this.wheel = 0;
    });
    this.comment.addEventListener("change", () => this.remember());
  }

  /** With the graph shown, the file gets its figures, mistakes and better lines. */
  async save() {
    const reviews = this.analysis.shows("graph") ? this.graph.reviewsOf(this.root) : [];
    await saveRecord(this.root, { reviews, network: selectById("review-network").value });
    this.isUnsaved = false;
  }

  get tool() {
    const { value } = asKind(document.querySelector("[name=tool]:checked"), HTMLInputElement);
    return /** @type {"move"|Player|""} */ (value);
  }

  get position() {
    return required(this.shown).position;
  }

  /** @param {string} vertex */
  stoneFor(vertex) {
    if (!this.shown) return false;
    if (this.tool !== "move") return !stoneAt(vertex, this.position) && (this.tool || false);
    return !(vertex in this.position.illegal) && this.position.to_move;
  }

  enter() {
    this.isActive = true;
    this.restore();
    if (this.root) this.goTo(this.current);
    else this.loadEmpty(this.server.game.size);
    if (this.server.run) {
      ask("server").then(
        now => fillSelect(selectById("review-network"), networkOptions(now)),
        showError,
      );
    }
  }

  leave() {
    this.isActive = false;
    this.task.stop();
    this.analysis.stop();
    this.values.stop();
    this.graph.stop();
    if (this.root) this.remember();
  }

  remember() {
    const current = this.root.descendants().indexOf(this.current);
    this.shelf.put({ nodes: this.root.toList(), current, isUnsaved: this.isUnsaved });
  }

  /**
   * @param {ListedNodes} list
   * @returns {boolean} False if the user would rather keep the record that is there.
   */
  load(list) {
    this.restore();
    if (this.isUnsaved && !confirm("Replace the record under review? Its changes are not saved.")) {
      return false;
    }
    [this.root] = GameNode.fromList(list);
    this.current = this.root;
    this.shown = null;
    this.isUnsaved = false;
    byId("game-choice").hidden = true;
    this.remember();
    if (this.isActive) this.restart();
    else location.hash = "review";
    return true;
  }

  /** @param {number} size */
  loadEmpty(size) {
    selectById("empty-board").value = "";
    ask("new", { size, rules: this.server.game.rules }).then(
      ({ nodes }) => this.load(nodes),
      showError,
    );
  }

  restart() {
    this.graph.forget();
    this.goTo(this.current);
  }

  /** @param {KeyboardEvent} event */
  takeKey({ key, shiftKey }) {
    const steps = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[key];
    const sideways = { ArrowUp: -1, ArrowDown: 1 }[key];
    if (steps) this.step(shiftKey ? 10 * steps : steps);
    if (sideways) this.switchVariation(sideways);
    return Boolean(steps || sideways);
  }

  /** Going forward retraces the way back. @param {number} steps */
  step(steps) {
    let node = this.current;
    for (let left = Math.abs(steps); left > 0; left -= 1) {
      const next =
        steps < 0
          ? node.parent
          : (node.children.find(child => child === node.lastChild) ?? node.children[0]);
      if (!next) break;
      node = next;
    }
    if (node !== this.current) this.goTo(node);
  }

  /** @param {number} offset */
  switchVariation(offset) {
    const branch = this.current
      .path()
      .findLast(node => node.parent && node.parent.children.length > 1);
    const siblings = branch?.parent?.children ?? [];
    const other = branch && siblings[siblings.indexOf(branch) + offset];
    if (other) this.goTo(other);
  }

  /** @param {GameNode} node @returns {Promise<void>} Settled once the node is shown. */
  goTo(node) {
    this.current = node;
    for (const passed of node.path().slice(1)) required(passed.parent).lastChild = passed;
    this.analysis.stop();
    this.values.stop();
    return this.whileBusy(
      this.task.start(async signal => {
        try {
          this.shown = { node, position: await ask("position", { line: node.line() }, signal) };
        } catch (error) {
          signal.throwIfAborted();
          const playable = await lastPlayable(node, signal);
          const position = await ask("position", { line: playable.line() }, signal);
          this.shown = { node: playable, position };
          this.current = playable;
          showError(error);
        }
        this.show();
      }),
    );
  }

  /** @param {Promise<void>} work */
  async whileBusy(work) {
    byId("review-view").ariaBusy = String(++this.unfinished > 0);
    await work;
    byId("review-view").ariaBusy = String(--this.unfinished > 0);
  }

  /** Changes wait for each other, so that quick clicks all count. @param {() => unknown} change */
  edit(change) {
    this.edits = this.edits
      .then(async () => {
        await change();
        this.remember();
        if (this.isActive) await this.goTo(this.current);
      })
      .catch(showError);
    this.whileBusy(this.edits);
  }

  /** @param {string} move */
  async play(move) {
    const from = this.current;
    const { node } = await ask("play", { line: from.line(), move });
    this.keepEndOfGame();
    const known = from.children.length;
    this.current = from.follow(required(node));
    this.isUnsaved ||= from.children.length > known;
  }

  /** An empty node ends a finished game's main line, so that what is tried after it is a variation. */
  keepEndOfGame() {
    const { root, current } = this;
    if (!root.get("RE") || current !== root.end() || !current.parent) return;
    new GameNode({}, current);
  }

  /** Set-up goes in a node of its own, where it can spoil no later move. */
  needsNewNode() {
    return Boolean(this.current.player) || this.current.children.length > 0;
  }

  nodeForSetUp() {
    if (this.current.player) this.keepEndOfGame();
    if (this.needsNewNode()) this.current = new GameNode({}, this.current);
    this.isUnsaved = true;
    return this.current;
  }

  /** @param {string} point */
  async setUp(point) {
    const there = stoneAt(point, this.position);
    if (!there && !this.tool) return;
    const line = [...this.current.line(), ...(this.needsNewNode() ? [{}] : [])];
    const { node } = await ask("set-stone", {
      line,
      point,
      stone: there === this.tool ? "" : this.tool,
    });
    const { properties } = this.nodeForSetUp();
    for (const name of SET_UP_PROPERTIES) delete properties[name];
    Object.assign(properties, node);
  }

  swapTurn() {
    this.nodeForSetUp().set("PL", otherSide(this.position.to_move));
  }

  deleteCurrent() {
    const count = this.current.descendants().length;
    if (!this.current.parent || (count > 1 && !confirm(`Delete these ${count} moves?`))) return;
    this.current.remove();
    this.current = this.current.parent;
    this.isUnsaved = true;
  }

  /** @param {string} name @param {string} value */
  setTerm(name, value) {
    this.edit(() => {
      this.root.set(name, value);
      this.isUnsaved = true;
      this.graph.forget();
    });
  }

  show() {
    const { root, current, position } = this;
    const network = selectById("review-network").value;
    const { last, moves, rules } = position;
    byId("review-status").textContent = last
      ? `${moves}. ${SIDE_NAMES[last.player]} ${last.move}`
      : `${SIDE_NAMES[position.to_move]} to play`;
    this.goban.show(position);
    showPlayers(byId("review-players"), root, position, position.to_move);
    showTree(byId("tree"), root, current, node => this.goTo(node));
    byId("game-facts").textContent = ["GN", "EV", "DT", "RE", "GC"]
      .map(name => root.get(name))
      .filter(Boolean)
      .join(" · ");
    this.comment.value = current.get("C") ?? "";
    const known = rulesOptions(this.server);
    const isKnown = known.some(([name]) => name === rules);
    fillSelect(selectById("review-rules"), isKnown ? known : [...known, [rules, rules]], rules);
    inputById("review-komi").value = String(position.komi);
    buttonById("delete").disabled = current === root;
    buttonById("promote").disabled = root.end() === current.end();

    const showsGraph = this.analysis.shows("graph");
    byId("graph-card").hidden = !showsGraph;
    if (showsGraph) this.graph.follow(root, current, network);
    else this.graph.stop();
    this.analysis.start(current.line(), network);
    this.values.start(current.line(), network);
    this.coupons.show(position, true);
    this.showAnalysis();
  }

  showAnalysis() {
    if (!this.shown) return;
    const { analysis } = this;
    const { node: shown, position } = this.shown;
    const review = analysis.shows("graph") && this.graph.reviews.get(shown);
    const mistake = review && "better" in review && review;
    byId("verdict").textContent = mistake ? describeMistake(mistake) : "";
    analysis.showFigures(position);
    this.values.showFigures(analysis.pointedAt);
    const hints = analysis.hoveredLine()
      ? []
      : [...drawNextMoves(shown, position), mistake && drawBetterMove(mistake, position)];
    this.goban.ghost.style.display = analysis.hoveredLine() ? "none" : "";
    this.goban.showOverlay(
      analysis.overlay(position),
      this.values.overlay(position, analysis.pointedAt),
      hints,
    );
  }
}
