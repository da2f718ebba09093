// The exact analysis of an endgame: move values on the board, and a region's thermograph.

const THERMOGRAPH_HEIGHT = 130;
const THERMOGRAPH_MARGIN = 18;
/** @type {Record<string, string>} */
const KIND_NAMES = { black_sente: "Black's sente", white_sente: "White's sente" };
/** @type {Record<string, string>} */
const SAFETY_NAMES = {
  proven: "proven safe",
  marked: "marked as safe",
  network: "that the network holds to be safe",
};
/** @type {Record<string, string>} */
const UNSOLVED_REASONS = {
  hard_ko: "its value depends on who wins a ko",
  too_large: "it is too large to search",
};

/** @param {string} text */
function fractionValue(text) {
  const [numerator, denominator = 1] = text.split("/").map(Number);
  return numerator / denominator;
}

/**
 * As is usual, Black's gains are to the left.
 * @param {Region} region
 * @param {BySide<string[][]>} thermograph
 * @param {number} width
 */
function drawThermograph({ mean, temperature }, thermograph, width) {
  const walls = [thermograph.black, thermograph.white].map(wall =>
    wall.map(corner => corner.map(fractionValue)),
  );
  const [most, least] = walls.map(([[, value]]) => value);
  const top = Math.max(0.5, 1.25 * fractionValue(temperature));
  const base = THERMOGRAPH_HEIGHT - THERMOGRAPH_MARGIN;
  const scale = Math.min((base - 4) / top, width / 2 / Math.max(1, most - least));
  /** @param {number} value */
  const x = value => width / 2 + ((most + least) / 2 - value) * scale;
  /** @param {number} heat */
  const y = heat => base - heat * scale;
  /** @param {string} text @param {number} left @param {number} at @param {string} anchor */
  const label = (text, left, at, anchor) =>
    svg("text", { x: left, y: at, "text-anchor": anchor }, text);
  const [mast, peak] = [x(fractionValue(mean)), y(fractionValue(temperature))];
  return svg(
    "svg",
    { width, height: THERMOGRAPH_HEIGHT, role: "img", "aria-label": "Thermograph" },
    svg("path", { class: "axis", d: `M0 ${base}H${width}` }),
    walls.map(wall =>
      svg("polyline", {
        class: "wall",
        points: [...wall.map(([heat, value]) => `${x(value)},${y(heat)}`), `${mast},4`].join(" "),
      }),
    ),
    label(`Black first: ${thermograph.black[0][1]}`, x(most) - 4, base + 14, "end"),
    label(`White first: ${thermograph.white[0][1]}`, x(least) + 4, base + 14, "start"),
    label(`Mean ${mean}`, mast - 8, 14, "end"),
    label(`Temperature ${temperature}`, mast + 10, Math.max(14, peak), "start"),
  );
}

class EndgameValues {
  /** @param {() => void} onChange */
  constructor(onChange) {
    this.onChange = onChange;
    this.task = new Task();
    /** @type {?Endgame} */
    this.latest = null;
  }

  /** @param {Properties[]} line @param {string} network */
  start(line, network) {
    this.stop();
    if (!inputById("show-values").checked) return;
    this.task.start(async signal => {
      await pause(SETTLE_MILLISECONDS, signal);
      this.latest = await ask("endgame", { line, network }, signal);
      this.onChange();
    });
  }

  stop() {
    this.task.stop();
    this.latest = null;
  }

  /** The one that is pointed at, or else the hottest. @param {?string} vertex */
  regionAt(vertex) {
    const regions = this.latest?.regions ?? [];
    return regions.find(({ points }) => vertex && points.includes(vertex)) ?? regions[0];
  }

  /** @param {Position} position @param {?string} pointedAt */
  overlay(position, pointedAt) {
    if (!this.latest) return [];
    /** @param {string} vertex */
    const centre = vertex => centreOfVertex(vertex, position);
    const outline = (this.regionAt(pointedAt)?.points ?? []).map(vertex =>
      drawSquare(centre(vertex), 1, { class: "region" }),
    );
    const values = this.latest.regions
      .flatMap(region => Object.entries(region.values ?? {}))
      .map(([vertex, value]) =>
        svg(
          "g",
          { class: "value" },
          drawSquare(centre(vertex), 0.8, {
            rx: 0.14,
            fill: vertex === this.latest?.move ? "hsl(197 70% 66%)" : "hsl(120 45% 72%)",
          }),
          drawLabel(value, centre(vertex), Math.min(0.42, 1.25 / value.length)),
        ),
      );
    return [...outline, ...values];
  }

  /** @param {?string} pointedAt */
  showFigures(pointedAt) {
    const { latest } = this;
    const card = byId("values-card");
    card.hidden = !inputById("show-values").checked;
    if (!latest) return card.replaceChildren(note("Working out the values…"));
    const region = this.regionAt(pointedAt);
    const whole =
      latest.mean === null
        ? "A part of the board is unsolved."
        : `Mean ${latest.mean}, temperature ${latest.temperature}. Best is ${latest.move}.`;
    /** @type {Element[]} */
    const parts = [html("p", {}, whole)];
    if (latest.forcible.length > 0) {
      const stones = latest.forcible.join(" ");
      parts.push(
        html("p", {}, `These values are not exact, as marked stones can be forced: ${stones}`),
      );
    }
    if (region?.thermograph) {
      parts.push(
        drawThermograph(region, region.thermograph, card.clientWidth - 24),
        note(
          `This region is ${KIND_NAMES[region.kind] ?? region.kind}${region.chilled ? `, and chills to ${region.chilled}` : ""}.`,
        ),
      );
    } else if (region) {
      parts.push(note(`This region is unsolved: ${UNSOLVED_REASONS[region.status]}.`));
    }
    return card.replaceChildren(
      ...parts,
      note(`By the Japanese count, between stones ${SAFETY_NAMES[latest.safety]}.`),
    );
  }
}
