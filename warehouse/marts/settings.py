"""What the project's YAML files say of each model."""

import re
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import Any

import yaml  # type: ignore[import-untyped, unused-ignore]

from panelhouse.marts.shipped import PROJECT, model_files

_DOCS_BLOCK = re.compile(r"{% docs (\w+) %}\s*(.*?)\s*{% enddocs %}", re.DOTALL)
_DOC_CALL = re.compile(r'{{ doc\("(\w+)"\) }}')


class Materialized(StrEnum):
    EPHEMERAL = "ephemeral"
    VIEW = "view"
    INCREMENTAL = "incremental"
    TABLE_FUNCTION = "table_function"


@dataclass(frozen=True)
class ModelSettings:
    relation: str
    materialized: Materialized
    post_hook: str | None
    parameters: list[str]
    description: str
    columns: dict[str, str]


@cache
def model_settings() -> dict[str, ModelSettings]:
    """A model's own `config` goes before that of its folder, and that before those of the folders above."""
    folder = PROJECT / "models"
    docs = dict(_DOCS_BLOCK.findall((folder / "columns.md").read_text(encoding="utf-8")))
    entries = {entry["name"]: entry for file in folder.rglob("*.yml") for entry in _read(file).get("models", [])}

    def described(entry: dict[str, Any]) -> str:
        return _DOC_CALL.sub(lambda call: docs[call[1]], entry["description"])

    settings = {}
    for name, file in sorted(model_files().items()):
        entry = entries[name]
        config = _folder_config(file.parent.relative_to(folder)) | entry.get("config", {})
        settings[name] = ModelSettings(
            relation=f'"{config.get("schema", "main")}"."{name}"',
            materialized=Materialized(config["materialized"]),
            post_hook=config.get("post_hook"),
            parameters=config.get("parameters", []),
            description=described(entry),
            columns={each["name"]: described(each) for each in entry.get("columns", []) if "description" in each},
        )
    return settings


def variables() -> dict[str, Any]:
    declared = _read(PROJECT / "dbt_project.yml").get("vars", {})
    return dict(declared | declared.get("panelhouse", {}))


def _folder_config(folder: Path) -> dict[str, Any]:
    level = _read(PROJECT / "dbt_project.yml")["models"]
    config: dict[str, Any] = {}
    for part in ("panelhouse", *folder.parts):
        level = level.get(part, {})
        config |= {key.removeprefix("+"): value for key, value in level.items() if key.startswith("+")}
    return config


@cache
def _read(file: Path) -> Any:
    return yaml.load(file.read_bytes(), yaml.CSafeLoader)
