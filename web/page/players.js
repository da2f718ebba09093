// The two cards with the players' names and captures.

/**
 * @param {Element} place
 * @param {GameNode} root
 * @param {Position} position
 * @param {?Player} toMove
 * @param {(player: Player) => Child} extra
 */
function showPlayers(place, root, position, toMove, extra = () => null) {
  place.replaceChildren(
    ...PLAYERS.map(player => {
      const name = playerName(root, player);
      return html(
        "div",
        { class: `card player${player === toMove ? " to-move" : ""}` },
        html("b", { title: name }, name),
        note(
          counted(position.captures[COLOURS[player]], "capture"),
          position.coupons && `, ${formatExact(position.coupons[COLOURS[player]])} in coupons`,
        ),
        extra(player),
      );
    }),
  );
}
