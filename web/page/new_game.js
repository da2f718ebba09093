// The form that sets the terms of a game.

/** @typedef {{human: string, level: number, network: string, game: Object}} Terms */

const FIRST_LEVEL_OFFERED = 4;
const USUAL_SIZES = [9, 13, 19];

/** @param {...number} more */
function sizeOptions(...more) {
  const sizes = [...new Set([...USUAL_SIZES, ...more])].sort((a, b) => a - b);
  return sizes.map(size => [size, `${size} × ${size}`]);
}

/** @param {Server} server */
const rulesOptions = server => server.rules.map(({ name }) => [name, rulesName(name)]);

class NewGameForm {
  /** @param {Server} server @param {(terms: Terms) => Promise<void>} onStart */
  constructor(server, onStart) {
    this.server = server;
    this.dialog = asKind(byId("new-game-dialog"), HTMLDialogElement);
    this.form = required(this.dialog.querySelector("form"));
    const controls = [
      ...this.form.querySelectorAll("input"),
      ...this.form.querySelectorAll("select"),
    ];
    this.fields = Object.fromEntries(controls.map(control => [control.name, control]));
    const { fields } = this;
    const { size, rules, level } = server.game;
    fillSelect(this.select("size"), sizeOptions(size), size);
    fillSelect(this.select("rules"), rulesOptions(server), rules);
    fillSelect(
      this.select("level"),
      server.levels.map((words, i) => [i + 1, `Level ${i + 1}: ${words}`]),
      level ?? (server.run ? server.levels.length : FIRST_LEVEL_OFFERED),
    );
    fillSelect(this.select("network"), networkOptions(server), null);
    fillSelect(this.select("handicap"), [
      [0, "None"],
      ...upTo(8).map(i => [i + 2, `${i + 2} stones`]),
    ]);
    [fields.minutes.value, fields.seconds.value, fields.periods.value] = ["10", "20", "3"];
    [fields.top.value, fields.spacing.value] = ["10", "0.5"];
    this.suggestKomi();
    this.recall();

    for (const field of [fields.rules, fields.handicap, fields.coupons, fields.top]) {
      field.addEventListener("change", () => this.suggestKomi());
    }
    this.form.addEventListener("change", () => this.hideUnused());
    this.form.addEventListener("submit", () => {
      store("form", {
        offered: this.offered(),
        values: Object.fromEntries(new FormData(this.form)),
      });
      onStart(this.terms()).catch(showError);
    });
  }

  /** @param {string} name */
  select(name) {
    return asKind(this.fields[name], HTMLSelectElement);
  }

  offered() {
    return JSON.stringify([this.server.game, this.server.network, this.server.run?.name]);
  }

  /** The last choices come back, unless the server has been started for something else. */
  recall() {
    const last = stored("form");
    if (last?.offered !== this.offered()) return;
    for (const [name, value] of Object.entries(last.values)) {
      const field = this.fields[name];
      const isOffered =
        field instanceof HTMLSelectElement
          ? [...field.options].some(option => option.value === value)
          : Boolean(field);
      if (isOffered) {
        field.value = value;
      }
    }
  }

  suggestKomi() {
    const rules = required(this.server.rules.find(({ name }) => name === this.fields.rules.value));
    this.fields.komi.value = String(
      this.fields.handicap.value === "0" ? rules.komi : rules.handicap_komi,
    );
    // With coupons, moving first is worth half of the top one.
    if (this.fields.coupons.value !== "none" && this.fields.handicap.value === "0")
      this.fields.komi.value = String(Math.round(Number(this.fields.top.value)) / 2);
  }

  hideUnused() {
    const clock = this.fields.clock.value;
    const coupons = this.fields.coupons.value;
    const hasEngine = this.fields.human.value !== "both";
    const uses = {
      rules: coupons === "none",
      top: coupons !== "none",
      spacing: coupons === "stack",
      level: hasEngine,
      network: hasEngine && Boolean(this.server.run),
      minutes: clock !== "none",
      seconds: clock === "fischer" || clock === "byo-yomi",
      periods: clock === "byo-yomi",
    };
    for (const [name, isUsed] of Object.entries(uses)) {
      required(this.fields[name].parentElement).hidden = this.fields[name].disabled = !isUsed;
    }
  }

  /** @param {boolean} endsAGame */
  async open(endsAGame) {
    byId("replaces").hidden = !endsAGame;
    // A run gains generations all the time.
    if (this.server.run) fillSelect(this.select("network"), networkOptions(await ask("server")));
    this.hideUnused();
    this.dialog.showModal();
  }

  /** @returns {Terms} */
  terms() {
    /** @param {string} name */
    const value = name => this.fields[name].value;
    const human =
      value("human") === "either" ? "BW"[Math.floor(2 * Math.random())] : value("human");
    const [level, network, clock] = [Number(value("level")), value("network"), value("clock")];
    const coupons = value("coupons");
    const engine = `Keima${/^\d+$/.test(network) ? ` gen ${network}` : ""}, level ${level}`;
    /** @param {Player} player */
    const nameOf = player => (human === "both" ? "" : human === player ? "You" : engine);
    return {
      human,
      level,
      network,
      game: {
        size: Number(value("size")),
        rules: value("rules"),
        komi: Number(value("komi")),
        handicap: Number(value("handicap")),
        coupons:
          coupons === "none"
            ? coupons
            : `${value("top")},${coupons === "stack" ? value("spacing") : coupons}`,
        black: nameOf("B"),
        white: nameOf("W"),
        clock: clock === "none" ? 0 : 60 * Number(value("minutes")),
        increment: clock === "fischer" ? Number(value("seconds")) : 0,
        overtime: clock === "byo-yomi" ? `${value("periods")}x${value("seconds")}` : "",
      },
    };
  }
}
