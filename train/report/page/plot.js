// Draws a line chart as SVG. All paint is in attributes, so the drawing needs no style sheet.

/**
 * @typedef {{x: number, y: number, low?: number, high?: number, detail?: string}} Point
 * @typedef {{name: string, colour: string, dashed?: boolean}} LineStyle
 * @typedef {LineStyle & {points: Point[]}} Series
 * @typedef {ReturnType<typeof layOutPlot>} Layout
 *
 * @typedef {Object} Chart
 * @property {string} title
 * @property {number} height
 * @property {Axis} x
 * @property {Axis} y
 * @property {Series[]} series Each has its points in order of x.
 * @property {Reference[]} [references]
 * @property {number} [parity] The y at which both players stand equal.
 */

const PLOT_FONT = { "font-family": "system-ui, sans-serif", "font-size": 11 };
const LABEL_HEIGHT = 14;
const LEADER_WIDTH = 14;
const MAX_DOTTED_POINTS = 30;

const textRuler = required(html("canvas").getContext("2d"));
textRuler.font = `${PLOT_FONT["font-size"]}px ${PLOT_FONT["font-family"]}`;

/** @param {string} text */
function textWidth(text) {
  return Math.ceil(textRuler.measureText(text).width);
}

/** @param {string} text @param {number} width */
function shortenToFit(text, width) {
  if (textWidth(text) <= width) return text;
  const characters = [...text];
  while (characters.length > 1 && textWidth(`${characters.join("")}…`) > width) characters.pop();
  return `${characters.join("")}…`;
}

/**
 * Text whose middle is at the height `y`.
 * @param {string} text
 * @param {number} x
 * @param {number} y
 * @param {Attributes} attributes
 */
function plotText(text, x, y, attributes = {}) {
  return svg("text", { x, y: y + 4, fill: "currentColor", opacity: 0.72, ...attributes }, text);
}

/** @param {string} d @param {number} opacity @param {Attributes} attributes */
function inkPath(d, opacity, attributes = {}) {
  return svg("path", { d, fill: "none", stroke: "currentColor", opacity, ...attributes });
}

/** @param {LineStyle} style @returns {Attributes} */
function strokeOf({ colour, dashed }) {
  return {
    fill: "none",
    stroke: colour,
    "stroke-linejoin": "round",
    ...(dashed ? { "stroke-width": 1, "stroke-dasharray": "3 2.5" } : { "stroke-width": 1.5 }),
  };
}

/** @param {LineStyle} style @param {number} cx @param {number} cy @param {number} r */
function drawDot({ colour, dashed }, cx, cy, r) {
  return svg("circle", { cx, cy, r, stroke: colour, fill: dashed ? "none" : colour });
}

/**
 * Places the plotting area among its labels, and gives the scales that map data into it.
 * @param {Chart} chart
 * @param {number} width
 */
function layOutPlot(chart, width) {
  const references = chart.references ?? [];
  const points = chart.series.flatMap(series => series.points);
  const yValues = points
    .flatMap(({ y, low, high }) => [y, low, high])
    .concat(references.flatMap(({ elo, low, high }) => [elo, low, high]))
    .filter(isNumber);

  const top = 12;
  const footHeight = chart.x.title ? 38 : 24;
  const bottom = Math.max(chart.height - footHeight, top + references.length * LABEL_HEIGHT);
  // Fewer than five steps could round to a single tick, which gives no scale.
  const yRange = fitAxis(chart.y, yValues, Math.max((bottom - top) / 28, 5));

  const labelWidths = references.map(({ name, elo }) => textWidth(`${name} ${formatElo(elo)}`));
  const gutter = Math.max(14, ...labelWidths.map(label => label + LEADER_WIDTH + 4));
  const left = Math.max(32, ...yRange.ticks.map(tick => textWidth(tick.label))) + 8;
  const right = width - Math.min(gutter, Math.round(width / 3));
  const xRange = fitAxis(
    chart.x,
    points.map(point => point.x),
    (right - left) / 44,
  );

  return {
    width,
    height: bottom + footHeight,
    left,
    right,
    top,
    bottom,
    xTicks: xRange.ticks,
    toX: pixelScale(xRange, left, right),
    yTicks: yRange.ticks,
    toY: pixelScale(yRange, bottom - 6, top),
  };
}

