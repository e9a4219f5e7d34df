"""The files of the shipped dbt project, and a checksum of all the code that makes the marts."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import panelhouse.dbt_project

PROJECT = Path(panelhouse.dbt_project.__file__).parent
_MARTS = PROJECT / "models" / "marts"

# Every command checks the marts, so modules are searched as text, which is far quicker than importing or parsing them.
_IMPORT = re.compile(r"^ *(?:from (panelhouse[\w.]*) import (\([^)]*\)|.*)|import (panelhouse[\w.]*))", re.MULTILINE)


@cache
def model_files() -> dict[str, Path]:
    return {path.stem: path for path in sorted((PROJECT / "models").rglob("*")) if path.suffix in (".sql", ".py")}


def mart_names() -> list[str]:
    """The models that are tables or views in `main`, beside the user's own. A table macro's name is apart."""
    return [name for name, path in model_files().items() if path.is_relative_to(_MARTS) and name != "score_samples"]


def macro_files() -> list[Path]:
    return sorted(PROJECT.glob("macros/*.sql"))


@cache
def code_checksum() -> str:
    """Of the models, macros and settings, and of every module of ours that a Python model can reach."""
    models = sorted(model_files().values())
    modules = imported_files(path for path in models if path.suffix == ".py")
    files = [*models, *macro_files(), *sorted(PROJECT.rglob("*.yml")), *modules]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def imported_files(scripts: Iterable[Path]) -> list[Path]:
    """The files of panelhouse that `scripts` import, directly or through others, in the order of their names."""
    found: dict[str, Path | None] = {}
    unread = list(scripts)
    while unread:
        for module in _imports(unread.pop()):
            if module not in found:
                file = found[module] = _file_of(module)
                unread += [file] if file else []
    return [file for _, file in sorted(found.items()) if file]


def _imports(file: Path) -> Iterator[str]:
    """The dotted names that may be modules, each with the packages above it."""
    for package, members, module in _IMPORT.findall(file.read_text(encoding="utf-8")):
        for name in [f"{package}.{member}" for member in re.findall(r"\w+", members)] or [module]:
            parts = name.split(".")
            yield from (".".join(parts[:depth]) for depth in range(2, len(parts) + 1))


def _file_of(module: str) -> Path | None:
    _, first, *rest = module.split(".")
    top = _top_file(first)
    if top is None or not rest:
        return top
    if top.name != "__init__.py":
        return None
    path = top.parent.joinpath(*rest)
    return next((file for file in (path / "__init__.py", path.with_suffix(".py")) if file.is_file()), None)


@cache
def _top_file(name: str) -> Path | None:
    """In a checkout, the layers are folders beside the package and not inside it."""
    spec = find_spec(f"panelhouse.{name}")
    return Path(spec.origin) if spec and spec.origin else None
