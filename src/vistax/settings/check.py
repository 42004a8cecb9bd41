"""From a user's config to settings, or to one line that says what is wrong with it."""

import json
import re
import reprlib
from collections.abc import Mapping
from typing import Any, get_args, get_origin

from pydantic import ValidationError

from vistax.errors import UserError, did_you_mean
from vistax.settings.model import SECTIONS, Download, Settings

# By Pydantic's name for the fault, where its own message would puzzle.
RULES = {
    **dict.fromkeys(["int_type", "int_parsing", "int_from_float"], "it must be a whole number"),
    **dict.fromkeys(["float_type", "float_parsing"], "it must be a number"),
    **dict.fromkeys(["bool_type", "bool_parsing"], "it must be true or false"),
    "string_type": "it must be one name or path; put it in quotes",
    "too_short": "it must have one value at least",
    "model_type": "it must have a name, url, md5 and folder. For a published set, use "
    "--configfile config/presets/NAME.yaml.",
}


def check_settings(config: Mapping[str, Any]) -> Settings:
    try:
        settings = Settings.model_validate(dict(config))
    except ValidationError as error:
        first_for_key = {fault["loc"][0]: fault for fault in reversed(error.errors())}
        raise UserError(" ".join(map(_explain, first_for_key.values()))) from None
    settings = _with_protocol(settings)
    for section in SECTIONS:
        section.check_together(settings)
    return settings


def _with_protocol(settings: Settings) -> Settings:
    """Fill in the defaults that depend on whose collection it is."""
    ntrain = settings.ntrain or ["all" if settings.images or settings.vectors else 10]
    usual = None if ntrain[-1] == "all" else 25
    ntest = usual if settings.ntest == "auto" else settings.ntest
    return settings.model_copy(update={"ntrain": ntrain, "ntest": ntest})


def _explain(fault: Mapping[str, Any]) -> str:
    key, last = fault["loc"][0], fault["loc"][-1]
    if fault["type"] in ("extra_forbidden", "invalid_key"):
        return f"There is no setting {'.'.join(map(str, fault['loc']))!r}.{_other_key(fault)}"
    if fault["type"] == "missing":
        return f"The setting {key} lacks its {last!r}: add it."
    name = f"{key}.{last}" if key == "download" and last in Download.model_fields else key
    return f"Bad value {reprlib.repr(fault['input'])} for {name}: {_rule(fault)}"


def _other_key(fault: Mapping[str, Any]) -> str:
    known = Settings.model_fields if len(fault["loc"]) == 1 else Download.model_fields
    if isinstance(fault["input"], Mapping) and (inside := known.keys() & fault["input"].keys()):
        return f" Settings have no sections: move {min(inside)!r} to the top level."
    return did_you_mean(str(fault["loc"][-1]), known) or " config/README.md lists the settings."


def _rule(fault: Mapping[str, Any]) -> str:
    """What the value must be, in words that need no knowledge of Python."""
    rule = RULES.get(fault["type"]) or re.sub(r"^Value error, |, unable to.*", "", fault["msg"])
    rule = re.sub("^(Input|String) should", "it must", rule)
    if rule.endswith((".", "?")):
        return rule
    field = Settings.model_fields[fault["loc"][0]]
    if "'auto'" in str(field.annotation):
        rule += ", or auto"
    if "'all'" in str(field.annotation):
        rule += ", or all"
    if fault["type"].endswith("_parsing"):
        if get_origin(field.annotation) is list:
            rule += ", or several with commas between them"
        elif type(None) in get_args(field.annotation):
            rule += ", or null"
    if field.default in (None, [], {}):
        return f"{rule}."
    default = json.dumps(field.default).replace('"', "")
    return f"{rule} (the default is {default})."
