// Builds elements. Strings only ever become text nodes, so no name can turn into markup.

/**
 * @typedef {Node|string|null|undefined|false} Child The last three stand for an absent child.
 * @typedef {Record<string, string|number|boolean>} Attributes
 */

/** @template T @param {T} value @returns {NonNullable<T>} */
function required(value) {
  if (value === null || value === undefined) throw new Error("a part of the page is missing");
  return value;
}

/** @template T @param {(T|null|undefined|false)[]} items @returns {T[]} */
function present(items) {
  return /** @type {T[]} */ (items.filter(Boolean));
}

/** @param {string} id */
function byId(id) {
  return required(document.getElementById(id));
}

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {(Child|Child[])[]} children
 */
function populate(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.append(...present(children.flat()));
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...(Child|Child[])} children
 */
function html(tag, attributes = {}, ...children) {
  return populate(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...(Child|Child[])} children
 */
function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return populate(element, attributes, children);
}

/** @param {...Child} children */
function note(...children) {
  return html("p", { class: "note" }, ...children);
}

/** One captioned figure of a <dl>. @param {string} caption @param {...Child} value */
function statistic(caption, ...value) {
  return html("div", {}, html("dt", {}, caption), html("dd", {}, ...value));
}

/**
 * @param {string} caption
 * @param {string[]} options
 * @param {number} selectedIndex
 * @param {(index: number) => void} onChoose
 */
function dropDown(caption, options, selectedIndex, onChoose) {
  const select = html(
    "select",
    {},
    options.map(option => html("option", {}, option)),
  );
  select.selectedIndex = selectedIndex;
  select.addEventListener("change", () => onChoose(select.selectedIndex));
  return html("label", { class: "choice" }, html("span", {}, caption), select);
}

/** @param {number} value @param {number} low @param {number} high */
function clamp(value, low, high) {
  return Math.max(low, Math.min(high, value));
}

/**
 * Lets the arrow keys, Home and End move through a sequence while `element` has the focus.
 * @param {HTMLElement} element
 * @param {(steps: number) => void} onStep Home and End are infinitely many steps.
 */
function stepWithKeys(element, onStep) {
  /** @type {Record<string, number>} */
  const stepsByKey = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };
  element.addEventListener("keydown", event => {
    const steps = stepsByKey[event.key];
    if (!steps || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    onStep(event.shiftKey ? 10 * steps : steps);
  });
}
