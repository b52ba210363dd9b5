"""Pairs of columns with several rows for each patient. `sweep.py` has the public tables."""

import numpy as np
import pandas as pd

from studies import Trial


def _patients(rng: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    """From 10 to 80 of them, with uneven numbers of rows."""
    sizes = 1 + rng.poisson(rng.gamma(2, 4, rng.integers(10, 80)))
    patient = np.repeat(np.arange(len(sizes)), sizes)
    return pd.DataFrame({"patient_id": [f"P{number}" for number in patient]}), patient


def _alike(rng: np.random.Generator, patient: np.ndarray) -> np.ndarray:
    return rng.normal(size=patient.max() + 1)[patient] + rng.normal(size=len(patient))


def means(rng: np.random.Generator, is_real: bool) -> Trial:
    table, patient = _patients(rng)
    table["arm"] = np.where(patient % 2, "b", "a")
    table["pain"] = _alike(rng, patient) + 0.7 * is_real * (patient % 2)
    return Trial(table, {"kind": "explore", "columns": ["pain", "arm"]}, 0.7 * is_real)


def shares(rng: np.random.Generator, is_real: bool) -> Trial:
    table, patient = _patients(rng)
    chance = rng.uniform(0, 0.8, patient.max() + 1)[patient] + 0.2 * is_real * (patient % 2)
    table["arm"], table["cured"] = np.where(patient % 2, "b", "a"), rng.random(len(table)) < chance
    return Trial(table, {"kind": "explore", "columns": ["cured", "arm"]}, 0.2 * is_real)


def slopes(rng: np.random.Generator, is_real: bool) -> Trial:
    table, patient = _patients(rng)
    table["dose"] = _alike(rng, patient)
    table["pain"] = _alike(rng, patient) + 0.2 * is_real * table["dose"]
    return Trial(table, {"kind": "explore", "columns": ["pain", "dose"]}, 0.2 * is_real)


SIMULATIONS = {each.__name__: each for each in (means, shares, slopes)}
