// Chooses an axis's range and ticks, and maps its values to pixels.

/**
 * @typedef {Object} Axis
 * @property {(value: number) => string} format Gives the exact value, for the tooltip.
 * @property {string} [title]
 * @property {boolean} [fromZero]
 * @property {boolean} [whole] No tick may be a fraction.
 * @property {number} [unit] Ticks count in this many of the data's units.
 * @property {number} [step] Overrides the distance between ticks.
 * @property {number[]} [include] Values that the axis spans whatever the data.
 * @property {(value: number) => string} [formatTick]
 */

/**
 * @typedef {{low: number, high: number}} Interval
 * @typedef {{value: number, label: string}} Tick
 */

/** The least of 1, 2 or 5 times a power of ten that is no less than `step`. @param {number} step */
function roundStep(step) {
  const power = 10 ** Math.floor(Math.log10(step));
  return power * ([1, 2, 5].find(factor => factor * power >= step) ?? 10);
}

/** @param {number[]} values */
function extent(values) {
  return values.reduce(
    ([low, high], value) => [Math.min(low, value), Math.max(high, value)],
    [Infinity, -Infinity],
  );
}

/** @param {number} step @param {number} largest */
function tickFormat(step, largest) {
  if (largest >= 10000) return formatCompact;
  return fixedFormat(clamp(-Math.floor(Math.log10(step)), 0, 20), { useGrouping: false });
}

/**
 * @param {Axis} axis
 * @param {number[]} values At least one.
 * @param {number} maxSteps How many steps between ticks there is room for.
 * @returns {Interval & {ticks: Tick[]}}
 */
function fitAxis(axis, values, maxSteps) {
  const unit = axis.unit ?? 1;
  let [low, high] = extent(values.concat(axis.include ?? [], axis.fromZero ? 0 : []));
  if (low === high) {
    const room = Math.abs(low) / 10 || 1;
    high += room;
    if (!axis.fromZero) low -= room;
  }

  const leastStep = Math.max((high - low) / unit / Math.max(maxSteps, 2), axis.whole ? 1 : 0);
  const step = axis.step ?? roundStep(leastStep);
  const format = axis.formatTick ?? tickFormat(step, Math.max(-low, high) / unit);

  // Without the slack, a rounding error could drop the tick at either end.
  const slack = 1e-9;
  const ticks = [];
  for (let i = Math.ceil(low / unit / step - slack); i <= high / unit / step + slack; ++i) {
    ticks.push({ value: i * step * unit, label: format(i * step) });
  }
  return { low, high, ticks };
}

/**
 * Maps a range onto the pixels `from` to `to`, to a tenth, which keeps paths short.
 * @param {Interval} interval
 * @param {number} from
 * @param {number} to
 * @returns {(value: number) => number}
 */
function pixelScale({ low, high }, from, to) {
  return value => Math.round(10 * (from + ((to - from) * (value - low)) / (high - low))) / 10;
}
