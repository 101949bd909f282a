"""Sheets and charts that models share."""
