"""Where the manual explains each model and option."""

import re

# Below the page's own address.
MANUAL_FOLDER = "manual/"
# The list of all options, for a model or an option that has no place of its own.
_REFERENCE = "functions.md#options"
_MODELS = {
    "linear": "explain.md#find-what-matters",
    "logit": "outcomes.md#a-yes-or-no",
    "poisson": "outcomes.md#counts",
    "ordinal": "outcomes.md#ratings-and-other-classes",
    "multinomial": "outcomes.md#ratings-and-other-classes",
    "cox": "outcomes.md#the-time-to-an-event",
    "curve": "lab.md#fit-a-curve",
    "forecast": "predict.md#forecast-a-series",
    "tree": "predict.md#use-a-tree-or-a-forest",
    "forest": "predict.md#use-a-tree-or-a-forest",
}
_OPTIONS = {
    "curves.md#calibration": "lod",
    "curves.md#named-curves": "curve",
    "curves.md#shared-parameters": "shared",
    "curves.md#your-own-equation": "start",
    "data.md#categories": "baseline case categorical",
    "data.md#cells": "dates decimal na numbers",
    "data.md#rows": "header missing totals",
    "explain.md#choose-among-many-columns": "select",
    "explain.md#find-what-matters": "focus",
    "explain.md#fit-percentages-and-seasons": "transform",
    "explain.md#rows-that-belong-together": "cluster",
    "findings.md#findings": "level show",
    "groups.md#compare-groups": "test variances within",
    "lab.md#fit-a-curve": "bounds fix y_error",
    "methods.md#least-squares": "const degree weighting",
    "methods.md#other-ways-to-fit": "method",
    "methods.md#selection-and-penalties": "penalty",
    "methods.md#standard-errors": "lags se",
    "methods.md#two-methods": "ratio",
    "outcomes.md#a-yes-or-no": "cutoff positive",
    "outcomes.md#counts": "exposure",
    "outcomes.md#ratings-and-other-classes": "order",
    "outcomes.md#the-time-to-an-event": "at event event_value",
    "predict.md#forecast-a-series": "periods season",
    "predict.md#predict-new-rows": "interval output",
    "predict.md#use-a-tree-or-a-forest": "max_depth trees",
    "scoring.md#folds": "folds",
    "terms.md#one-fit-for-each-group": "by",
    "terms.md#several-columns-of-y": "y_columns",
    "terms.md#your-own-terms": "terms",
    "trees.md#how-a-tree-is-grown": "leaf min_rows prune sd_fraction split",
    "trees.md#the-result": "clip",
}


def model_place(model: str) -> str:
    """A link from the folder docs."""
    return _MODELS.get(model, _REFERENCE)


def option_place(name: str) -> str:
    """A link from the folder docs."""
    return next((place for place, names in _OPTIONS.items() if name in names.split()), _REFERENCE)


def published(link: str) -> str:
    """A link between the manual's pages, as it is once they are HTML."""
    return re.sub(r"^(\w+)\.md\b", r"\1.html", link)


def address(place: str) -> str:
    """The link from the page to a place in the manual."""
    return MANUAL_FOLDER + published(place)
