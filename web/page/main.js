// Shows the view that the address names. One that is out of sight does no work.

/** @typedef {{enter(): void, leave(): void, takeKey(event: KeyboardEvent): boolean}} View */

/**
 * A drop-down keeps the focus after a choice, and must not then take the keys that step.
 * @param {KeyboardEvent} event
 */
function isTyping({ target, key }) {
  const steps = ["ArrowLeft", "ArrowRight", "Home", "End"].includes(key);
  return (
    target instanceof Element &&
    Boolean(target.closest(`dialog, textarea, input[type=number]${steps ? "" : ", select"}`))
  );
}

/** @param {Server} server */
function startPage(server) {
  const review = new ReviewView(server);
  /** @type {Record<string, View>} */
  const views = {
    play: new PlayView(server, list => review.load(list)),
    review,
    watch: new WatchView(server, sgf => review.opener.openText(sgf)),
  };
  /** @type {?View} */
  let active = null;

  function leave() {
    active?.leave();
    active = null;
  }

  function showView() {
    const wanted = location.hash.slice(1);
    const name = Object.hasOwn(views, wanted) ? wanted : "play";
    for (const each of Object.keys(views)) {
      byId(`${each}-view`).hidden = each !== name;
      required(document.querySelector(`nav [href="#${each}"]`)).ariaCurrent =
        each === name ? "page" : null;
    }
    leave();
    if (document.hidden) return;
    active = views[name];
    active.enter();
  }

  window.addEventListener("hashchange", showView);
  window.addEventListener("pagehide", leave);
  document.addEventListener("visibilitychange", showView);
  document.addEventListener("keydown", event => {
    if (event.ctrlKey || event.metaKey || event.altKey || isTyping(event)) return;
    if (active?.takeKey(event)) event.preventDefault();
  });
  for (const button of document.querySelectorAll(".cancel")) {
    button.addEventListener("click", () => button.closest("dialog")?.close());
  }
  showView();
}

ask("server").then(startPage, showError);
