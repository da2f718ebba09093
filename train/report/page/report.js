// Fills each section of the page from the data.

// After Okabe and Ito's colour-blind-safe set. Its yellow and black would each vanish on one of
// the two backgrounds, so a violet and a grey stand in.
const RUN_COLOURS = [
  "#1f7fc4",
  "#d55e00",
  "#009e73",
  "#cc79a7",
  "#e69f00",
  "#56b4e9",
  "#785ef0",
  "#8a8a8a",
];

/**
 * The newest value of a metric, since any line may lack it.
 * @param {Run} run
 * @param {string} key
 */
function latestMetric(run, key) {
  return run.metrics.findLast(line => Number.isFinite(line[key]))?.[key];
}

/** @param {Run} run */
function runHeadline(run) {
  const rating = run.ratings.at(-1);
  /** @param {"generation"|"seconds"|"games"} key */
  const total = key => latestMetric(run, key) ?? rating?.[key];
  const ratingIsOld = rating && rating.generation !== total("generation");
  return html(
    "div",
    { class: "run" },
    html(
      "div",
      {},
      html("h3", {}, swatch(run), run.name),
      note(run.summary),
      run.trend ? html("p", {}, html("strong", {}, run.trend)) : null,
    ),
    html(
      "dl",
      {},
      statistic("Generation", formatCount(total("generation"))),
      statistic("Training time", formatDuration(total("seconds"))),
      statistic("Games", formatCount(total("games"))),
      statistic(
        ratingIsOld ? `Elo at generation ${formatCount(rating.generation)}` : "Elo",
        formatElo(rating?.elo),
        rating && html("small", {}, ` (${formatInterval(rating)})`),
      ),
    ),
  );
}

/**
 * Shows one of `items` at a time, under a drop-down that picks it.
 * @template T
 * @param {Element} parent
 * @param {string} caption
 * @param {T[]} items
 * @param {(item: T, index: number) => string} nameOf
 * @param {(parent: Element, item: T) => void} addItem
 * @param {number} firstShown
 */
function addChooser(parent, caption, items, nameOf, addItem, firstShown) {
  const shown = html("div");
  /** @param {number} index */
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

/**
 * Fills a section that shows one run at a time, from the list `run[key]`.
 * @param {Element} section
 * @param {Run[]} runs
 * @param {"openings"|"games"} key
 * @param {string} explanation
 * @param {(parent: Element, run: Run) => void} addRun
 */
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
  addChooser(
    section,
    "Run",
    runs,
    run => run.name,
    (parent, run) => (run[key].length > 0 ? addRun(parent, run) : parent.append(absence())),
    firstWithData,
  );
}

/** @param {Element} section @param {Run[]} runs */
function fillOpenings(section, runs) {
  const explanation =
    "The policy on an empty board, on one scale for all generations. " +
    "Under each is its likeliest point, or the one that you point at.";
  fillByRun(section, runs, "openings", explanation, (parent, run) =>
    addOpenings(parent, run.openings),
  );
}

/** @param {Element} section @param {Run[]} runs */
function fillGames(section, runs) {
  const explanation = "From self-play. Select the board, and the arrow keys step through a game.";
  fillByRun(section, runs, "games", explanation, (parent, { games, colour }) =>
    addChooser(
      parent,
      "Game",
      games,
      describeGame,
      (place, game) => addGameViewer(place, game, colour),
      games.length - 1,
    ),
  );
}

const REPORT_TITLE = document.title;

/** Fills the page, or fills it anew and keeps the reader's place. @param {ReportData} data */
function showReport(data) {
  const { runs } = data;
  const tableIsOpen = document.querySelector("details")?.open;
  document.body.style.minHeight = `${document.body.offsetHeight}px`;
  for (const old of document.querySelectorAll("section > :not(h2), #runs > *")) old.remove();
  runs.forEach((run, i) => {
    run.colour = RUN_COLOURS[i % RUN_COLOURS.length];
  });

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
  if (tableIsOpen) required(document.querySelector("details")).open = true;
  document.body.style.minHeight = "";
}

document.body.classList.toggle("framed", window !== window.parent);
const ownData = JSON.parse(byId("data").textContent);
if (ownData) showReport(ownData);
