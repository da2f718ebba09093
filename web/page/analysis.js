// The live search of the position under review.

const CANDIDATES_LISTED = 3;
const SETTLE_MILLISECONDS = 60; // Stepping through a game starts no search for each move passed.

class LiveAnalysis {
  /** @param {() => void} onChange */
  constructor(onChange) {
    this.onChange = onChange;
    this.task = new Task();
    /** @type {?Analysis} */
    this.latest = null;
    /** @type {?string} */
    this.pointedAt = null;
    this.rows = upTo(CANDIDATES_LISTED).map(rank => this.makeRow(rank));
    this.heading = html("th");
    byId("candidates").append(
      html(
        "tr",
        {},
        this.heading,
        ["Win rate", "Lead", "Visits"].map(text => html("th", {}, text)),
      ),
      ...this.rows,
    );
  }

  /** @param {number} rank */
  makeRow(rank) {
    const row = html(
      "tr",
      { tabindex: 0 },
      upTo(4).map(() => html("td")),
    );
    for (const type of ["pointerenter", "focus"]) {
      row.addEventListener(type, () => this.pointAt(this.latest?.candidates[rank]?.move ?? null));
    }
    for (const type of ["pointerleave", "blur"])
      row.addEventListener(type, () => this.pointAt(null));
    return row;
  }

  /** @param {string} kind */
  shows(kind) {
    return inputById(`show-${kind}`).checked;
  }

  /** Exact values take their place on the board. */
  drawsCandidates() {
    return this.shows("candidates") && !this.shows("values");
  }

  /** @param {?string} vertex */
  pointAt(vertex) {
    this.pointedAt = vertex;
    this.onChange();
  }

  /** @param {Properties[]} line @param {string} network */
  start(line, network) {
    this.stop();
    if (!["candidates", "ownership", "policy"].some(kind => this.shows(kind))) return;
    this.task.start(async signal => {
      await pause(SETTLE_MILLISECONDS, signal);
      await listen("analyse", { line, network }, signal, reply => {
        this.latest = reply;
        this.onChange();
      });
    });
  }

  stop() {
    this.task.stop();
    this.latest = null;
  }

  /** The candidate's line that is being pointed at, if there is one. */
  hoveredLine() {
    return (
      this.drawsCandidates() &&
      this.latest?.candidates.find(({ move }) => move === this.pointedAt)?.line
    );
  }

  /** @param {Position} position */
  overlay(position) {
    const { latest } = this;
    if (!latest) return [];
    const line = this.hoveredLine();
    if (line) return drawVariation(line, position);
    const moves = this.shows("policy")
      ? drawPolicy(latest.policy, position)
      : this.drawsCandidates() && drawCandidates(latest.candidates, position);
    return [this.shows("ownership") && drawOwnership(latest.ownership, position), moves].flat();
  }

  /** @param {Position} position */
  showFigures({ to_move: player }) {
    const { latest } = this;
    byId("evaluation").textContent = latest
      ? `Black ${formatPercent(latest.winrate)}, ${formatLead(latest.score)}`
      : "";
    byId("candidates").hidden = !this.shows("candidates");
    this.heading.textContent = `For ${SIDE_NAMES[player]}`;
    this.rows.forEach((row, rank) => {
      const candidate = latest?.candidates[rank];
      const { winrate, score } = candidate ? seenBy(player, candidate) : {};
      const texts = [
        candidate?.move ?? MISSING,
        formatPercent(winrate),
        formatLead(score),
        formatCount(candidate?.visits),
      ];
      texts.forEach((text, column) => {
        row.children[column].textContent = text;
      });
    });
  }
}
