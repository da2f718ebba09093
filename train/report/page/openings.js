// Shows where each generation would play first on an empty board.

/** @typedef {Size & {generation: number, policy: number[]}} Opening The pass is last. */

/** @param {Opening} opening @param {number} peak The probability that gets the full shade. */
function openingFigure(opening, peak) {
  const onBoard = opening.policy.slice(0, -1);
  const favourite = onBoard.indexOf(Math.max(...onBoard));
  /** @param {number} point */
  const describe = point => `${formatPoint(point, opening)} ${formatPercent(onBoard[point])}`;
  const readout = html("small", {}, describe(favourite));

  // The square root keeps second choices visible beside a sharp favourite.
  const shades = onBoard.map(probability => (peak > 0 ? Math.sqrt(probability / peak) : 0));
  const heatMap = drawHeatMap(opening, shades, point => {
    readout.textContent = describe(point);
  });
  heatMap.addEventListener("pointerleave", () => {
    readout.textContent = describe(favourite);
  });
  heatMap.setAttribute("aria-label", `The likeliest point is ${describe(favourite)}`);

  return html(
    "figure",
    {},
    heatMap,
    html(
      "figcaption",
      {},
      `Generation ${formatCount(opening.generation)}`,
      readout,
      html("small", {}, `pass ${formatPercent(opening.policy.at(-1))}`),
    ),
  );
}

/** @param {Element} parent @param {Opening[]} openings At least one. */
function addOpenings(parent, openings) {
  const peak = Math.max(...openings.flatMap(opening => opening.policy.slice(0, -1)));
  const columns = Math.max(...openings.map(opening => opening.width));
  const grid = html(
    "div",
    { class: "heat-maps" },
    openings.map(opening => openingFigure(opening, peak)),
  );
  grid.style.setProperty("--heat-map-width", `${clamp(8 * columns, 100, 150)}px`);
  parent.append(grid);
}
