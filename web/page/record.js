// A game record as a tree of SGF nodes. Nothing recurses, since a line may be very long.

class GameNode {
  /** @param {Properties} properties @param {?GameNode} parent */
  constructor(properties, parent = null) {
    this.properties = properties;
    this.parent = parent;
    /** @type {GameNode[]} */
    this.children = [];
    /** @type {?GameNode} The one that a review last went through. */
    this.lastChild = null;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    parent?.children.push(this);
  }

  /** @param {ListedNodes} list @returns {GameNode[]} The root first. */
  static fromList(list) {
    /** @type {GameNode[]} */
    const nodes = [];
    for (const { parent, properties } of list) nodes.push(new GameNode(properties, nodes[parent]));
    return nodes;
  }

  /** This node and all below it, each after its parent. */
  descendants() {
    /** @type {GameNode[]} */
    const nodes = [this];
    for (const node of nodes) nodes.push(...node.children);
    return nodes;
  }

  toList() {
    const indices = new Map(this.descendants().map((node, index) => [node, index]));
    return [...indices.keys()].map(({ parent, properties }) => ({
      parent: (parent && indices.get(parent)) ?? -1,
      properties,
    }));
  }

  /** @param {string} name @returns {string|undefined} */
  get(name) {
    return this.properties[name]?.[0];
  }

  /** An empty value takes the property away. @param {string} name @param {string} value */
  set(name, value) {
    if (value === "") delete this.properties[name];
    else this.properties[name] = [value];
  }

  /** "B" or "W", if the node has a move. */
  get player() {
    return PLAYERS.find(player => player in this.properties);
  }

  /** From the root to here. */
  path() {
    /** @type {GameNode[]} */
    const nodes = [this];
    for (const { parent } of nodes) if (parent) nodes.push(parent);
    return nodes.reverse();
  }

  /** What the server needs to find this node's position. */
  line() {
    return this.path().map(({ properties: { C, GC, ...rest } }) => rest);
  }

  /** The end of the main line from here. */
  end() {
    /** @type {GameNode} */
    let node = this;
    while (node.children.length > 0) [node] = node.children;
    return node;
  }

  /**
   * The child with that move, which is added if it is new.
   * @param {Properties} properties
   * @returns {GameNode}
   */
  follow(properties) {
    const player = "B" in properties ? "B" : "W";
    return (
      this.children.find(
        child =>
          child.get(player) === properties[player][0] && child.get("CM") === properties.CM?.[0],
      ) ?? new GameNode(properties, this)
    );
  }

  remove() {
    this.parent?.children.splice(this.parent.children.indexOf(this), 1);
  }

  makeMainLine() {
    for (const node of this.path().slice(1)) {
      node.remove();
      node.parent?.children.unshift(node);
    }
  }
}

/** A name with its rank, or else the colour. @param {GameNode} root @param {Player} player */
function playerName(root, player) {
  const rank = root.get(`${player}R`);
  return (root.get(`P${player}`) || SIDE_NAMES[player]) + (rank ? ` (${rank})` : "");
}

/** @param {GameNode} root @param {{reviews?: Review[], network?: string}} analysis */
async function saveRecord(root, analysis = {}) {
  const { sgf } = await ask("save", { nodes: root.toList(), ...analysis });
  const words = [root.get("DT"), root.get("PB"), root.get("PW")].filter(Boolean).join(" ");
  const name = words.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 80) || "game";
  const href = URL.createObjectURL(new Blob([sgf], { type: "application/x-go-sgf" }));
  html("a", { href, download: `${name}.sgf` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * A record may hold a move on a stone, and no position follows from that.
 * @param {GameNode} node
 * @param {AbortSignal} signal
 */
async function lastPlayable(node, signal) {
  const path = node.path();
  /** @param {GameNode} each */
  const plays = each => ask("position", { line: each.line() }, signal).then(Boolean, () => false);
  let [good, bad] = [0, path.length];
  for (let tried = bad - 1; tried > good; tried = (good + bad) >> 1) {
    if (await plays(path[tried])) good = tried;
    else bad = tried;
  }
  signal.throwIfAborted();
  return path[good];
}
