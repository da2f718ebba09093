// Fills each section of the page from the data.

// After Okabe and Ito's colour-blind-safe set. Its yellow and black would each vanish on one of
// the two backgrounds, so a violet and a grey stand in.
const RUN_COLOURS = [
  "#1f7fc4", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#785ef0", "#8a8a8a",
];

const ELO_CHART_HEIGHT = 340;
const METRIC_CHART_HEIGHT = 190;

/** The newest value of a metric, since any line may lack it. */
function latestMetric(run, key) {
  return run.metrics.findLast(line => Number.isFinite(line[key]))?.[key];
}

function runHeadline(run) {
  const rating = run.ratings.at(-1);
  const total = key => latestMetric(run, key) ?? rating?.[key];
  const ratingIsOld = rating && rating.generation !== total("generation");
  return html("div", { class: "run" },
    html("div", {}, html("h3", {}, swatch(run), run.name), note(run.summary)),
    html("dl", {},
      statistic("Generation", formatCount(total("generation"))),
      statistic("Training time", formatDuration(total("seconds"))),
      statistic("Games", formatCount(total("games"))),
      statistic(ratingIsOld ? `Elo at generation ${formatCount(rating.generation)}` : "Elo",
        formatElo(rating?.elo), rating && html("small", {}, ` (${formatInterval(rating)})`))));
}

function ratingsTable({ runs, references }) {
  const headings = ["Name", "Generation", "Training time", "Games", "Elo", "95% interval"];
  const row = (name, rating) => html("tr", {}, [
    name, formatCount(rating.generation), formatDuration(rating.seconds),
    formatCount(rating.games), formatElo(rating.elo), formatInterval(rating),
  ].map(text => html("td", {}, text)));

  const table = html("table", {},
    html("thead", {}, html("tr", {}, headings.map(text => html("th", { scope: "col" }, text)))),
    html("tbody", {},
      runs.flatMap(run => run.ratings.map(rating => row(run.name, rating))),
      references.map(reference => row(reference.name, reference))));
  return html("details", {}, html("summary", {}, "Table of ratings"),
    html("div", { class: "scroller" }, table));
}

/** @param {string} key The ratings' field that goes along `x`. @returns {Chart} */
function eloChart({ runs, references }, title, key, x) {
  const toPoint = rating => ({
    x: rating[key], y: rating.elo, low: rating.low, high: rating.high,
    detail: `generation ${formatCount(rating.generation)}`,
  });
  return {
    title, references, height: ELO_CHART_HEIGHT,
    x: { ...x, fromZero: true },
    y: { format: formatElo, formatTick: formatElo, whole: true, include: [0, 100] },
    series: runs.map(({ name, colour, ratings }) =>
      ({ name, colour, points: plottable(ratings.map(toPoint)) })),
  };
}

