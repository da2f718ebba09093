// The types of the server's replies. docs/board.md describes the routes.

/**
 * @typedef {Record<string, string[]>} Properties Those of an SGF node.
 * @typedef {{parent: number, properties: Properties}[]} ListedNodes
 * @typedef {{nodes: ListedNodes, warnings: string[], origin: string}} OpenedGame
 * @typedef {{winrate: number, score: number}} Figures
 * @typedef {{cx: number, cy: number}} Centre
 */

/** @template T @typedef {{black: T, white: T}} BySide */

/**
 * @typedef {Object} Server
 * @property {string} network
 * @property {?{name: string, generations: number[]}} run
 * @property {{name: string, komi: number, handicap_komi: number}[]} rules
 * @property {string[]} levels
 * @property {{size: number, rules: string, level: ?number}} game
 */

/**
 * @typedef {BySide<number> & {top: number, bidding: boolean, lowest_bid: number,
 *     owes_stone: boolean, moves: string[]}} Coupons
 */

/**
 * @typedef {Object} Position
 * @property {[number, number]} size
 * @property {string} rules
 * @property {number} komi
 * @property {string[]} black
 * @property {string[]} white
 * @property {Player} to_move
 * @property {number} moves
 * @property {?{player: Player, move: string}} last
 * @property {string[]} ko
 * @property {Record<string, string>} illegal The reason by vertex.
 * @property {BySide<number>} captures
 * @property {BySide<?{seconds: number, note: string}[]>} clocks
 * @property {Record<string, string>} marks
 * @property {?Coupons} coupons
 * @property {?{by: string, result?: string}} ending
 */

/**
 * @typedef {{node?: Properties, position: Position, result?: string, hopeless?: number}} Played
 *     With no node, the game has ended and there is only a result.
 * @typedef {{points: string[]} & Record<keyof typeof COUNT_ROWS, number>} SideCount
 * @typedef {BySide<SideCount> & {dead: string[], removes_dead: boolean, position: ?Position,
 *     result: string}} Count
 */

/**
 * @typedef {Figures & {move: string, visits: number, line: string[]}} Candidate
 * @typedef {Figures & {candidates: Candidate[], ownership: number[], policy: number[]}} Analysis
 * @typedef {Figures & {number: number, player: Player, move: string, temperature?: number}} Review
 * @typedef {Review & {better: string[], points_lost: number, winrate_lost: number,
 *     cost: number}} Mistake
 */

/**
 * @typedef {Object} Region Its numbers are fractions such as "5/4".
 * @property {string[]} points
 * @property {string} status
 * @property {string} kind
 * @property {string} mean
 * @property {string} temperature
 * @property {string} [chilled]
 * @property {Record<string, string>} [values]
 * @property {BySide<string[][]>} [thermograph]
 *
 * @typedef {{regions: Region[], mean: ?string, temperature: ?string, move: ?string,
 *     safety: string, forcible: string[]}} Endgame
 */

/** @typedef {Game & {id: string, sgf: string}} RunGame */

/**
 * @typedef {{server: Server, new: {nodes: ListedNodes}, position: Position, play: Played,
 *     genmove: Played, count: Count, "set-stone": {node: Properties}, analyse: Analysis,
 *     review: Review|Mistake, endgame: Endgame, open: {games: OpenedGame[]}, save: {sgf: string},
 *     run: {games: RunGame[], report_stamp: ?string}, report: ?Object}} Replies By route.
 */
