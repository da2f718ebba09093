// The section that shows the runs' ratings.

const ELO_CHART_HEIGHT = 340;

/** The cells that compare a generation with its neighbour. @param {Gain} [gain] */
function gainCells(gain) {
  const margin = gain?.margin;
  return [
    formatCount(gain?.against),
    gain ? `${formatElo(gain.elo)} (${formatInterval(gain)})` : MISSING,
    margin ? `${formatLead(margin.points)} (${formatInterval(margin)})` : MISSING,
  ];
}

/** @param {ReportData} data */
function ratingsTable({ runs, references }) {
  const headings = [
    "Name",
    "Generation",
    "Training time",
    "Games",
    "Elo",
    "95% interval",
    "Neighbour",
    "Elo gained",
    "Points a game",
  ];
  /** @param {string} name @param {Partial<Rating>} rating */
  const row = (name, rating) =>
    html(
      "tr",
      {},
      [
        name,
        formatCount(rating.generation),
        formatDuration(rating.seconds),
        formatCount(rating.games),
        formatElo(rating.elo),
        formatInterval(rating),
        ...gainCells(rating.gain),
      ].map(text => html("td", {}, text)),
    );

  const table = html(
    "table",
    {},
    html(
      "thead",
      {},
      html(
        "tr",
        {},
        headings.map(text => html("th", { scope: "col" }, text)),
      ),
    ),
    html(
      "tbody",
      {},
      runs.flatMap(run => run.ratings.map(rating => row(run.name, rating))),
      references.map(reference => row(reference.name, reference)),
    ),
  );
  return html(
    "details",
    {},
    html("summary", {}, "Table of ratings"),
    html("div", { class: "scroller" }, table),
  );
}

/**
 * @param {ReportData} data
 * @param {string} title
 * @param {"seconds"|"games"} key The ratings' field that goes along `x`.
 * @param {Axis} x
 * @returns {Chart}
 */
function eloChart({ runs, references }, title, key, x) {
  /** @param {Rating} rating */
  const toPoint = rating => ({
    x: rating[key],
    y: rating.elo,
    low: rating.low,
    high: rating.high,
    detail: `generation ${formatCount(rating.generation)}`,
  });
  return {
    title,
    references,
    height: ELO_CHART_HEIGHT,
    x: { ...x, fromZero: true },
    y: { format: formatElo, formatTick: formatElo, whole: true, include: [0, 100] },
    series: runs.map(({ name, colour, ratings }) => ({
      name,
      colour,
      points: plottable(ratings.map(toPoint)),
    })),
  };
}

/**
 * A chart by training time of a figure that only some ratings have.
 * @param {ReportData} data
 * @param {string} title
 * @param {Axis} x
 * @param {(rating: Rating) => Omit<Point, "x">|undefined} figure
 * @returns {Chart}
 */
function comparisonChart({ runs }, title, x, figure) {
  return {
    title,
    height: ELO_CHART_HEIGHT,
    parity: 0,
    x: { ...x, fromZero: true },
    y: { format: formatElo, formatTick: formatElo, whole: true, include: [0, 1] },
    series: runs.map(({ name, colour, ratings }) => ({
      name,
      colour,
      points: plottable(
        ratings.flatMap(rating => {
          const point = figure(rating);
          return point ? [{ ...point, x: rating.seconds }] : [];
        }),
      ),
    })),
  };
}

/** @param {Rating} rating */
function eloAgainstNewest({ generation, against_newest: estimate }) {
  const detail = `generation ${formatCount(generation)}`;
  return estimate && { y: estimate.elo, low: estimate.low, high: estimate.high, detail };
}

/** @param {Rating} rating */
function marginOverNeighbour({ generation, gain }) {
  if (!gain?.margin) return undefined;
  const { points, low, high } = gain.margin;
  const detail = `generation ${formatCount(generation)} against ${formatCount(gain.against)}`;
  return { y: points, low, high, detail };
}

/** @param {ReportData} data */
function describeRatings({ anchor, rating_games: games, conditions }) {
  return (
    `Elo${anchor ? ` relative to ${anchor}` : ""}, from ${formatCount(games)} ` +
    `${games === 1 ? "game" : "games"}${conditions ? ` (${conditions})` : ""}. ` +
    "Bands are 95% intervals."
  );
}

/** @param {Element} section @param {ReportData} data */
function fillElo(section, data) {
  const ratedRuns = data.runs.filter(run => run.ratings.length > 0);
  if (ratedRuns.length === 0) {
    const command = html("code", {}, "keima rate RUN");
    section.append(note("No ratings yet: ", command, " plays the games."));
    if (data.references.length > 0) section.append(ratingsTable(data));
    return;
  }

  const times = ratedRuns.flatMap(run => run.ratings.map(rating => rating.seconds));
  const unit = timeUnitFor(extent(times.filter(Number.isFinite))[1]);
  const time = {
    title: `Training time in ${unit.name}`,
    unit: unit.seconds,
    format: formatDuration,
  };
  const chartsByFile = {
    "elo-time": eloChart(data, "Elo by training time", "seconds", time),
    "elo-games": eloChart(data, "Elo by self-play games", "games", {
      title: "Self-play games",
      whole: true,
      format: games => `${formatCount(games)} games`,
    }),
    "elo-newest": comparisonChart(
      data,
      "Elo against the newest generation",
      time,
      eloAgainstNewest,
    ),
    margin: comparisonChart(
      data,
      "Points a game against the generation rated before",
      time,
      marginOverNeighbour,
    ),
  };

  const caption = describeRatings(data);
  section.append(note(caption));
  if (data.runs.length > 1) section.append(legend(ratedRuns));
  const grid = addChartGrid(section);
  for (const [file, chart] of Object.entries(chartsByFile)) {
    addChart(grid, chart, hasPoints(chart) && saveSvgLink(chart, caption, file));
  }
  section.append(ratingsTable(data));
}
