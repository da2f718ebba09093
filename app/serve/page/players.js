// The two cards with the players' names and captures.

/** @param {?string} toMove @param {(player: string) => Child} extra */
function showPlayers(place, root, position, toMove, extra = () => null) {
  place.replaceChildren(
    ...["B", "W"].map(player => {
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
