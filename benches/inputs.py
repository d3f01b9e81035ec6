"""Writes one simulated input: `inputs.py NAME PATH`, where NAME is such as `blobs-20000-8-5`."""

import csv
import sys
from collections.abc import Callable
from typing import Literal

import numpy as np
import pandas as pd


def blobs(rows: int, features: int, clusters: int, partitions: int = 0) -> pd.DataFrame:
    """Overlapping Gaussian clusters, and partitions by the nearest of 2, 3, ... random rows."""
    random = np.random.default_rng(rows + features)
    centres = random.uniform(-4, 4, (clusters, features))
    points = centres[random.integers(clusters, size=rows)] + random.normal(size=(rows, features))
    table = pd.DataFrame(points.round(6), columns=[f"x{j + 1}" for j in range(features)])
    for number in range(partitions):
        seeds = points[random.choice(rows, clusters + number % 9 - 3, replace=False)]
        table[f"p{number + 1}"] = ((points[:, None] - seeds) ** 2).sum(axis=2).argmin(axis=1)
    return table


def normal(rows: int, features: int) -> pd.DataFrame:
    """Numbers that are not rounded."""
    values = np.random.default_rng(rows + features).normal(size=(rows, features))
    return pd.DataFrame(values, columns=[f"x{j + 1}" for j in range(features)])


def named(rows: int, features: int) -> pd.DataFrame:
    table = normal(rows, features).round(14)
    table.insert(0, "", [str(row + 1) for row in range(rows)])
    return table


def answers(people: int, items: int) -> pd.DataFrame:
    """Right/wrong answers from a two-parameter logistic model that reaches every total."""
    random = np.random.default_rng(people + items)
    logits = random.uniform(0.8, 2, items) * (
        random.normal(0, 1.3, (people, 1)) - random.normal(0, 0.8, items)
    )
    right = random.logistic(size=logits.shape) < logits
    table = pd.DataFrame(right.astype(np.int8), columns=[f"q{j + 1}" for j in range(items)])
    table.insert(0, "id", np.arange(1, people + 1))
    return table


if __name__ == "__main__":
    kind, *sizes = sys.argv[1].split("-")
    numbers = [int(size) for size in sizes]
    makers: dict[str, Callable[..., pd.DataFrame]] = {
        "blobs": blobs,
        "normal": normal,
        "named": named,
        "answers": answers,
    }
    quoting: Literal[0, 2] = csv.QUOTE_NONNUMERIC if kind == "named" else csv.QUOTE_MINIMAL
    makers[kind](*numbers).to_csv(sys.argv[2], index=False, quoting=quoting)
