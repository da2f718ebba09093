// The controls of Coupon Go: the top coupon, handing back a prisoner, and bids.

class CouponControls {
  /** @param {HTMLElement} place @param {(move: string) => void} onMove */
  constructor(place, onMove) {
    this.place = place;
    this.take = html("button", { type: "button" });
    this.handBack = html("button", { type: "button" }, "Hand back a prisoner");
    this.amount = html("input", {
      type: "number",
      step: "any",
      required: "",
      "aria-label": "Your bid",
    });
    this.bid = html("button", { class: "primary" }, "Bid");
    place.append(this.take, this.handBack, this.amount, this.bid);
    this.take.addEventListener("click", () => onMove("coupon"));
    this.handBack.addEventListener("click", () => onMove("prisoner"));
    place.addEventListener("submit", event => {
      event.preventDefault();
      onMove(`bid:${this.amount.value}`);
      // The other player may be at the same screen.
      this.amount.value = "";
    });
  }

  /** @param {Position} position @param {boolean} mayMove */
  show({ coupons }, mayMove) {
    this.place.hidden = !coupons;
    if (!coupons) return;
    const { top, moves, bidding } = coupons;
    this.take.textContent =
      top === 0 && !moves.includes("coupon")
        ? "No coupon is left"
        : `Take the coupon: ${formatExact(top)}`;
    this.take.disabled = !mayMove || !moves.includes("coupon");
    this.take.hidden = bidding;
    this.handBack.hidden = !mayMove || !moves.includes("prisoner");
    this.amount.hidden = this.bid.hidden = !bidding;
    this.amount.disabled = this.bid.disabled = !mayMove || !bidding;
    this.amount.min = String(coupons.lowest_bid);
    this.amount.max = String(top - 0.01);
    this.amount.placeholder = `${formatExact(coupons.lowest_bid)} to under ${formatExact(top)}`;
  }
}

/** A hint for the side to move. It tells no bid. @param {Position} position */
function describeCoupons({ coupons, last }) {
  if (!coupons) return "";
  if (coupons.bidding)
    return "Bid the next coupon's value. The higher bidder must play a stone, and the other gets half of it.";
  if (coupons.owes_stone) return "The higher bidder must play a stone.";
  return last?.move === "coupon" && `${SIDE_NAMES[last.player]} took a coupon.`;
}
