// Puts a chart on the page, keeps it as wide as its place, and reads out its values.

/** @param {LineStyle} series */
function swatch(series) {
  return svg(
    "svg",
    { class: "swatch", width: 16, height: 8, "aria-hidden": true },
    svg("path", { d: "M0 4h16", ...strokeOf(series), "stroke-width": series.dashed ? 1.5 : 3 }),
  );
}

/** @param {LineStyle[]} entries */
function legend(entries) {
  return html(
    "div",
    { class: "legend" },
    entries.map(entry => html("span", {}, swatch(entry), entry.name)),
  );
}

/** @param {number[]} values @param {number} target */
function nearestIndex(values, target) {
  /** @param {number} i */
  const distance = i => Math.abs(values[i] - target);
  return values.reduce((best, _, i) => (distance(i) < distance(best) ? i : best), 0);
}

/** A plot with a cursor that follows the pointer or the arrow keys. */
class ChartView {
  /** @param {Element} parent Must be on the page, to have a width. @param {Chart} chart */
  constructor(parent, chart) {
    this.chart = chart;
    const xs = chart.series.flatMap(series => series.points.map(point => point.x));
    this.stops = [...new Set(xs)].sort((a, b) => a - b);
    this.stop = this.stops.length - 1;
    /** @type {?number} */
    this.markedX = null;

    this.mark = inkPath("", 0.7);
    this.cursor = svg("g", { "pointer-events": "none" });
    this.tooltip = html("div", { class: "tooltip", "aria-live": "polite" });
    this.element = html(
      "div",
      {
        class: "plot",
        tabindex: 0,
        role: "group",
        "aria-label": `${chart.title}. The arrow keys read its values.`,
      },
      svg("svg"),
      this.tooltip,
    );

    parent.append(this.element);
    this.layout = layOutPlot(chart, this.element.clientWidth);
    this.draw();
    this.listen();
  }

  listen() {
    const { element } = this;
    /** @param {PointerEvent} event */
    const followPointer = event => {
      const pixel = event.clientX - element.getBoundingClientRect().left;
      this.showStop(nearestIndex(this.stops.map(this.layout.toX), pixel));
    };
    element.addEventListener("pointermove", followPointer);
    element.addEventListener("pointerdown", followPointer);
    element.addEventListener("pointerleave", () => this.hideCursor());
    element.addEventListener("focus", () => this.showStop(this.stop));
    element.addEventListener("blur", () => this.hideCursor());
    stepWithKeys(element, steps => this.showStop(this.stop + steps));
    new ResizeObserver(() => this.resize()).observe(element);
  }

  resize() {
    const width = this.element.clientWidth;
    if (width === this.layout.width) return;
    this.layout = layOutPlot(this.chart, width);
    this.draw();
  }

  draw() {
    const plot = drawPlot(this.chart, this.layout);
    plot.append(this.mark, this.cursor);
    this.element.children[0].replaceWith(plot);
    this.element.style.height = `${this.layout.height}px`;
    this.markAt(this.markedX);
    this.hideCursor();
  }

  /** @param {number} x */
  verticalAt(x) {
    return `M${this.layout.toX(x)} ${this.layout.top}V${this.layout.bottom}`;
  }

  /** @param {?number} x Where to keep a line, whatever the cursor does. */
  markAt(x) {
    this.markedX = x;
    this.mark.setAttribute("d", x === null ? "" : this.verticalAt(x));
  }

  /**
   * Runs are measured at different x, so each series that spans `x` gives its nearest point.
   * @param {number} x
   */
  readingsAt(x) {
    return this.chart.series
      .filter(
        ({ points }) => points.length > 0 && points[0].x <= x && x <= points[points.length - 1].x,
      )
      .map(series => {
        const index = nearestIndex(
          series.points.map(point => point.x),
          x,
        );
        return { series, point: series.points[index] };
      });
  }

  /** @param {{series: Series, point: Point}} reading @param {number} cursorX */
  describeReading({ series, point }, cursorX) {
    const elsewhere = point.x !== cursorX && `at ${this.chart.x.format(point.x)}`;
    const details = [point.detail, elsewhere].filter(Boolean).join(", ");
    return html(
      "div",
      {},
      html("span", {}, swatch(series), series.name, details && html("small", {}, ` ${details}`)),
      html(
        "b",
        {},
        this.chart.y.format(point.y),
        hasInterval(point) && html("small", {}, ` (${formatInterval(point)})`),
      ),
    );
  }

  /** @param {number} stop */
  showStop(stop) {
    this.stop = clamp(stop, 0, this.stops.length - 1);
    const x = this.stops[this.stop];
    const readings = this.readingsAt(x);
    const { toX, toY } = this.layout;

    this.cursor.replaceChildren(
      inkPath(this.verticalAt(x), 0.3),
      ...readings.map(({ series, point }) => drawDot(series, toX(point.x), toY(point.y), 3.5)),
    );
    this.tooltip.replaceChildren(
      html("small", {}, this.chart.x.format(x)),
      ...readings.map(reading => this.describeReading(reading, x)),
    );
    this.placeTooltip(toX(x), toY(readings[0].point.y));
  }

  /**
   * Keeps the tooltip off the pixel `x`, `y`, on the sides that have more room.
   * @param {number} x
   * @param {number} y
   */
  placeTooltip(x, y) {
    const { width, top, bottom } = this.layout;
    const { offsetWidth, offsetHeight, style } = this.tooltip;
    const beside = x < width / 2 ? x + 12 : x - 12 - offsetWidth;
    style.left = `${clamp(beside, 0, width - offsetWidth)}px`;
    style.top = `${y < (top + bottom) / 2 ? Math.max(0, bottom - 4 - offsetHeight) : 0}px`;
  }

  hideCursor() {
    this.cursor.replaceChildren();
    this.tooltip.replaceChildren();
    this.tooltip.style.left = "0";
  }
}

/** @param {Chart} chart */
function hasPoints(chart) {
  return chart.series.some(series => series.points.length > 0);
}

/**
 * Appends a titled chart, or a sentence in its place if it has no points.
 * @param {Element} parent
 * @param {Chart} chart
 * @param {Child} action Goes beside the title.
 * @returns {?ChartView}
 */
function addChart(parent, chart, action = null) {
  const figure = html("figure", {}, html("figcaption", {}, html("span", {}, chart.title), action));
  parent.append(figure);
  if (hasPoints(chart)) return new ChartView(figure, chart);
  figure.append(note("This has not been recorded."));
  return null;
}

/** @param {Element} parent */
function addChartGrid(parent) {
  return parent.appendChild(html("div", { class: "charts" }));
}

/** @param {Point[]} points @returns {Point[]} Those that can be drawn, in order of x. */
function plottable(points) {
  return points
    .filter(({ x, y }) => Number.isFinite(x) && Number.isFinite(y))
    .sort((a, b) => a.x - b.x);
}
