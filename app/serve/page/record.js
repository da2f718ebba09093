// A game record as a tree of SGF nodes. Nothing recurses, since a line may be very long.

class GameNode {
  /** @param {Object<string, string[]>} properties @param {?GameNode} parent */
  constructor(properties, parent = null) {
    this.properties = properties;
    this.parent = parent;
    this.children = [];
    this.depth = parent ? parent.depth + 1 : 0;
    parent?.children.push(this);
  }

  /** @param {{parent: number, properties: Object}[]} list @returns {GameNode[]} The root first. */
  static fromList(list) {
    const nodes = [];
    for (const { parent, properties } of list) nodes.push(new GameNode(properties, nodes[parent]));
    return nodes;
  }

  /** This node and all below it, each after its parent. */
  descendants() {
    const nodes = [this];
    for (const node of nodes) nodes.push(...node.children);
    return nodes;
  }

  toList() {
    const indices = new Map(this.descendants().map((node, index) => [node, index]));
    return [...indices.keys()].map(({ parent, properties }) => ({
      parent: indices.get(parent) ?? -1,
      properties,
    }));
  }

  get(name) {
    return this.properties[name]?.[0];
  }

  /** An empty value takes the property away. */
  set(name, value) {
    if (value === "") delete this.properties[name];
    else this.properties[name] = [value];
  }

  /** "B" or "W", if the node has a move. */
  get player() {
    return ["B", "W"].find(player => player in this.properties);
  }

  /** From the root to here. */
  path() {
    const nodes = [];
    for (let node = this; node; node = node.parent) nodes.push(node);
    return nodes.reverse();
  }

  /** What the server needs to find this node's position. */
  line() {
    return this.path().map(({ properties: { C, GC, ...rest } }) => rest);
  }

  /** The end of the main line from here. */
  end() {
    let node = this;
    while (node.children.length > 0) [node] = node.children;
    return node;
  }

  /** The child with that move, which is added if it is new. */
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
    this.parent.children.splice(this.parent.children.indexOf(this), 1);
  }

  makeMainLine() {
    for (const node of this.path().slice(1)) {
      node.remove();
      node.parent.children.unshift(node);
    }
  }
}

/** A name with its rank, or else the colour. */
function playerName(root, player) {
  const rank = root.get(`${player}R`);
  return (root.get(`P${player}`) || SIDE_NAMES[player]) + (rank ? ` (${rank})` : "");
}

async function saveRecord(root) {
  const { sgf } = await ask("save", { nodes: root.toList() });
  const words = [root.get("DT"), root.get("PB"), root.get("PW")].filter(Boolean).join(" ");
  const name = words.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 80) || "game";
  const href = URL.createObjectURL(new Blob([sgf], { type: "application/x-go-sgf" }));
  html("a", { href, download: `${name}.sgf` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
