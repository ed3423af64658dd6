"""What a cell's number format says of its value."""

import re

from xlreg.dates import Date, Time


def kind_of_format(pattern: str) -> type[float]:
    """Date, Time or float."""
    # Only here, since openpyxl is slow to load and a text file has no formats.
    from openpyxl.styles.numbers import STRIP_RE, is_date_format

    # Excel may give General in its own language, and the d of Standard is no day.
    is_word = pattern.isalpha() and pattern.lower().strip("ymdhs")
    if is_word or not is_date_format(pattern):
        return float
    codes = re.sub(r"\\.", "", STRIP_RE.sub("", pattern)).lower()
    # An m alone is the month, and beside h or s it is minutes.
    return Time if re.search(r"[hs\[]", codes) and not re.search("[dy]", codes) else Date
