// The board that people click on. It draws the position that the server describes.

const SMALLEST_SURE_TAP_PIXELS = 30;
const STONE_RADIUS = 0.48;

/** @param {string} vertex Such as "D4". @param {Position} position @returns {Centre} */
function centreOfVertex(vertex, { size: [width, height] }) {
  return {
    cx: upTo(width).map(columnLetter).indexOf(vertex[0]),
    cy: height - Number(vertex.slice(1)),
  };
}

/** "B", "W" or nothing. @param {string} vertex @param {Position} position */
function stoneAt(vertex, position) {
  return PLAYERS.find(player => position[COLOURS[player]].includes(vertex));
}

/** @param {Player} player @param {Centre} centre */
function drawStone(player, centre, isFaint = false) {
  const stone = svg("circle", {
    class: `${COLOURS[player]}${isFaint ? " faint" : ""}`,
    ...centre,
    r: STONE_RADIUS,
  });
  if (isFaint) return [stone];
  const { cx, cy } = centre;
  return [svg("circle", { class: "shadow", cx: cx + 0.03, cy: cy + 0.05, r: STONE_RADIUS }), stone];
}

/** @param {Centre} centre @param {number} side @param {Attributes} attributes */
function drawSquare({ cx, cy }, side, attributes) {
  return svg("rect", {
    x: cx - side / 2,
    y: cy - side / 2,
    width: side,
    height: side,
    ...attributes,
  });
}

/** @param {string} text @param {Centre} centre @param {number} fontSize @param {?Player} under */
function drawLabel(text, { cx, cy }, fontSize, under = null) {
  const style = under === "B" ? "label on-black" : "label";
  return svg("text", { class: style, x: cx, y: cy, "font-size": fontSize }, text);
}

/** @param {Position} position */
function drawMarks(position) {
  return Object.entries(position.marks).flatMap(([vertex, text]) => {
    const centre = centreOfVertex(vertex, position);
    const under = stoneAt(vertex, position);
    const letters = [...text].slice(0, 4);
    return [
      !under && svg("circle", { class: "ground", ...centre, r: 0.35 }),
      drawLabel(letters.join(""), centre, Math.min(0.6, 1.2 / letters.length), under),
    ];
  });
}

/** @param {Position} position @param {string[]} dead */
function drawPosition(position, dead) {
  /** @param {string} vertex */
  const centre = vertex => centreOfVertex(vertex, position);
  const { last, marks } = position;
  const stones = PLAYERS.flatMap(player =>
    position[COLOURS[player]].map(vertex =>
      svg(
        "g",
        { "data-stone": `${player} ${vertex}` },
        drawStone(player, centre(vertex), dead.includes(vertex)),
      ),
    ),
  );
  const marksLast = last && stoneAt(last.move, position) && !(last.move in marks);
  return [
    ...stones,
    marksLast &&
      svg("circle", {
        class: "last-move",
        ...centre(last.move),
        r: 0.24,
        stroke: last.player === "B" ? "#fff" : "#000",
      }),
    ...position.ko.map(vertex => drawSquare(centre(vertex), 0.44, { class: "ko" })),
    ...drawMarks(position),
  ];
}

class Goban {
  /** @type {Size} */
  // @ts-expect-error: it is set when the view is first shown.
  size;
  /** @type {SVGSVGElement} */
  // @ts-expect-error: it is set when the view is first shown.
  board;
  /** @type {Position} */
  // @ts-expect-error: it is set when the view is first shown.
  position;

  /**
   * @param {Element} place
   * @param {{onPoint: (vertex: string) => void, stoneFor: (vertex: string) => Player|false|undefined,
   *     onHover?: (vertex: ?string) => void}} handlers `stoneFor` says what a click would put down.
   */
  constructor(place, handlers) {
    this.place = place;
    this.handlers = handlers;
    this.stones = svg("g");
    this.overlay = svg("g");
    this.ghost = svg("g");
    /** @type {?string} */
    this.hovered = null;
  }

