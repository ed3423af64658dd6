"""The options that apply to a request, from whose kinds any host can draw a form."""

from xlreg.app.request import Request
from xlreg.app.running import options_of
from xlreg.functions.options import MODEL, OWNERS, TAKERS, family_of, unmet_need
from xlreg.options import Option


def applying_options(request: Request) -> list[Option[object]]:
    """Those that apply to the request's model under its present options, the basic ones first."""
    options, function = options_of(request), "REG_COMPARE" if request.compare else "REG_PREDICT"
    applying = [
        option
        for option, models in OWNERS.items()
        if options[MODEL] in models and function in TAKERS[option.scope]
        if not (unmet_need(option, options) or option.name in family_of(options).fixed_options)
    ]
    return sorted(applying, key=lambda each: not each.is_basic)
