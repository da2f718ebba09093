// The types of the data that train/report/report.cpp writes into the page.

/**
 * @typedef {{elo: number, low: number, high: number}} Estimate With its 95% interval.
 * @typedef {{points: number, low: number, high: number}} Margin The mean lead in a game.
 * @typedef {Estimate & {against: number, margin?: Margin}} Gain Over an earlier generation.
 * @typedef {{generation: number, seconds: number, games: number}} Age
 * @typedef {Estimate & Age & {gain?: Gain, against_newest?: Estimate}} Rating
 * @typedef {Estimate & {name: string}} Reference A player that is no generation of a run.
 * @typedef {Record<string, number>} Metrics A line of metrics.jsonl. Any value may be missing.
 *
 * @typedef {Object} Run
 * @property {string} name
 * @property {string} summary
 * @property {string} [trend] Whether it is learning, in a sentence.
 * @property {string} colour Chosen by the page.
 * @property {Metrics[]} metrics
 * @property {Rating[]} ratings
 * @property {Opening[]} openings
 * @property {Game[]} games
 *
 * @typedef {Object} ReportData
 * @property {string} version
 * @property {string} conditions
 * @property {string} anchor
 * @property {number} rating_games
 * @property {Reference[]} references
 * @property {Run[]} runs
 */
