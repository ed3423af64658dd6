"""Comparing the levels of a category: their adjusted means, and each pair."""