/** @param {Chart} chart @param {Layout} layout */
function drawAxes(chart, { left, right, bottom, xTicks, yTicks, toX, toY }) {
  const crisp = { "shape-rendering": "crispEdges" };
  const centred = { "text-anchor": "middle" };
  /** @param {number} value */
  const level = value => `M${left} ${toY(value)}H${right}`;
  const tickMarks = xTicks.map(tick => `M${toX(tick.value)} ${bottom}v4`).join("");
  return svg(
    "g",
    {},
    inkPath(yTicks.map(tick => level(tick.value)).join(""), 0.09, crisp),
    chart.parity !== undefined && inkPath(level(chart.parity), 0.25, crisp),
    inkPath(`M${left} ${bottom}H${right}${tickMarks}`, 0.35, crisp),
    yTicks.map(tick => plotText(tick.label, left - 6, toY(tick.value), { "text-anchor": "end" })),
    xTicks.map(tick => plotText(tick.label, toX(tick.value), bottom + 13, centred)),
    chart.x.title && plotText(chart.x.title, (left + right) / 2, bottom + 29, centred),
  );
}

/**
 * Moves labels, given from the top down, apart until none overlap or pass `bottom`.
 * @param {number[]} wantedYs
 * @param {number} bottom
 */
function spreadLabels(wantedYs, bottom) {
  const ys = [...wantedYs];
  for (let i = 1; i < ys.length; ++i) ys[i] = Math.max(ys[i], ys[i - 1] + LABEL_HEIGHT);
  for (let i = ys.length - 1, limit = bottom; i >= 0; --i) {
    ys[i] = Math.min(ys[i], limit);
    limit = ys[i] - LABEL_HEIGHT;
  }
  return ys;
}

/** @param {Reference[]} references @param {Layout} layout */
function drawReferences(references, { width, left, right, bottom, toY }) {
  const strongestFirst = [...references].sort((a, b) => b.elo - a.elo);
  const labelYs = spreadLabels(
    strongestFirst.map(({ elo }) => toY(elo)),
    bottom,
  );
  const labelX = right + LEADER_WIDTH + 3;

  return strongestFirst.map((reference, i) => {
    const { name, elo, low, high } = reference;
    const suffix = ` ${formatElo(elo)}`;
    const label = shortenToFit(name, width - labelX - textWidth(suffix) + 1) + suffix;
    return svg(
      "g",
      { class: "reference" },
      svg("title", {}, `${name}:${suffix} (${formatInterval(reference)})`),
      // Whiskers stand side by side, since bands would cover each other and the curves.
      hasInterval(reference) &&
        inkPath(`M${right - 6 - 10 * i} ${toY(low)}h6h-3V${toY(high)}h-3h6`, 0.55),
      inkPath(`M${left} ${toY(elo)}H${right}`, 0.55, { "stroke-dasharray": "5 3" }),
      inkPath(`M${right} ${toY(elo)}L${right + LEADER_WIDTH} ${labelYs[i]}`, 0.35),
      plotText(label, labelX, labelYs[i], { opacity: 0.9 }),
    );
  });
}

/** @template {{low?: number, high?: number}} T @param {T} point @returns {point is T & Interval} */
function hasInterval(point) {
  return isNumber(point.low) && isNumber(point.high);
}

/** @param {Series} series @param {Layout} layout */
function drawBand({ points, colour }, { toX, toY }) {
  const bounded = points.filter(hasInterval);
  if (bounded.length === 0) return null;
  const upper = bounded.map(point => `${toX(point.x)} ${toY(point.high)}`);
  const lower = bounded.map(point => `${toX(point.x)} ${toY(point.low)}`).reverse();

  // One point's band has no area, so it is stroked as a bar.
  /** @type {Attributes} */
  const paint =
    bounded.length === 1
      ? { stroke: colour, "stroke-width": 7, opacity: 0.25 }
      : { fill: colour, opacity: 0.15 };
  return svg("path", { d: `M${[...upper, ...lower].join("L")}`, ...paint });
}

/** @param {Series} series @param {Layout} layout */
function drawLine(series, { toX, toY }) {
  const pixels = series.points.map(point => [toX(point.x), toY(point.y)]);
  const dotRadius = pixels.length === 1 ? 3 : 1.7;
  return svg(
    "g",
    { class: "series" },
    svg("path", { d: `M${pixels.join("L")}`, ...strokeOf(series) }),
    pixels.length <= MAX_DOTTED_POINTS && pixels.map(([x, y]) => drawDot(series, x, y, dotRadius)),
  );
}

/** @param {Chart} chart Has at least one point. @param {Layout} layout */
function drawPlot(chart, layout) {
  const drawn = chart.series.filter(series => series.points.length > 0);
  return svg(
    "svg",
    { width: layout.width, height: layout.height, ...PLOT_FONT },
    drawAxes(chart, layout),
    drawReferences(chart.references ?? [], layout),
    drawn.map(series => drawBand(series, layout)),
    drawn.map(series => drawLine(series, layout)),
  );
}
