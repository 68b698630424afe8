"""Random torsion fits, and their optima by a linear programme over every pair (SciPy's HiGHS)."""

import itertools
import random
from dataclasses import dataclass, field

import numpy as np
from scipy import optimize, sparse

SHAPES = ["plain", "twin angles", "few rows", "tied", "repeated rows", "exact", "narrow", "outlier"]


@dataclass
class Dataset:
    weight: float
    types: list[int]
    angles: np.ndarray
    energies: np.ndarray
    row_weights: np.ndarray | None = None


@dataclass
class Fit:
    periodicities: list[list[int]]
    datasets: list[Dataset] = field(default_factory=list)
    free_phases: bool = False

    def terms(self):
        return [(t, n) for t, series in enumerate(self.periodicities) for n in series]

    def names(self):
        names = [f"A{chr(97 + t)}-CT-CT-OH:{n}" for t, n in self.terms()]
        return names + [f"{name}:sin" for name in names if self.free_phases]

    def training(self) -> str:
        lines = [
            f"-t{t} A{chr(97 + t)}-CT-CT-OH -{t} {' '.join(map(str, series))}"
            for t, series in enumerate(self.periodicities)
        ]
        for index, dataset in enumerate(self.datasets):
            labels = " ".join(f"t{t}" for t in dataset.types)
            lines.append(f"set{index} <{dataset.weight!r} {labels}")
            for angles, energy in zip(dataset.angles, dataset.energies, strict=True):
                lines.append(" ".join(repr(float(x)) for x in [*angles, energy, 0]))
            lines.append("/")
        return "\n".join(lines) + "\n"

    def design(self, dataset):
        angles = np.radians(dataset.angles)
        return np.array(
            [
                wave(n * angles[:, np.equal(dataset.types, t)]).sum(axis=1)
                for wave in ([np.cos, np.sin] if self.free_phases else [np.cos])
                for t, n in self.terms()
            ]
        ).T

    def pairs(self):
        """Each pair's difference in cells and in energy, and its weight."""
        cells, targets, weights = [], [], []
        for dataset in self.datasets:
            i, j = np.triu_indices(len(dataset.energies), 1)
            design = self.design(dataset)
            rows = np.ones(len(design)) if dataset.row_weights is None else dataset.row_weights
            cells.append(design[i] - design[j])
            targets.append(dataset.energies[i] - dataset.energies[j])
            weights.append(dataset.weight * rows[i] * rows[j] / (rows[i] @ rows[j]))
        return np.vstack(cells), np.concatenate(targets), np.concatenate(weights)

    def score(self, genes) -> float:
        cells, targets, weights = self.pairs()
        return float(weights @ np.abs(targets - cells @ genes))

    def optimum(self, bounds=(-256, 256)) -> float:
        """The score of the programme's genes, so never below the true optimum."""
        cells, targets, weights = self.pairs()
        genes, one = cells.shape[1], sparse.identity(len(targets))
        bounds = bounds if isinstance(bounds, list) else [bounds] * genes
        answer = optimize.linprog(
            np.concatenate([np.zeros(genes), weights, weights]) / weights.max(),
            A_eq=sparse.hstack([cells, one, -one]),
            b_eq=targets,
            bounds=bounds + [(0, None)] * (2 * len(targets)),
            options={"primal_feasibility_tolerance": 1e-9, "dual_feasibility_tolerance": 1e-9},
        )
        assert answer.status == 0, answer.message
        return self.score(np.clip(answer.x[:genes], *np.transpose(bounds)))

    def best_subset(self, count: int, limit: float = 256) -> float:
        terms = len(self.terms())
        return min(
            self.optimum(
                [(-limit, limit) if g % terms in kept else (0, 0) for g in range(len(self.names()))]
            )
            for kept in itertools.combinations(range(terms), count)
        )


def random_dataset(fit: Fit, types, truth, shape: str, draw: random.Random) -> Dataset:
    rows = draw.randint(2, 5) if shape == "few rows" else draw.randint(6, 30)
    span = 60 if shape == "narrow" else 180
    angles = np.array([[round(draw.uniform(-span, span), 4) for _ in types] for _ in range(rows)])
    if shape == "twin angles":
        angles[:, -1] = angles[:, 0] + draw.choice([0, 180])
    if shape == "tied":
        angles = 60 * np.round(angles / 60)
    if shape == "repeated rows":
        angles[rows // 2 :] = angles[: rows - rows // 2]
    dataset = Dataset(draw.choice([1, 1, 0.25, 7]), types, angles, np.zeros(rows))
    noise = np.array([draw.gauss(0, 0.5) for _ in range(rows)])
    if shape == "exact":
        noise *= np.array([draw.random() < 0.2 for _ in range(rows)])
    if shape == "outlier":
        noise[draw.randrange(rows)] = draw.choice([50, -500, 1e5])
    dataset.energies = fit.design(dataset) @ truth + noise
    if shape in ("tied", "repeated rows"):
        dataset.energies = np.round(dataset.energies)
    return dataset


def random_fit(seed: int, shape: str = "plain", most_types: int = 4, free_phases=False) -> Fit:
    draw = random.Random(seed)
    count = draw.randint(2, most_types)
    series = [sorted(draw.sample([1, 2, 3, 4, 6], draw.randint(1, 4))) for _ in range(count)]
    fit = Fit(series, free_phases=free_phases)
    truth = np.array([draw.gauss(0, 1) for _ in fit.names()])
    for index in range(draw.randint(1, 3)):
        types = draw.choices(range(count), k=draw.randint(1, count)) if index else range(count)
        fit.datasets.append(random_dataset(fit, list(types), truth, shape, draw))
    return fit
