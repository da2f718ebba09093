// The win rate and lead along the main line, with its biggest mistakes.

const GRAPH_HEIGHT = 96;
const GRAPH_TOP = 17;
const GRAPH_INSET = 5;
const MISTAKES_SHOWN = 5;

/** @param {Mistake} mistake */
function describeMistake({ player, move, points_lost: points, winrate_lost: winrate, better }) {
  return (
    `${SIDE_NAMES[player]} ${move} loses ${formatTenths(Math.max(0, points))} points and ` +
    `${formatWholePercent(Math.max(0, winrate))} of win rate. Better is ${better[0]}.`
  );
}

class GameGraph {
  /** @type {WeakMap<GameNode, Review|Mistake>} */
  // @ts-expect-error: it is set when the view is first shown.
  reviews;
  /** @type {?GameNode} */
  // @ts-expect-error: it is set when the view is first shown.
  end;
  /** @type {?number} */
  frame = null;

  /** @param {(node: GameNode) => void} onJump @param {() => void} onChange */
  constructor(onJump, onChange) {
    this.onJump = onJump;
    this.onChange = onChange;
    this.task = new Task();
    this.place = byId("graph");
    /** @type {GameNode[]} */
    this.moves = [];
    this.forget();
    /** @param {PointerEvent} event */
    const jump = event => event.buttons === 1 && this.jumpTo(event.offsetX);
    this.place.addEventListener("pointerdown", jump);
    this.place.addEventListener("pointermove", jump);
    new ResizeObserver(() => this.draw()).observe(this.place);
  }

  forget() {
    this.stop();
    this.reviews = new WeakMap();
  }

  stop() {
    this.task.stop();
    this.end = null;
  }

  /**
   * Has the server review the moves of the main line that are new.
   * @param {GameNode} root
   * @param {GameNode} current
   * @param {string} network
   */
  follow(root, current, network) {
    this.current = current;
    if (root.end() !== this.end) {
      this.task.stop();
      this.end = root.end();
      this.task.start(async signal => {
        const end = await lastPlayable(root.end(), signal);
        const moves = end.path().filter(node => node.player);
        this.moves = moves;
        const first = 1 + moves.findIndex(node => !this.reviews.has(node));
        this.drawSoon();
        if (first === 0) return;
        await listen(
          "review",
          {
            line: end.line(),
            network,
            first_move: first,
            temperature: inputById("show-temperature").checked,
          },
          signal,
          review => {
            this.reviews.set(moves[review.number - 1], review);
            this.drawSoon();
          },
        );
      });
    }
    this.draw();
  }

  /** @param {number} number */
  toX(number) {
    const width = this.place.clientWidth - 2 * GRAPH_INSET;
    return GRAPH_INSET + (width * (number - 1)) / Math.max(1, this.moves.length - 1);
  }

  /** A click near a mistake's mark means that move. @param {number} x */
  jumpTo(x) {
    /** @param {{number: number}} move */
    const distance = ({ number }) => Math.abs(this.toX(number) - x);
    /** @param {{number: number}[]} list */
    const nearest = list => list.toSorted((a, b) => distance(a) - distance(b))[0];
    const target =
      nearest(this.mistakes().filter(mistake => distance(mistake) < GRAPH_INSET)) ??
      nearest(this.moves.map((_, i) => ({ number: i + 1 })));
    const node = target && this.moves[target.number - 1];
    if (node && node !== this.current) this.onJump(node);
  }

  known() {
    return present(this.moves.map(node => this.reviews.get(node)));
  }

  /** Those of the main line's moves, up to the first that has none. @param {GameNode} root */
  reviewsOf(root) {
    const moves = root
      .end()
      .path()
      .filter(node => node.player);
    const reviews = moves.map(node => this.reviews.get(node));
    return present(reviews.slice(0, [...reviews, undefined].indexOf(undefined)));
  }

  mistakes() {
    return this.known()
      .filter(review => "better" in review)
      .sort((a, b) => b.cost - a.cost)
      .slice(0, MISTAKES_SHOWN);
  }

  drawSoon() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      this.draw();
      this.onChange();
    });
  }

  draw() {
    const width = this.place.clientWidth;
    if (width === 0) return;
    const known = this.known();
    const reach = Math.ceil(Math.max(5, ...known.map(({ score }) => Math.abs(score))) / 5) * 5;
    /** @param {number} share */
    const toY = share =>
      GRAPH_HEIGHT - GRAPH_INSET - share * (GRAPH_HEIGHT - GRAPH_TOP - 2 * GRAPH_INSET);
    /** @param {(review: Review) => number} shareOf */
    const trace = shareOf =>
      known.map(review => `${this.toX(review.number)},${toY(shareOf(review))}`);
    const hottest = Math.ceil(Math.max(0, ...known.map(({ temperature }) => temperature ?? 0)));
    const winrates = trace(({ winrate }) => winrate);
    /** @param {number} number */
    const level = number => `${this.toX(number)},${toY(0.5)}`;
    const passed = new Set(this.current?.path());
    const here = this.moves.filter(node => passed.has(node)).length;
    const progress =
      known.length < this.moves.length ? ` (${known.length} of ${this.moves.length})` : "";

    this.place.replaceChildren(
      svg(
        "svg",
        { width, height: GRAPH_HEIGHT, "pointer-events": "none" },
        svg("text", { y: 11 }, `Black's win rate${progress}`),
        svg(
          "text",
          { class: "lead-name", x: width, y: 11, "text-anchor": "end" },
          `Lead, ±${reach}`,
        ),
        svg("rect", {
          class: "frame",
          y: GRAPH_TOP,
          width,
          height: GRAPH_HEIGHT - GRAPH_TOP,
          rx: 4,
        }),
        svg("path", { class: "even", d: `M0 ${toY(0.5)}H${width}` }),
        svg("polygon", {
          class: "winrate",
          points: [level(1), ...winrates, level(known.length)].join(" "),
        }),
        svg("polyline", { class: "winrate-line", points: winrates.join(" ") }),
        svg("polyline", {
          class: "lead",
          points: trace(({ score }) => 0.5 + score / reach / 2).join(" "),
        }),
        hottest > 0 &&
          svg(
            "g",
            { class: "heat" },
            svg(
              "text",
              { x: width * 0.58, y: 11, "text-anchor": "middle" },
              `Temperature, to ${hottest}`,
            ),
            svg("polyline", {
              points: trace(({ temperature }) => (temperature ?? 0) / hottest).join(" "),
            }),
          ),
        here > 0 &&
          svg("path", { class: "here", d: `M${this.toX(here)} ${GRAPH_TOP}V${GRAPH_HEIGHT}` }),
        this.mistakes().map(({ number, winrate }) =>
          svg("circle", { class: "mistake", cx: this.toX(number), cy: toY(winrate), r: 4 }),
        ),
      ),
    );
    this.listMistakes();
  }

  // The buttons are left alone while they are right, so that a click on one is not lost.
  listMistakes() {
    const mistakes = this.mistakes();
    if (JSON.stringify(mistakes) === this.listed) return;
    this.listed = JSON.stringify(mistakes);
    byId("mistakes").replaceChildren(
      ...mistakes.map(mistake => {
        const button = html(
          "button",
          { title: describeMistake(mistake) },
          `${mistake.number}. ${mistake.player} ${formatLead(-mistake.points_lost)}`,
        );
        button.addEventListener("click", () => this.onJump(this.moves[mistake.number - 1]));
        return button;
      }),
    );
  }
}
