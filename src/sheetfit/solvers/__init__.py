"""Numerical solvers, written as formulas."""
