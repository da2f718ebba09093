// The ways in for an SGF: a file chosen or dropped, and text pasted.

const MAX_FILE_MB = 8;
const WARNINGS_SHOWN = 3;

class SgfOpener {
  /** @param {(list: Object[]) => boolean} onOpen False if the user keeps what is there. */
  constructor(onOpen) {
    this.onOpen = onOpen;
    const dialog = byId("paste-dialog");
    const text = dialog.querySelector("textarea");
    onClicks({ open: () => byId("file").click(), paste: () => dialog.showModal() });
    dialog.addEventListener("submit", () => {
      this.openText(text.value);
      text.value = "";
    });
    byId("file").addEventListener("change", ({ target }) => {
      this.open(target.files[0]);
      target.value = "";
    });
    byId("games").addEventListener("change", ({ target }) => {
      if (this.show(this.games[target.value])) this.chosen = target.value;
      target.value = this.chosen;
      byId("game-choice").hidden = false;
    });

    document.addEventListener("dragover", event => event.preventDefault());
    document.addEventListener("drop", event => this.receive(event, event.dataTransfer));
    document.addEventListener("paste", event => this.receive(event, event.clipboardData));
  }

  receive(event, data) {
    const [file] = data.files;
    if (!file && event.target.closest?.("textarea, input[type=number]")) return;
    event.preventDefault();
    if (file) this.open(file);
    else this.openText(data.getData("text/plain"));
  }

  // Text is already decoded, so the mark overrules any CA property in it.
  openText(text) {
    return this.open(new File([`\ufeff${text}`], "The text"));
  }

  async open(file) {
    try {
      if (file.size > MAX_FILE_MB * 2 ** 20) throw new Error(`the limit is ${MAX_FILE_MB} MB`);
      const { games } = await ask("open", file);
      if (!this.show(games[0])) return;
      this.games = games;
      this.chosen = 0;
      fillSelect(
        byId("games"),
        games.map(({ nodes: [{ properties }] }, index) => {
          const root = new GameNode(properties);
          return [index, `${index + 1}: ${playerName(root, "B")} and ${playerName(root, "W")}`];
        }),
        0,
      );
      byId("game-choice").hidden = games.length === 1;
      if (games.length > 1) showMessage(`This is the first of ${games.length} games.`);
    } catch (error) {
      showMessage(`${file.name} was not opened: ${error.message}`);
    }
  }

  show({ nodes, warnings }) {
    if (!this.onOpen(structuredClone(nodes))) return false;
    if (warnings.length > 0)
      showMessage(warnings.slice(0, WARNINGS_SHOWN).map(sentence).join("\n"));
    return true;
  }
}
