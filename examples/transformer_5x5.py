"""Learns 5x5 Go from the rules with a transformer, which the engine itself does not have."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.data import DataLoader, RandomSampler

import keima

SIZE, KOMI, WIDTH = 5, 2.5, 32
GENERATIONS, GAMES, STEPS, BATCH = 5, 64, 60, 64


class Transformer(nn.Module):
    """A token for each point, and a last one that passes and judges the game."""

    def __init__(self) -> None:
        super().__init__()
        self.points = nn.Linear(32, WIDTH)
        self.whole = nn.Linear(10, WIDTH)
        self.places = nn.Parameter(0.3 * torch.randn(SIZE * SIZE + 1, WIDTH))
        layer = nn.TransformerEncoderLayer(WIDTH, 2, 2 * WIDTH, 0, batch_first=True)
        self.trunk = nn.TransformerEncoder(layer, 2)
        self.policy = nn.Linear(WIDTH, 1)
        self.value = nn.Linear(WIDTH, 3)

    def forward(self, planes: Tensor, globals: Tensor) -> tuple[Tensor, Tensor]:
        tokens = torch.cat([self.points(planes.flatten(2).mT), self.whole(globals)[:, None]], 1)
        tokens = self.trunk(tokens + self.places)
        return self.policy(tokens)[..., 0], self.value(tokens.mean(1))


def score_against_random(model: nn.Module) -> float:
    """With one visit there is no search, so this shows what the network itself knows."""
    [pair] = keima.match(
        {"model": model, "random": "random"}, games=100, size=SIZE, komi=KOMI, visits=1, seed=1
    )["pairs"]
    return float(pair["wins"] + pair["draws"] / 2) / 100


def main() -> None:
    torch.manual_seed(1)
    torch.set_num_threads(1)
    model = Transformer()
    optimiser = torch.optim.AdamW(model.parameters(), lr=0.003)
    print(f"Before: {score_against_random(model):.0%} against random")

    games: list[keima.Record] = []
    for generation in range(GENERATIONS):
        games += keima.selfplay(
            model, games=GAMES, size=SIZE, komi=KOMI, visits=16, seed=generation
        )
        rows = keima.Dataset(games[-2 * GAMES :], symmetries=True)
        sampler = RandomSampler(rows, num_samples=STEPS * BATCH)
        for batch in DataLoader(rows, BATCH, sampler=sampler):  # type: ignore[arg-type]
            policy, value = model(batch["planes"], batch["globals"])
            loss = functional.cross_entropy(policy, batch["policy"])
            loss += functional.cross_entropy(value, batch["value"])
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            optimiser.step()
        print(f"Generation {generation + 1}: {len(games)} games, loss {loss.item():.2f}")

    print(f"After: {score_against_random(model):.0%} against random")


if __name__ == "__main__":
    main()
