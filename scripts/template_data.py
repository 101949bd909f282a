"""Writes the simulated tables in templates/: uv run scripts/template_data.py"""

import csv
from pathlib import Path

import numpy as np

TEMPLATES = Path(__file__).parents[1] / "templates"


def make_polynomial(rng):
    """Harvest as a function of fertilizer: it increases, plateaus and decreases."""
    fertilizer = rng.uniform(0, 240, 80).round()
    harvest = 3 + 0.07 * fertilizer - 0.00022 * fertilizer**2 + rng.normal(0, 0.45, 80)
    return {"fertilizer": fertilizer, "harvest": harvest.round(2)}


def make_three_features(rng):
    """Daily demand for ice. Temperature, sunshine and visitors are correlated."""
    days = np.arange(730)
    temperature = 15 - 9 * np.cos(2 * np.pi * days / 365.25) + rng.normal(0, 2.5, 730)
    sunshine = np.clip(0.33 * temperature + rng.normal(0, 1.8, 730), 0, None)
    visitors = 900 + 55 * temperature + 40 * sunshine + rng.normal(0, 170, 730)
    demand = 120 + 6 * temperature + 9 * sunshine + 0.12 * visitors + rng.normal(0, 18, 730)
    return {
        "date": np.datetime64("2024-01-01") + days,
        "temperature": temperature.round(1),
        "sunshine": sunshine.round(1),
        "visitors": visitors.round().astype(int),
        "demand": demand.round(1),
    }


def make_lasso(rng):
    """Twelve correlated sensors, of which three have nonzero coefficients."""
    sensors = (50 + 4 * rng.normal(size=(60, 1)) + 4 * rng.normal(size=(60, 12))).round(1)
    strength = 20 + sensors[:, [0, 3, 8]] @ [0.9, -0.6, 0.5] + rng.normal(0, 2, 60)
    return {f"sensor {number}": readings for number, readings in enumerate(sensors.T, 1)} | {
        "strength": strength.round(2)
    }


def make_network(rng):
    """Daily demand for power. It rises in cold winds, and in humid heat."""
    days = np.arange(450)
    temperature = 16 - 12 * np.cos(2 * np.pi * days / 365.25) + rng.normal(0, 3, 450)
    humidity = np.clip(rng.normal(62, 14, 450), 15, 100)
    wind = rng.gamma(4, 3.5, 450)
    heat, cold = np.maximum(temperature - 20, 0), np.maximum(14 - temperature, 0)
    load = 40 + 0.17 * heat * humidity + cold * (4 + 0.25 * wind) + rng.normal(0, 6, 450)
    return {
        "date": np.datetime64("2024-01-01") + days,
        "temperature": temperature.round(1),
        "humidity": humidity.round().astype(int),
        "wind": wind.round(1),
        "load": load.round(1),
    }


if __name__ == "__main__":
    for make_table in (make_polynomial, make_three_features, make_lasso, make_network):
        columns = make_table(np.random.default_rng(0))
        with (
            TEMPLATES / f"{make_table.__name__.removeprefix('make_').replace('_', '-')}.csv"
        ).open("w", newline="") as file:
            rows = zip(*columns.values(), strict=True)
            csv.writer(file, lineterminator="\n").writerows([columns, *rows])
