// What is drawn over the stones. Each function gives a list of SVG elements.

const OWNER_FILLS = { B: "#111", W: "#fff" };
const SMALLEST_POLICY_SHOWN = 0.002;
const SMALLEST_POLICY_LABELLED = 0.01;

/** @param {number} share */
const formatWholePercent = share => `${Math.round(100 * share)}%`;

/** Black's win rate and lead, as that player's. @param {Player} player @param {Figures} figures */
function seenBy(player, { winrate, score }) {
  return player === "B" ? { winrate, score } : { winrate: 1 - winrate, score: -score };
}

/** @param {Count} count @param {Position} position */
function drawTerritory(count, position) {
  return PLAYERS.flatMap(player =>
    count[COLOURS[player]].points.map(vertex =>
      drawSquare(centreOfVertex(vertex, position), 0.3, { fill: OWNER_FILLS[player] }),
    ),
  );
}

/**
 * A stone is marked only as far as it is the opponent's.
 * @param {number[]} ownership
 * @param {Position} position
 */
function drawOwnership(ownership, position) {
  const [width, height] = position.size;
  return ownership.map((share, point) => {
    const owner = share > 0 ? "B" : "W";
    const stone = stoneAt(formatPoint(point, { width, height }), position);
    return (
      stone !== owner &&
      drawSquare(centreOf(point, { width }), 0.5 * Math.abs(share), {
        class: "owned",
        fill: OWNER_FILLS[owner],
        "fill-opacity": 0.7,
      })
    );
  });
}

/** @param {number[]} policy With the pass last. @param {Position} position */
function drawPolicy(policy, position) {
  const [width] = position.size;
  const most = Math.max(...policy);
  return policy.slice(0, -1).flatMap((share, point) => {
    if (share < SMALLEST_POLICY_SHOWN) return [];
    const centre = centreOf(point, { width });
    return [
      drawSquare(centre, 0.94, {
        class: "policy",
        rx: 0.12,
        fill: "#a58cf5",
        "fill-opacity": 0.25 + 0.7 * Math.sqrt(share / most),
      }),
      share >= SMALLEST_POLICY_LABELLED && drawLabel(formatWholePercent(share), centre, 0.32),
    ];
  });
}

/**
 * The best is blue, and the rest go from green to red as they lose more. Rough ones are pale.
 * @param {Candidate[]} candidates
 * @param {Position} position
 */
function drawCandidates(candidates, position) {
  const player = position.to_move;
  const best = candidates[0] && seenBy(player, candidates[0]);
  return candidates.flatMap((candidate, rank) => {
    if (!isPoint(candidate.move)) return [];
    const { winrate, score } = seenBy(player, candidate);
    const loss = best.score - score + 10 * (best.winrate - winrate);
    const hue = rank === 0 ? 197 : 115 - 115 * clamp(loss / 6, 0, 1);
    const { cx, cy } = centreOfVertex(candidate.move, position);
    const isRough = candidate.visits < 0.03 * candidates[0].visits;
    return svg(
      "g",
      { class: "candidate" },
      svg("circle", {
        cx,
        cy,
        r: STONE_RADIUS,
        fill: `hsl(${hue} ${isRough ? "40% 76%" : "70% 66%"})`,
      }),
      drawLabel(formatWholePercent(winrate), { cx, cy: cy - 0.14 }, 0.29),
      drawLabel(formatLead(score), { cx, cy: cy + 0.17 }, 0.26),
    );
  });
}

/**
 * As in a book's diagram, a point shows the first move on it, and captured stones stay.
 * @param {string[]} line
 * @param {Position} position
 */
function drawVariation(line, position) {
  return line.flatMap((vertex, index) => {
    if (!isPoint(vertex) || line.indexOf(vertex) < index) return [];
    const player = index % 2 === 0 ? position.to_move : otherSide(position.to_move);
    const centre = centreOfVertex(vertex, position);
    return svg(
      "g",
      { class: "line-move" },
      drawStone(player, centre),
      drawLabel(String(index + 1), centre, 0.48, player),
    );
  });
}

/**
 * Rings the moves that the record goes on with.
 * @param {GameNode} node
 * @param {Position} position
 */
function drawNextMoves(node, { size: [width, height] }) {
  return node.children.map(({ player, properties }) => {
    if (!player) return null;
    const [cx, cy] = [...properties[player][0]].map(letter => letter.charCodeAt(0) - 97);
    return (
      cx < width &&
      cy < height &&
      svg("circle", { class: "next", cx, cy, r: 0.46, stroke: OWNER_FILLS[player] })
    );
  });
}

/**
 * A small stone of the last player's colour, in a corner of the point so as to hide no candidate.
 * @param {Mistake} mistake
 * @param {Position} position
 */
function drawBetterMove({ player, better: [vertex] }, position) {
  if (!isPoint(vertex)) return null;
  const { cx, cy } = centreOfVertex(vertex, position);
  return svg("circle", {
    class: "better",
    cx: cx + 0.36,
    cy: cy - 0.36,
    r: 0.17,
    fill: OWNER_FILLS[player],
  });
}