  /** @param {[number, number]} size */
  build([width, height]) {
    this.size = { width, height };
    const fontSize = clamp(Math.max(width, height) / 40, 0.2, 0.42);
    this.board = drawGrid(this.size, 0.62 + 1.4 * fontSize, {
      class: "board",
      role: "application",
    });
    this.board.setAttribute("aria-label", `A ${width} by ${height} Go board`);
    this.board.append(
      ...drawStars(this.size),
      drawCoordinates(this.size, fontSize),
      this.stones,
      this.overlay,
      this.ghost,
    );
    this.place.replaceChildren(this.board);
    this.hovered = null;

    let isTouch = false;
    this.board.addEventListener("pointerdown", event => {
      isTouch = event.pointerType === "touch";
    });
    this.board.addEventListener("pointermove", event => {
      if (event.pointerType !== "touch") this.hover(this.vertexAt(event));
    });
    this.board.addEventListener("pointerleave", event => {
      if (event.pointerType !== "touch") this.hover(null);
    });
    this.board.addEventListener("click", event => this.click(this.vertexAt(event), isTouch));
  }

  /** @param {MouseEvent} event */
  vertexAt({ clientX, clientY }) {
    const point = new DOMPoint(clientX, clientY).matrixTransform(
      required(this.board.getScreenCTM()).inverse(),
    );
    const [x, y] = [Math.round(point.x), Math.round(point.y)];
    const { width, height } = this.size;
    return x >= 0 && x < width && y >= 0 && y < height
      ? formatPoint(y * width + x, this.size)
      : null;
  }

  /**
   * A finger covers several small points, so there the first tap only shows where it landed.
   * @param {?string} vertex
   * @param {boolean} isTouch
   */
  click(vertex, isTouch) {
    const isUnsure = isTouch && required(this.board.getScreenCTM()).a < SMALLEST_SURE_TAP_PIXELS;
    if (vertex && isUnsure && vertex !== this.hovered && this.handlers.stoneFor(vertex)) {
      this.hover(vertex);
      if (!this.hasExplainedTaps) showMessage("Tap there again to play.");
      this.hasExplainedTaps = true;
      return;
    }
    if (isTouch) this.hover(null);
    if (vertex) this.handlers.onPoint(vertex);
  }

  /** @param {?string} vertex */
  hover(vertex) {
    if (vertex === this.hovered) return;
    this.hovered = vertex;
    this.drawGhost();
    this.handlers.onHover?.(vertex);
  }

  /** Lets the arrow keys choose a point, and Enter play it. @param {KeyboardEvent} event */
  takeKey({ key }) {
    const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[
      key
    ];
    if (key === "Enter" && this.hovered) this.handlers.onPoint(this.hovered);
    if (!step || !this.position) return false;
    const { width, height } = this.size;
    const { cx, cy } = this.hovered
      ? centreOfVertex(this.hovered, this.position)
      : { cx: width >> 1, cy: height >> 1 };
    const point = clamp(cy + step[1], 0, height - 1) * width + clamp(cx + step[0], 0, width - 1);
    this.hover(formatPoint(point, this.size));
    this.ghost.append(drawSquare(centreOf(point, this.size), 1, { class: "cursor" }));
    return true;
  }

  drawGhost() {
    const { hovered } = this;
    const player = hovered && this.handlers.stoneFor(hovered);
    this.ghost.replaceChildren(
      ...(player ? drawStone(player, centreOfVertex(hovered, this.position), true) : []),
    );
  }

  /** @param {Position} position @param {string[]} dead */
  show(position, dead = []) {
    if (`${position.size}` !== `${this.position?.size}`) this.build(position.size);
    this.position = position;
    this.stones.replaceChildren(...present(drawPosition(position, dead)));
    this.drawGhost();
  }

  /**
   * Puts a stone down before the server has said what it captures.
   * @param {Player} player
   * @param {string} vertex
   */
  anticipate(player, vertex) {
    this.stones.append(...drawStone(player, centreOfVertex(vertex, this.position)));
  }

  /** @param {...Child[]} elements */
  showOverlay(...elements) {
    this.overlay.replaceChildren(...present(elements.flat()));
  }
}
