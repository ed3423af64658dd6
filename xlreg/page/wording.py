"""The page's plain words for what a formula or a command spells as name=value or as a flag."""

import re
from collections.abc import Iterator, Sequence

from xlreg.families import FAMILIES
from xlreg.functions.options import MODEL, NAMES, OWNERS
from xlreg.messages.notes import Remedy
from xlreg.messages.wording import plain_name
from xlreg.options import Number, Option

# A word that is not here shows as it is spelled.
_WORDS = {
    "model": {
        "linear": "Line: an amount",
        "logit": "Logistic: a yes or no",
        "poisson": "Poisson: a count",
        "ordinal": "Ordinal: a rating",
        "multinomial": "Multinomial: a label",
        "cox": "Cox: the time to an event",
        "curve": "Curve: growth or dose",
        "forecast": "Forecast: a series in time",
        "tree": "Tree: rules for groups",
        "forest": "Forest: many trees",
    },
    "header": {"true": "Yes", "false": "No, it is data"},
    "missing": {
        "skip": "Skip their rows",
        "zero": "Read as 0 or none",
        "above": "Repeat the cell above",
        "error": "Stop and tell me",
    },
    "totals": {"refuse": "Ask if in doubt", "skip": "Leave them out", "keep": "Fit them as data"},
    "decimal": {"point": "Point, as in 1.5", "comma": "Comma, as in 1,5"},
    "dates": {"dmy": "Day first", "mdy": "Month first", "swapped": "Swap them back"},
    "y_columns": {
        "replicates": "Repeated readings of one thing",
        "separate": "Separate: a fit for each",
    },
    "case": {"keep": "Tell labels apart", "merge": "Make no difference"},
    "interval": {
        "none": "Usual",
        "confidence": "For the average",
        "prediction": "For one new value",
    },
    "output": {"class": "The likeliest label", "outside": "Whether outside the known data"},
    "folds": {"random": "At random", "time": "The later ones"},
    "transform": {"none": "No", "log": "Yes, for changes in percent"},
    "select": {"none": "Keep all that are ticked", "stepwise": "Stepwise"},
    "method": {
        "ols": "Least squares",
        "ml": "Maximum likelihood",
        "robust": "Robust to outliers",
        "deming": "Deming, for errors in x too",
        "passing_bablok": "Passing–Bablok, for two methods",
    },
    "se": {
        "hc1": "For uneven scatter (HC1)",
        "hc3": "For uneven scatter (HC3)",
        "hac": "For drift over time (HAC)",
    },
    "curve": {
        "auto": "The best that suits",
        "4pl": "Dose and response (4PL)",
        "log_4pl": "Log dose and response (4PL)",
        "5pl": "Uneven dose and response (5PL)",
        "michaelis_menten": "Michaelis–Menten",
    },
    "split": {"sdr": "Standard deviation"},
    "": {"auto": "Automatic", "true": "Yes", "false": "No"},
}
# What a remedy does, where its option's label and value would not say.
_ACTIONS = {
    "na": "Treat {} as missing",
    "categorical": "Treat {} as labels",
    "numbers": "Treat {} as plain numbers",
    "positive": "Predict the chance of {}",
    "degree": "Fit powers up to {}",
}
_SETTING = r"(?:(?:the|an) option (?:such as )?|The option |--options )?"
# In order, what the page says in place of each pattern.
_PHRASES = {
    r"REG_\w+ or(?:, in functions such as REG_PREDICT,)? (?=“)": "",
    r"To explain a result of REG_LOGIT, ": "For a yes or no, ",
    r"\bREG_LINEST\b": "“Line model”",
    r"\b(?:add|try|use) “": "choose “",
    r"\b(?:Add|Try|Use) “": "Choose “",
    r"Put the rows to predict in a second file, and use --predict FILE\.": (
        "Type the rows to predict, or load them from a file."
    ),
    r"give only that as --x or in “Terms”": "tick only that",
    r' or add --id "[^"]*"?': "",
    r"--forecast": "A forecast",
    r"add --range ": "read only the range ",
    r"--encoding": "encoding (see “How to read it”)",
    r"\bnew_[xy]\b": "the new values",
    r"\bnew_weights\b": "their weights",
    r"^REG_COMPARE uses": "This uses",
    r"\bREG_COMPARE\b": "the tab Compare",
    r"\bREG_(?:INVERSE|PREDICT)\b": "the tab Predict",
    r"(?<=\. )the tab": "The tab",
}
_NAMED = re.compile(rf'{_SETTING}(?P<quote>(?<=--options )")?\b(?P<name>{"|".join(NAMES)})=')


def word_label(name: str, word: str) -> str:
    plain = word[:1].upper() + word[1:].replace("_", " ")
    return _WORDS.get(name, {}).get(word) or _WORDS[""].get(word, plain)


def model_help(model: str) -> str:
    [family] = (each for each in FAMILIES if each.name == model)
    return family.button.tip if family.button else ""


def remedy_label(remedy: Remedy) -> str:
    name, value = remedy
    options = _declared(name)
    is_word = any(value in each.words for each in options)
    shown = word_label(name, value) if is_word else plain_name(value)
    if value and name in _ACTIONS:
        return _ACTIONS[name].format(shown)
    if name == MODEL.name:
        return f"{shown.partition(':')[0]} model"
    return f"{options[0].label}: {shown}" if value else options[0].label


def remedies_in(text: str, known: Sequence[str]) -> list[Remedy]:
    """Each setting that a sentence offers. A value in free text must be among the `known`."""
    return list(dict.fromkeys(remedy for _, _, remedy in _settings(text, known) if remedy[1]))


def in_page_words(text: str, known: Sequence[str] = ()) -> str:
    """The sentence, with each setting named as its control and its button are."""
    for start, end, remedy in reversed(list(_settings(text, known))):
        gap = ", as in " if not remedy[1] and text[end : end + 1].strip(" .,") else ""
        text = f"{text[:start]}“{remedy_label(remedy)}”{gap}{text[end:]}"
    for pattern, phrase in _PHRASES.items():
        # A column may be called new_x.
        if (found := re.search(pattern, text)) and found[0] not in known:
            text = re.sub(pattern, phrase, text)
    return text


def _settings(text: str, known: Sequence[str]) -> Iterator[tuple[int, int, Remedy]]:
    end = 0
    while found := _NAMED.search(text, end):
        rest, options = text[found.end() :], _declared(found["name"])
        values = [word for each in options for word in each.words] or list(known)
        if isinstance(options[0].kind, Number):
            values = re.findall(r"^[0-9]+(?:\.[0-9]+)?", rest)
        whole = (each for each in values if re.match(rf"{re.escape(each)}(?!\w)", rest))
        value = max(whole, key=len, default="")
        end = found.end() + len(value) + bool(found["quote"])
        # Between quotation marks it is the user's own text.
        if found["quote"] or not text.count('"', 0, found.start()) % 2:
            yield found.start(), end, (found["name"], value)


def _declared(name: str) -> list[Option[object]]:
    return [each for each in OWNERS if each.name == name]