function describeRatings({ anchor, rating_games: games, conditions }) {
  return `Elo${anchor ? ` relative to ${anchor}` : ""}, from ${formatCount(games)} `
    + `${games === 1 ? "game" : "games"}${conditions ? ` (${conditions})` : ""}. `
    + "Bands are 95% intervals.";
}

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
  const chartsByFile = {
    "elo-time": eloChart(data, "Elo by training time", "seconds",
      { title: `Training time in ${unit.name}`, unit: unit.seconds, format: formatDuration }),
    "elo-games": eloChart(data, "Elo by self-play games", "games",
      { title: "Self-play games", whole: true, format: games => `${formatCount(games)} games` }),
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

/** @returns {Series} */
function metricSeries({ name, colour, metrics }, key) {
  const points = plottable(metrics.map(line => ({ x: line.generation, y: line[key] })));
  return { name, colour, points };
}

/** @param {Series[]} series @param {Axis} y @returns {Chart} */
function generationChart(title, series, y) {
  const format = generation => `generation ${formatCount(generation)}`;
  return {
    title, series, y, height: METRIC_CHART_HEIGHT,
    x: { title: "Generation", format, fromZero: true, whole: true },
  };
}

function metricChart(runs, title, key, y) {
  return generationChart(title, runs.map(run => metricSeries(run, key)), y);
}

function lossChart(runs, title, key) {
  const series = runs.flatMap(run => {
    const prefix = runs.length > 1 ? `${run.name}, ` : "";
    return [
      { ...metricSeries(run, key), name: `${prefix}trained` },
      { ...metricSeries(run, `fresh_${key}`), name: `${prefix}fresh`, dashed: true },
    ];
  });
  return generationChart(title, series, { format: formatExact });
}

function speedChart(runs, title, key) {
  const chart = metricChart(runs, title, key, { format: formatCount, fromZero: true });
  // A speed of 0 means that the work was done by another process.
  for (const series of chart.series) series.points = series.points.filter(point => point.y > 0);
  return chart;
}

/** @param {Chart[]} charts @param {Object[]} lineStyles Legend entries besides the runs. */
function fillMetrics(section, runs, explanation, charts, lineStyles = []) {
  const trainedRuns = runs.filter(run => run.metrics.length > 0);
  if (trainedRuns.length === 0) {
    section.append(note("No generation has finished yet."));
    return;
  }
  const entries = [...(runs.length > 1 ? trainedRuns : []), ...lineStyles];
  section.append(note(explanation));
  if (entries.length > 0) section.append(legend(entries));
  const grid = addChartGrid(section);
  charts.forEach(chart => addChart(grid, chart));
}

function fillLosses(section, runs) {
  const colour = runs.length === 1 ? runs[0].colour : "currentColor";
  const explanation = "Fresh rows are those that the network had not yet been trained on. "
    + "A fresh loss that climbs away from the trained one suggests overfitting.";
  fillMetrics(section, runs, explanation, [
    lossChart(runs, "Total", "loss"),
    lossChart(runs, "Policy", "policy_loss"),
    lossChart(runs, "Value", "value_loss"),
    lossChart(runs, "Score", "score_loss"),
    lossChart(runs, "Ownership", "ownership_loss"),
    ...(runs.some((run) => run.metrics.some((line) => line.reply_loss))
      ? [lossChart(runs, "Opponent's reply", "reply_loss")]
      : []),
    metricChart(runs, "Learning rate", "learning_rate", { format: formatExact, fromZero: true }),
  ], [{ name: "Trained rows", colour }, { name: "Fresh rows", colour, dashed: true }]);
}

function fillSpeed(section, runs) {
  fillMetrics(section, runs, "Each counts only the time in which it ran.", [
    speedChart(runs, "Self-play, evaluations a second", "evals_per_second"),
    speedChart(runs, "Training, samples a second", "samples_per_second"),
  ]);
}

function fillPlay(section, runs) {
  fillMetrics(section, runs, "Means over each generation's self-play games.", [
    metricChart(runs, "Game length in moves", "game_length", { format: formatTenths }),
    { ...metricChart(runs, "Black's win rate", "black_winrate", WIN_RATE_AXIS), parity: 0.5 },
  ]);
}

/**
 * Shows one of `items` at a time, under a drop-down that picks it.
 * @template T
 * @param {T[]} items
 * @param {(item: T, index: number) => string} nameOf
 * @param {(parent: Element, item: T) => void} addItem
 */
function addChooser(parent, caption, items, nameOf, addItem, firstShown) {
  const shown = html("div");
  const show = index => {
    // An emptied section would shorten the page, which would scroll it.
    shown.style.minHeight = `${shown.offsetHeight}px`;
    shown.replaceChildren();
    addItem(shown, items[index]);
    shown.style.minHeight = "";
  };
  parent.append(dropDown(caption, items.map(nameOf), firstShown, show), shown);
  show(firstShown);
}

/** Fills a section that shows one run at a time, from the list `run[key]`. */
function fillByRun(section, runs, key, explanation, addRun) {
  const absence = () => note(`There are no ${key} to show yet.`);
  const firstWithData = runs.findIndex(run => run[key].length > 0);
  if (firstWithData < 0) {
    section.append(absence());
    return;
  }
  section.append(note(explanation));
  if (runs.length === 1) {
    addRun(section, runs[0]);
    return;
  }
  addChooser(section, "Run", runs, run => run.name,
    (parent, run) => (run[key].length > 0 ? addRun(parent, run) : parent.append(absence())),
    firstWithData);
}

function fillOpenings(section, runs) {
  const explanation = "The policy on an empty board, on one scale for all generations. "
    + "Under each is its likeliest point, or the one that you point at.";
  fillByRun(section, runs, "openings", explanation,
    (parent, run) => addOpenings(parent, run.openings));
}

function fillGames(section, runs) {
  const explanation = "From self-play. Select the board, and the arrow keys step through a game.";
  fillByRun(section, runs, "games", explanation, (parent, { games, colour }) =>
    addChooser(parent, "Game", games, describeGame,
      (place, game) => addGameViewer(place, game, colour), games.length - 1));
}

const REPORT_TITLE = document.title;
const byId = id => document.getElementById(id);

/** Fills the page, or fills it anew and keeps the reader's place. */
function showReport(data) {
  const { runs } = data;
  const tableIsOpen = document.querySelector("details")?.open;
  document.body.style.minHeight = `${document.body.offsetHeight}px`;
  document.querySelectorAll("section > :not(h2), #runs > *").forEach(old => old.remove());
  runs.forEach((run, i) => { run.colour = RUN_COLOURS[i % RUN_COLOURS.length]; });

  document.title = [runs.map(run => run.name).join(", "), REPORT_TITLE].join(" · ");
  byId("version").textContent = `Written by Keima ${data.version}`;
  byId("runs").append(...runs.map(runHeadline));
  fillElo(byId("elo"), data);
  fillLosses(byId("losses"), runs);
  fillSpeed(byId("speed"), runs);
  fillPlay(byId("play"), runs);
  fillOpenings(byId("openings"), runs);
  // The browser board shows newer games beside its frame.
  if (window === window.parent) fillGames(byId("games"), runs);
  if (tableIsOpen) document.querySelector("details").open = true;
  document.body.style.minHeight = "";
}

document.body.classList.toggle("framed", window !== window.parent);
const ownData = JSON.parse(byId("data").textContent);
if (ownData) showReport(ownData);
