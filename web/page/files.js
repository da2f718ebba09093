// The ways in for a game record: a file chosen or dropped, and text pasted.

const MAX_FILE_MB = 8;
const WARNINGS_SHOWN = 3;

class SgfOpener {
  /** @param {(list: ListedNodes) => boolean} onOpen False if the user keeps what is there. */
  constructor(onOpen) {
    this.onOpen = onOpen;
    /** @type {OpenedGame[]} */
    this.games = [];
    this.chosen = 0;
    const dialog = asKind(byId("paste-dialog"), HTMLDialogElement);
    const text = required(dialog.querySelector("textarea"));
    onClicks({ open: () => byId("file").click(), paste: () => dialog.showModal() });
    dialog.addEventListener("submit", () => {
      this.openText(text.value);
      text.value = "";
    });
    const picker = inputById("file");
    picker.addEventListener("change", () => {
      if (picker.files?.length) this.open(picker.files[0]);
      picker.value = "";
    });
    const list = selectById("games");
    list.addEventListener("change", () => {
      if (this.show(this.games[list.selectedIndex])) this.chosen = list.selectedIndex;
      list.selectedIndex = this.chosen;
      byId("game-choice").hidden = false;
    });

    document.addEventListener("dragover", event => event.preventDefault());
    document.addEventListener("drop", event => this.receive(event, event.dataTransfer));
    document.addEventListener("paste", event => this.receive(event, event.clipboardData));
  }

  /** @param {Event} event @param {?DataTransfer} data */
  receive(event, data) {
    if (!data) return;
    const [file] = data.files;
    const { target } = event;
    if (!file && target instanceof Element && target.closest("textarea, input[type=number]"))
      return;
    event.preventDefault();
    if (file) this.open(file);
    else this.openText(data.getData("text/plain"));
  }

  /** Text is already decoded, so the mark overrules any CA property in it. @param {string} text */
  openText(text) {
    return this.open(new File([`\ufeff${text}`], "The text"));
  }

  /** @param {File} file */
  async open(file) {
    try {
      if (file.size > MAX_FILE_MB * 2 ** 20) throw new Error(`the limit is ${MAX_FILE_MB} MB`);
      const { games } = await ask("open", file);
      if (!this.show(games[0])) return;
      this.games = games;
      this.chosen = 0;
      fillSelect(
        selectById("games"),
        games.map(({ nodes: [{ properties }], origin }, index) => {
          const root = new GameNode(properties);
          const players = `${playerName(root, "B")} and ${playerName(root, "W")}`;
          return [index, `${index + 1}: ${players}${origin ? ` (${origin})` : ""}`];
        }),
        0,
      );
      byId("game-choice").hidden = games.length === 1;
      if (games.length > 1) showMessage(`This is the first of ${games.length} games.`);
    } catch (error) {
      showMessage(`${file.name} was not opened: ${messageOf(error)}`);
    }
  }

  /** @param {OpenedGame} game */
  show({ nodes, warnings }) {
    if (!this.onOpen(structuredClone(nodes))) return false;
    if (warnings.length > 0)
      showMessage(warnings.slice(0, WARNINGS_SHOWN).map(sentence).join("\n"));
    return true;
  }
}
