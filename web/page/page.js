// What every part of the page uses: messages, storage, and words for things.

const STORAGE_PREFIX = "keima-1:";
/** @type {Player[]} */
const PLAYERS = ["B", "W"];
const COLOURS = /** @type {const} */ ({ B: "black", W: "white" });
const SIDE_NAMES = { B: "Black", W: "White" };
/** @type {Record<string, string>} */
const RULE_NAMES = {
  cgos: "CGOS",
  chinese: "Chinese",
  "chinese-ogs": "Chinese, superko",
  japanese: "Japanese",
  korean: "Korean",
  aga: "AGA",
  "aga-button": "AGA, with a button",
  "new-zealand": "New Zealand",
  ing: "Ing",
  "tromp-taylor": "Tromp-Taylor",
  "stone-scoring": "Stone scoring",
  "atari-go": "Atari-Go",
};

/** @param {string} move */
const isPoint = move => /^[A-Z]\d/.test(move);
/** @param {string} player @returns {Player} */
const otherSide = player => (player === "B" ? "W" : "B");
/** @param {string} text */
const sentence = text => text.charAt(0).toUpperCase() + text.slice(1);
/** @param {string} rules */
const rulesName = rules => RULE_NAMES[rules] ?? rules;
/** @param {number} count @param {string} noun */
const counted = (count, noun) => `${formatExact(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @template {Element} T @param {?Element} element @param {new () => T} kind */
function asKind(element, kind) {
  if (!(element instanceof kind)) throw new Error(`the page lacks an ${kind.name}`);
  return element;
}

/** @param {string} id */
const inputById = id => asKind(byId(id), HTMLInputElement);
/** @param {string} id */
const selectById = id => asKind(byId(id), HTMLSelectElement);
/** @param {string} id */
const buttonById = id => asKind(byId(id), HTMLButtonElement);
/** @param {unknown} error */
const messageOf = error => (error instanceof Error ? error.message : String(error));

/** @type {number|undefined} */
let messageTimer;

/** @param {string} text */
function showMessage(text) {
  byId("message").textContent = sentence(text);
  clearTimeout(messageTimer);
  messageTimer = setTimeout(() => byId("message").replaceChildren(), 2500 + 40 * text.length);
}

/** @param {unknown} error */
function showError(error) {
  showMessage(messageOf(error));
}

/** @param {Record<string, () => unknown>} actions By the id of a button. */
function onClicks(actions) {
  for (const [id, action] of Object.entries(actions)) {
    byId(id).addEventListener("click", () => Promise.resolve(action()).catch(showError));
  }
}

/**
 * @param {HTMLSelectElement} select
 * @param {(string|number)[][]} options Values and their words. The choice stays if it is among them.
 * @param {string|number|null} chosen
 */
function fillSelect(select, options, chosen = select.value) {
  select.replaceChildren(...options.map(([value, words]) => html("option", { value }, `${words}`)));
  select.selectedIndex = Math.max(
    0,
    options.findIndex(([value]) => `${value}` === `${chosen}`),
  );
}

/** @param {Server} server */
function networkOptions({ network, run }) {
  const own = ["", network === "default" ? "Built in" : network];
  if (!run) return [own];
  const generations = run.generations.toReversed().map(number => [number, `Generation ${number}`]);
  const latest = ["latest", `Latest of ${run.name}`];
  return [...(network === "default" ? [latest, own] : [own, latest]), ...generations];
}

/** @param {string} key @param {unknown} value */
function store(key, value) {
  try {
    localStorage.setItem(STORAGE_PREFIX + key, JSON.stringify(value));
  } catch {
    showMessage("The browser cannot keep this game over a reload, so save it.");
  }
}

/** @param {string} key */
function stored(key) {
  try {
    return JSON.parse(localStorage.getItem(STORAGE_PREFIX + key) ?? "null");
  } catch {
    return null;
  }
}

/** One stored value that all the browser's tabs share. */
class Shelf {
  /** @param {string} key @param {() => void} onChange Hears that another tab has written it. */
  constructor(key, onChange) {
    this.key = key;
    this.known = "null";
    window.addEventListener("storage", event => event.key === STORAGE_PREFIX + key && onChange());
  }

  /** The value, if this tab has not seen it yet. */
  news() {
    const value = stored(this.key);
    const text = JSON.stringify(value);
    if (text === this.known) return null;
    this.known = text;
    return value;
  }

  /** A tab that has changed nothing must not undo what another has done. @param {unknown} value */
  put(value) {
    const text = JSON.stringify(value);
    if (text !== this.known) store(this.key, value);
    this.known = text;
  }
}

/** From SGF's RE, such as "B+3.5". @param {string} result */
function describeResult(result) {
  const [, winner, how] = result.match(/^([BW])\+(.*)/) ?? [];
  if (!winner) return { 0: "A draw", Void: "No result" }[result] ?? result;
  const words =
    { R: " by resignation", T: " on time" }[how] ??
    (Number(how) > 0 ? ` by ${counted(Number(how), "point")}` : "");
  return `${winner === "B" ? SIDE_NAMES.B : SIDE_NAMES.W} wins${words}`;
}
