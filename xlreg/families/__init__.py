"""The models. The functions, `--model`, the buttons and the reference follow this list."""

from importlib import import_module

from xlreg.fits.family import Family

# Each of these modules declares a FAMILY. The first is the default, and REG_COMPARE tries them in
# this order, from simple to complex.
_MODULES = (
    "linear.family",
    "glm.logit",
    "glm.poisson",
    "ordinal.family",
    "glm.multinomial",
    "cox.family",
    "curve.family",
    "forecast.family",
    "tree.tree",
    "tree.forest",
)
FAMILIES: tuple[Family, ...] = tuple(
    import_module(f"{__name__}.{name}").FAMILY for name in _MODULES
)
# REG_COMPARE reads y as this family does, unless a model is named.
FOR_ANY_Y = next(family for family in FAMILIES if family.name == "tree")
