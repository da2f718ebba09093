// The sections that chart a run's metrics by generation: losses, speed and play.

const METRIC_CHART_HEIGHT = 190;

/** @param {Run} run @param {string} key @returns {Series} */
function metricSeries({ name, colour, metrics }, key) {
  const points = plottable(metrics.map(line => ({ x: line.generation, y: line[key] })));
  return { name, colour, points };
}

/** @param {string} title @param {Series[]} series @param {Axis} y @returns {Chart} */
function generationChart(title, series, y) {
  /** @param {number} generation */
  const format = generation => `generation ${formatCount(generation)}`;
  return {
    title,
    series,
    y,
    height: METRIC_CHART_HEIGHT,
    x: { title: "Generation", format, fromZero: true, whole: true },
  };
}

/** @param {Run[]} runs @param {string} title @param {string} key @param {Axis} y */
function metricChart(runs, title, key, y) {
  return generationChart(
    title,
    runs.map(run => metricSeries(run, key)),
    y,
  );
}

/** @param {Run[]} runs @param {string} title @param {string} key */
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

/** A chart for each head that any run's metrics name. @param {Run[]} runs */
function headCharts(runs) {
  const keys = runs.flatMap(run => run.metrics.flatMap(line => Object.keys(line)));
  // The keys are in alphabetical order, and these two matter most.
  return [...new Set(["policy_loss", "value_loss", ...keys])]
    .filter(key => key.endsWith("_loss") && !key.startsWith("fresh_"))
    .map(key => {
      const name = key.slice(0, -"_loss".length).replaceAll("_", " ");
      return lossChart(runs, name.charAt(0).toUpperCase() + name.slice(1), key);
    });
}

/** @param {Run[]} runs @param {string} title @param {string} key */
function speedChart(runs, title, key) {
  const chart = metricChart(runs, title, key, { format: formatCount, fromZero: true });
  // A speed of 0 means that the work was done by another process.
  for (const series of chart.series) series.points = series.points.filter(point => point.y > 0);
  return chart;
}

/**
 * @param {Element} section
 * @param {Run[]} runs
 * @param {string} explanation
 * @param {Chart[]} charts
 * @param {LineStyle[]} lineStyles Legend entries besides the runs.
 */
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
  for (const chart of charts) addChart(grid, chart);
}

/** @param {Element} section @param {Run[]} runs */
function fillLosses(section, runs) {
  const colour = runs.length === 1 ? runs[0].colour : "currentColor";
  const explanation =
    "Fresh rows are those that the network had not yet been trained on. " +
    "A fresh loss that climbs away from the trained one suggests overfitting.";
  fillMetrics(
    section,
    runs,
    explanation,
    [
      lossChart(runs, "Total", "loss"),
      ...headCharts(runs),
      metricChart(runs, "Learning rate", "learning_rate", { format: formatExact, fromZero: true }),
    ],
    [
      { name: "Trained rows", colour },
      { name: "Fresh rows", colour, dashed: true },
    ],
  );
}

/** @param {Element} section @param {Run[]} runs */
function fillSpeed(section, runs) {
  fillMetrics(section, runs, "Each counts only the time in which it ran.", [
    speedChart(runs, "Self-play, evaluations a second", "evals_per_second"),
    speedChart(runs, "Training, samples a second", "samples_per_second"),
  ]);
}

/** @param {Element} section @param {Run[]} runs */
function fillPlay(section, runs) {
  fillMetrics(section, runs, "Means over each generation's self-play games.", [
    metricChart(runs, "Game length in moves", "game_length", { format: formatTenths }),
    { ...metricChart(runs, "Black's win rate", "black_winrate", WIN_RATE_AXIS), parity: 0.5 },
  ]);
}
