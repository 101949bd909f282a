"""Metrics, diagnostics and consistency checks that models share."""
