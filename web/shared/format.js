// Turns numbers into text. A missing number becomes a dash.

const MISSING = "–";

/** @param {unknown} value @returns {value is number} */
function isNumber(value) {
  return Number.isFinite(value);
}

/** @param {Intl.NumberFormatOptions} options @returns {(value?: ?number) => string} */
function numberFormat(options) {
  const { format } = new Intl.NumberFormat("en-US", { signDisplay: "negative", ...options });
  return value => (isNumber(value) ? format(value).replace("-", "−") : MISSING);
}

/** @param {number} decimals @param {Intl.NumberFormatOptions} options */
function fixedFormat(decimals, options = {}) {
  return numberFormat({
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
    ...options,
  });
}

const formatCount = fixedFormat(0);
const formatTenths = fixedFormat(1);
const formatElo = fixedFormat(0, { useGrouping: false });
const formatLead = fixedFormat(1, { signDisplay: "exceptZero" });
const formatPercent = fixedFormat(1, { style: "percent" });
const formatExact = numberFormat({ maximumSignificantDigits: 7 });
const formatCompact = numberFormat({ notation: "compact", maximumSignificantDigits: 6 });

/** @param {{low?: number, high?: number}} rating */
function formatInterval({ low, high }) {
  return `${formatElo(low)} to ${formatElo(high)}`;
}

const TIME_UNITS = [
  { name: "days", symbol: "d", seconds: 86400 },
  { name: "hours", symbol: "h", seconds: 3600 },
  { name: "minutes", symbol: "min", seconds: 60 },
  { name: "seconds", symbol: "s", seconds: 1 },
];

/**
 * The largest unit that fits three times, which spares an axis most fractions.
 * @param {number} seconds
 */
function timeUnitFor(seconds) {
  return TIME_UNITS.find(unit => seconds >= 3 * unit.seconds) ?? required(TIME_UNITS.at(-1));
}

/** @param {number|undefined} seconds */
function formatDuration(seconds) {
  if (!isNumber(seconds)) return MISSING;
  const unit = timeUnitFor(seconds);
  return `${formatTenths(seconds / unit.seconds)} ${unit.symbol}`;
}

/** The GTP name of a column. @param {number} column */
function columnLetter(column) {
  return "ABCDEFGHJKLMNOPQRSTUVWXYZ"[column];
}

/**
 * @param {?number} point Row by row from the top left, or null for a pass.
 * @param {Size} size
 */
function formatPoint(point, { width, height }) {
  if (point === null) return "pass";
  return columnLetter(point % width) + (height - Math.floor(point / width));
}
