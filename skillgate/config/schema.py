"""The JSON Schema of `.skillgate.yml`, made from the settings classes."""

from typing import Any

from skillgate.config.option import key_of, option_of
from skillgate.config.settings import Settings
from skillgate.model.frozen import fields


def config_schema() -> dict[str, Any]:
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "skillgate configuration",
        **_section_schema(Settings()),
    }


def _section_schema(section: Any) -> dict[str, Any]:
    properties = {}
    for setting in fields(type(section)):
        option = option_of(setting)
        properties[key_of(setting)] = (
            {"description": option.doc, **option.schema}
            if option
            else _section_schema(getattr(section, setting.name))
        )
    return {"type": "object", "properties": properties, "additionalProperties": False}
