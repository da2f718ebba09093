// Draws Go boards as SVG. One unit is the distance between lines, and the top left point is 0, 0.

/**
 * @typedef {{width: number, height: number}} Size
 * @typedef {"B"|"W"} Player
 *
 * @typedef {Object} Move The win rate and the score are Black's.
 * @property {Player} player
 * @property {?number} point
 * @property {number[]} removed
 * @property {number} winrate
 * @property {number} score
 *
 * @typedef {Size & {generation: ?number, komi: number, result: string,
 *     setup: {player: Player, point: number}[], moves: Move[]}} Game
 */

const MAX_BOARD_PIXELS = 520;
const MAX_POINT_PIXELS = 52;
const MAX_HEAT_OPACITY = 0.88; // Lets the grid show through
const STONE_CLASSES = { B: "black", W: "white" };

/** @param {number} point @param {{width: number}} size */
function centreOf(point, { width }) {
  return { cx: point % width, cy: Math.floor(point / width) };
}

/** @param {number} count */
function upTo(count) {
  return [...Array(count).keys()];
}

/**
 * @param {Size} size
 * @param {number} margin From the outer lines to the edge.
 * @param {Attributes} attributes
 */
function drawGrid({ width, height }, margin, attributes) {
  const box = {
    x: -margin,
    y: -margin,
    width: width - 1 + 2 * margin,
    height: height - 1 + 2 * margin,
  };
  const lines = [
    ...upTo(width).map(column => `M${column} 0V${height - 1}`),
    ...upTo(height).map(row => `M0 ${row}H${width - 1}`),
  ];
  return svg(
    "svg",
    { viewBox: Object.values(box).join(" "), role: "img", ...attributes },
    svg("rect", { class: "ground", ...box }),
    svg("path", {
      class: "lines",
      d: lines.join(""),
      "vector-effect": "non-scaling-stroke",
      "shape-rendering": "crispEdges",
    }),
  );
}

/** The lines that carry star points along a side of this length. @param {number} length */
function starLines(length) {
  if (length < 7) return [];
  const inset = length < 12 ? 2 : 3;
  const middle = length % 2 === 1 && length >= 15 ? [(length - 1) / 2] : [];
  return [inset, ...middle, length - 1 - inset];
}

/** @param {Size} size */
function drawStars({ width, height }) {
  const stars = starLines(width).flatMap(cx => starLines(height).map(cy => ({ cx, cy })));
  if (stars.length === 4 && width % 2 === 1 && height % 2 === 1 && Math.min(width, height) > 7) {
    stars.push({ cx: (width - 1) / 2, cy: (height - 1) / 2 });
  }
  return stars.map(star => svg("circle", { class: "star", ...star, r: 0.09 }));
}

/** @param {Size} size @param {number} fontSize */
function drawCoordinates({ width, height }, fontSize) {
  const offset = 0.55 + 0.7 * fontSize;
  /** @param {string} text @param {number} x @param {number} y */
  const label = (text, x, y) => svg("text", { x, y: y + 0.35 * fontSize }, text);
  return svg(
    "g",
    { "font-size": fontSize, "text-anchor": "middle" },
    upTo(width).map(column => label(columnLetter(column), column, height - 1 + offset)),
    upTo(height).map(row => label(String(height - row), -offset, row)),
  );
}

/** An empty board with coordinates. @param {Size} size */
function drawBoard(size) {
  const longSide = Math.max(size.width, size.height);
  const pointPixels = Math.min(MAX_POINT_PIXELS, MAX_BOARD_PIXELS / (longSide + 1.5));
  const fontSize = Math.min(0.6, 13 / pointPixels);
  const margin = 0.65 + 1.4 * fontSize;
  const board = drawGrid(size, margin, {
    class: "board",
    width: Math.round(pointPixels * (size.width - 1 + 2 * margin)),
  });
  board.append(...drawStars(size), drawCoordinates(size, fontSize));
  return board;
}

/** @param {Game} game @param {number} moveCount @returns {Map<number, Player>} By point. */
function stonesAfter(game, moveCount) {
  const stones = new Map(game.setup.map(({ point, player }) => [point, player]));
  for (const { point, player, removed } of game.moves.slice(0, moveCount)) {
    if (point !== null) stones.set(point, player);
    for (const taken of removed) stones.delete(taken);
  }
  return stones;
}

/**
 * @param {Size} size
 * @param {Map<number, Player>} stones By point.
 * @param {Move} [lastMove]
 */
function drawStones(size, stones, lastMove) {
  const circles = [...stones].map(([point, player]) =>
    svg("circle", { class: STONE_CLASSES[player], ...centreOf(point, size), r: 0.47 }),
  );
  // A suicide leaves no stone to mark.
  if (isNumber(lastMove?.point) && stones.has(lastMove.point)) {
    circles.push(
      svg("circle", {
        class: "last-move",
        ...centreOf(lastMove.point, size),
        r: 0.23,
        stroke: lastMove.player === "B" ? "#fff" : "#000",
      }),
    );
  }
  return circles;
}

/**
 * @param {Size} size
 * @param {number[]} shades From 0 to 1, by point.
 * @param {(point: number) => void} onHover
 */
function drawHeatMap(size, shades, onHover) {
  const board = drawGrid(size, 0.5, { class: "heat-map" });
  shades.forEach((shade, point) => {
    const { cx, cy } = centreOf(point, size);
    const cell = svg("rect", {
      x: cx - 0.5,
      y: cy - 0.5,
      width: 1,
      height: 1,
      "shape-rendering": "crispEdges",
      fill: "currentColor",
      "fill-opacity": (MAX_HEAT_OPACITY * shade).toFixed(3),
    });
    cell.addEventListener("pointerenter", () => onHover(point));
    board.append(cell);
  });
  return board;
}
