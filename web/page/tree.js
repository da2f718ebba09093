// Draws the variations around the current node.

const TREE_PITCH = 22;

/**
 * Gives each run of first children the highest row that is free all along it.
 * @param {GameNode} root
 */
function rowsOf(root) {
  /** @type {Map<GameNode, number>} */
  const rows = new Map();
  /** @type {number[]} */
  const nextFree = [];
  for (const pending = [root]; pending.length > 0; ) {
    const run = pending.splice(-1);
    for (const node of run) run.push(...node.children.slice(0, 1));
    const row = run.reduce((most, node) => Math.max(most, nextFree[node.depth] ?? 0), 0);
    for (const node of run) {
      rows.set(node, row);
      nextFree[node.depth] = row + 1;
      pending.push(...node.children.slice(1).reverse());
    }
  }
  return rows;
}

/**
 * @param {Element} place
 * @param {GameNode} root
 * @param {GameNode} current
 * @param {(node: GameNode) => void} onJump
 */
function showTree(place, root, current, onJump) {
  const columns = Math.floor(place.clientWidth / TREE_PITCH);
  const first = Math.max(0, current.depth - (columns >> 1));
  const rows = rowsOf(root);
  const shown = [...rows.keys()].filter(({ depth }) => depth >= first && depth <= first + columns);
  /** @param {GameNode} node */
  const x = node => (node.depth - first + 0.5) * TREE_PITCH;
  /** @param {GameNode} node */
  const y = node => (required(rows.get(node)) + 0.5) * TREE_PITCH;
  const links = shown.map(node =>
    node.parent
      ? `M${x(node.parent)} ${y(node.parent)}h${TREE_PITCH / 2}V${y(node)}H${x(node)}`
      : "",
  );
  const dots = shown.map(node => {
    const dot = svg("circle", {
      class: node === current ? "here" : "",
      cx: x(node),
      cy: y(node),
      r: node.player ? 7 : 5,
      fill: node.player ? OWNER_FILLS[node.player] : "var(--wood)",
    });
    dot.addEventListener("click", () => onJump(node));
    return dot;
  });
  const height = shown.reduce((most, node) => Math.max(most, y(node)), 0) + TREE_PITCH / 2;
  place.replaceChildren(
    svg("svg", { width: "100%", height }, svg("path", { d: links.join("") }), dots),
  );
  place.scrollTop = y(current) - place.clientHeight / 2;
}
