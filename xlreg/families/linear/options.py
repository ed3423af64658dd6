"""The options of the linear family."""

from xlreg.models.sandwich import ErrorKind
from xlreg.options import ABOVE_ZERO, Number, Option, one_of

METHOD = Option(
    "method",
    "ols",
    one_of("ols", "robust", "ridge", "lasso", "deming", "passing_bablok"),
    "Method",
    "Least squares, a line that resists outliers, a penalty that shrinks the coefficients, or a "
    "line with errors in both x and y: Deming's, or Passing and Bablok's, which resists outliers.",
    "one fit",
)
SE: Option[ErrorKind] = Option(
    "se",
    "classic",
    one_of("classic", "hc1", "hc3", "hac"),
    "Standard errors",
    "Standard errors that allow for unequal variance (hc) or autocorrelation (hac).",
    "one fit",
    applies_when=("method", "ols", "robust"),
)
LAGS: Option[int | None] = Option(
    "lags",
    None,
    Number(0, is_whole=True),
    "Lags",
    "For se=hac. The default is ⌊4 (n/100)^(2/9)⌋.",
    "one fit",
    applies_when=("se", "hac"),
)
RATIO = Option(
    "ratio",
    1.0,
    ABOVE_ZERO,
    "Ratio of the error variances",
    "For method=deming: the variance of y's errors over that of x's.",
    "one fit",
    applies_when=("method", "deming"),
)
