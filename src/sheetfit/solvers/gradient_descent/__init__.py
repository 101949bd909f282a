"""Gradient descent on the mean squared error, from moments and not from rows."""

from .log import ComparisonRun, Descent
from .quadratic import Quadratic, TestMoments

__all__ = [
    "ComparisonRun",
    "Descent",
    "Quadratic",
    "TestMoments",
]
