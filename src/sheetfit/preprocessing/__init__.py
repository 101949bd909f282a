"""Formulas from the Data sheet to a design matrix, and back to original units."""
