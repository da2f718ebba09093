// Steps through a game. Each move lists the stones that it removes, so no rules are needed.

/** @type {Axis} */
const WIN_RATE_AXIS = {
  format: formatPercent,
  formatTick: fixedFormat(0, { style: "percent" }),
  include: [0, 1],
  step: 0.25,
};

/** @param {Game} game @param {number} index */
function describeGame({ generation, width, height, komi, result }, index) {
  const facts = [
    Number.isFinite(generation) && `generation ${formatCount(generation)}`,
    `${width}x${height}`,
    `komi ${formatExact(komi)}`,
    result,
  ];
  return `${index + 1}: ${facts.filter(Boolean).join(", ")}`;
}

/**
 * Charts the search's estimates over the game.
 * @param {Element} parent
 * @param {Game} game
 * @param {string} colour
 * @returns {(?ChartView)[]}
 */
function addEstimateCharts(parent, game, colour) {
  /**
   * @param {string} title
   * @param {"winrate"|"score"} key
   * @param {Axis} y
   * @param {number} parity
   * @returns {Chart}
   */
  const estimateChart = (title, key, y, parity) => ({
    title,
    y,
    parity,
    height: 130,
    x: { format: move => `move ${move}`, whole: true, include: [0, game.moves.length] },
    series: [
      {
        name: "Black",
        colour,
        points: plottable(game.moves.map((move, i) => ({ x: i + 1, y: move[key] }))),
      },
    ],
  });
  const grid = addChartGrid(parent);
  return [
    estimateChart("Black's win rate by move", "winrate", WIN_RATE_AXIS, 0.5),
    estimateChart("Black's lead by move", "score", { format: formatLead, include: [-1, 1] }, 0),
  ]
    .filter(hasPoints)
    .map(chart => addChart(grid, chart));
}

/** @param {Game} game @param {number} moveCount */
function moveStatistics(game, moveCount) {
  const move = game.moves[moveCount - 1];
  const played =
    move && `${move.player === "B" ? "Black" : "White"} ${formatPoint(move.point, game)}`;
  return [
    statistic("Move", String(moveCount), html("small", {}, ` of ${game.moves.length}`)),
    statistic("Played", played ?? MISSING),
    statistic("Black's win rate", formatPercent(move?.winrate)),
    statistic("Black's lead", formatLead(move?.score)),
  ];
}

/** @param {Element} parent @param {Game} game @param {string} colour Of the game's run. */
function addGameViewer(parent, game, colour) {
  const lastMove = game.moves.length;
  const board = drawBoard(game);
  const stones = board.appendChild(svg("g"));
  const statistics = html("dl", { "aria-live": "polite", "aria-atomic": true });
  const slider = html("input", { type: "range", min: 0, max: lastMove, "aria-label": "Move" });

  /** @param {number} steps */
  const step = steps => show(clamp(slider.valueAsNumber + steps, 0, lastMove));
  const buttons = Object.entries({ Start: -Infinity, Back: -1, Next: 1, End: Infinity }).map(
    ([label, steps]) => {
      const button = html("button", { type: "button" }, label);
      button.addEventListener("click", () => step(steps));
      return button;
    },
  );

  const panel = html("div", {}, html("div", { class: "steps" }, buttons, slider), statistics);
  const viewer = parent.appendChild(html("div", { class: "viewer" }, board, panel));
  const charts = addEstimateCharts(panel, game, colour);

  /** @param {number} moveCount */
  function show(moveCount) {
    slider.valueAsNumber = moveCount;
    stones.replaceChildren(
      ...drawStones(game, stonesAfter(game, moveCount), game.moves[moveCount - 1]),
    );
    statistics.replaceChildren(...moveStatistics(game, moveCount));
    for (const chart of charts) chart?.markAt(moveCount);
  }

  board.setAttribute("tabindex", "0");
  board.setAttribute("aria-label", "The board. The arrow keys step through the game.");
  slider.addEventListener("input", () => show(slider.valueAsNumber));
  stepWithKeys(viewer, step);
  show(lastMove);
}
