// The form that sets the terms of a game.

const FIRST_LEVEL_OFFERED = 4;
const USUAL_SIZES = [9, 13, 19];

function sizeOptions(...more) {
  const sizes = [...new Set([...USUAL_SIZES, ...more.map(Number)])].sort((a, b) => a - b);
  return sizes.map(size => [size, `${size} × ${size}`]);
}

const rulesOptions = server => server.rules.map(({ name }) => [name, rulesName(name)]);

class NewGameForm {
  /** @param {(terms: Object) => Promise} onStart */
  constructor(server, onStart) {
    this.server = server;
    this.dialog = byId("new-game-dialog");
    this.form = this.dialog.querySelector("form");
    const fields = (this.fields = this.form.elements);
    const { size, rules, level } = server.game;
    fillSelect(fields.size, sizeOptions(size), size);
    fillSelect(fields.rules, rulesOptions(server), rules);
    fillSelect(
      fields.level,
      server.levels.map((words, i) => [i + 1, `Level ${i + 1}: ${words}`]),
      level ?? (server.run ? server.levels.length : FIRST_LEVEL_OFFERED),
    );
    fillSelect(fields.network, networkOptions(server), null);
    fillSelect(fields.handicap, [[0, "None"], ...upTo(8).map(i => [i + 2, `${i + 2} stones`])]);
    [fields.minutes.value, fields.seconds.value, fields.periods.value] = [10, 20, 3];
    [fields.top.value, fields.spacing.value] = [10, 0.5];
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

  offered() {
    return JSON.stringify([this.server.game, this.server.network, this.server.run?.name]);
  }

  // The last choices come back, unless the server has been started for something else.
  recall() {
    const last = stored("form");
    if (last?.offered !== this.offered()) return;
    for (const [name, value] of Object.entries(last.values)) {
      const field = this.fields[name];
      if (field && (!field.options || [...field.options].some(option => option.value === value))) {
        field.value = value;
      }
    }
  }

  suggestKomi() {
    const rules = this.server.rules.find(({ name }) => name === this.fields.rules.value);
    this.fields.komi.value = this.fields.handicap.value === "0" ? rules.komi : rules.handicap_komi;
    // With coupons, moving first is worth half of the top one.
    if (this.fields.coupons.value !== "none" && this.fields.handicap.value === "0")
      this.fields.komi.value = Math.round(this.fields.top.value) / 2;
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
      this.fields[name].parentElement.hidden = this.fields[name].disabled = !isUsed;
    }
  }

  async open(endsAGame) {
    byId("replaces").hidden = !endsAGame;
    // A run gains generations all the time.
    if (this.server.run) fillSelect(this.fields.network, networkOptions(await ask("server")));
    this.hideUnused();
    this.dialog.showModal();
  }

  /** @returns {{human: string, level: number, network: string, game: Object}} */
  terms() {
    const value = name => this.fields[name].value;
    const human =
      value("human") === "either" ? "BW"[Math.floor(2 * Math.random())] : value("human");
    const [level, network, clock] = [Number(value("level")), value("network"), value("clock")];
    const coupons = value("coupons");
    const engine = `Keima${/^\d+$/.test(network) ? ` gen ${network}` : ""}, level ${level}`;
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
        clock: clock === "none" ? 0 : 60 * value("minutes"),
        increment: clock === "fischer" ? Number(value("seconds")) : 0,
        overtime: clock === "byo-yomi" ? `${value("periods")}x${value("seconds")}` : "",
      },
    };
  }
}
