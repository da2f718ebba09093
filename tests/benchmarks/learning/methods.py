"""For each method that the defaults use, the settings that take it away."""

WITHOUT = {
    # At the default visits, PUCT's policy only sharpens its own first guesses.
    "gumbel": ["selfplay.root=puct", "selfplay.visits=64"],
    "muon": ["train.optimiser=adamw"],
    "ownership-and-score": [
        "train.ownership_weight=0",
        "train.score_weight=0",
        "search.score_utility=0",
    ],
    "small-start": ["net.blocks=4"],
    "stages": ["train.stage_rows=inf"],
    "small-window": ["train.window_min_rows=25000"],
    "search-values": ["train.outcome_share=1"],
    "surprise": ["selfplay.surprise_share=0"],
    "decided-games": ["selfplay.decided_effort=1"],
    "average": ["train.average_steps=1"],
    "falling-rate": ["train.decay_share=0"],
    "pointless-moves": ["selfplay.skip_pointless_moves=false"],
    "varied-games": [
        "selfplay.komi_spread=0",
        "selfplay.wide_komi_share=0",
        "selfplay.handicap_share=0",
        "selfplay.opening_share=0",
    ],
}


def flags_without(method):
    return " ".join(f"--set={setting}" for setting in WITHOUT[method])
