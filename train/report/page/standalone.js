// Makes a chart into an SVG file that explains itself away from the page.

const FILE_WIDTH = 720;
const FILE_MARGIN = 16;
const FILE_PLOT_HEIGHT = 340;
const FILE_LINE_HEIGHT = 17;

/**
 * Flows `items` into lines of at most `width`, and gives each its offset and line.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number} widthOf
 * @param {number} width
 */
function flowIntoLines(items, widthOf, width) {
  let x = 0;
  let line = 0;
  return items.map(item => {
    if (x > 0 && x + widthOf(item) > width) [x, line] = [0, line + 1];
    const placed = { item, x, line };
    x += widthOf(item);
    return placed;
  });
}

/** @param {string} text @param {number} width */
function wrapText(text, width) {
  /** @type {string[][]} */
  const lines = [];
  const words = flowIntoLines(text.split(" "), word => textWidth(`${word} `), width);
  for (const { item, line } of words) {
    lines[line] ??= [];
    lines[line].push(shortenToFit(item, width));
  }
  return lines.map(line => line.join(" "));
}

/** @param {Chart} chart @param {string} caption @returns {string} The file's text. */
function standaloneSvg(chart, caption) {
  const width = FILE_WIDTH - 2 * FILE_MARGIN;
  const captionLines = wrapText(caption, width);
  const legend = flowIntoLines(
    chart.series.filter(series => series.points.length > 0),
    series => textWidth(series.name) + 40,
    width,
  );

  /** @param {number} line */
  const lineY = line => 26 + line * FILE_LINE_HEIGHT;
  /** @param {number} line */
  const legendY = line => lineY(captionLines.length + line) + 4;
  const plotTop = legendY(required(legend.at(-1)).line) + 10;
  const layout = layOutPlot({ ...chart, height: FILE_PLOT_HEIGHT }, width);
  const height = plotTop + layout.height + 2 * FILE_MARGIN;

  const content = svg(
    "g",
    { transform: `translate(${FILE_MARGIN} ${FILE_MARGIN})` },
    plotText(chart.title, 0, 7, { "font-size": 14, "font-weight": 600, opacity: 1 }),
    captionLines.map((text, line) => plotText(text, 0, lineY(line))),
    legend.flatMap(({ item: series, x, line }) => [
      svg("path", { d: `M${x} ${legendY(line)}h18`, ...strokeOf(series) }),
      plotText(shortenToFit(series.name, width - 24), x + 24, legendY(line), { opacity: 1 }),
    ]),
    svg("g", { transform: `translate(0 ${plotTop})` }, [...drawPlot(chart, layout).children]),
  );

  const size = { width: FILE_WIDTH, height };
  const viewBox = `0 0 ${FILE_WIDTH} ${height}`;
  const file = svg(
    "svg",
    { ...size, viewBox, color: "#1d2126", ...PLOT_FONT },
    svg("title", {}, chart.title),
    svg("rect", { ...size, fill: "#fff" }),
    content,
  );

  // XML cannot hold these characters, and a folder's name can.
  const forbidden = /[^\t\n\r -\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;
  return `${new XMLSerializer().serializeToString(file).replace(forbidden, "\ufffd")}\n`;
}

/**
 * The file is in the link itself, so that a script can take it from a dump of the page.
 * @param {Chart} chart
 * @param {string} caption
 * @param {string} fileStem
 */
function saveSvgLink(chart, caption, fileStem) {
  return html(
    "a",
    {
      id: `save-${fileStem}`,
      download: `${fileStem}.svg`,
      href: `data:image/svg+xml,${encodeURIComponent(standaloneSvg(chart, caption))}`,
      "aria-label": `Save SVG of ${chart.title}`,
    },
    "Save SVG",
  );
}
