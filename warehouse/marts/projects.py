"""A dbt project of the user's own, which has ours as a package."""

import json
from pathlib import Path

from panelhouse.errors import WarehouseError
from panelhouse.marts.dbt_runs import dbt, target_for
from panelhouse.marts.shipped import PROJECT
from panelhouse.options.outputs import DbtProjectOptions
from panelhouse.store import DEFAULT_PATH, Store

_STARTER = Path(__file__).with_name("own_project")


def dbt_project(store: Store, options: DbtProjectOptions) -> Path:
    """Start a dbt project on top of panelhouse's. Files that exist are kept.

    Returns
    -------
    Path
        The project's folder. Without `directory`, that of panelhouse's own project.

    Examples
    --------
    >>> warehouse.dbt_project("my_models")
    """
    if options.directory is None:
        return PROJECT
    folder = Path(options.directory).expanduser().resolve()
    if (folder / "dbt_project.yml").exists() and not _is_ours(folder):
        raise WarehouseError(f"{folder} holds another dbt project. Give a new folder.")
    with store.reading() as connection:
        target = target_for(store, connection)
    files = {
        "profiles.yml": _profiles(store, target),
        "packages.yml": f"packages:\n  - local: {json.dumps(_as_jinja(PROJECT, '{{ %s }}'), ensure_ascii=False)}\n",
        "macros/relations.sql": (PROJECT / "macros" / "relations.sql").read_text(encoding="utf-8"),
        ".gitignore": "dbt_packages/\nlogs/\ntarget/\n",
    }
    if not (folder / "dbt_project.yml").exists():
        starter = (path for path in _STARTER.rglob("*") if path.is_file())
        files |= {str(path.relative_to(_STARTER)): path.read_text(encoding="utf-8") for path in starter}
    try:
        for name, text in files.items():
            if not (folder / name).exists():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_text(text, encoding="utf-8")
    except OSError as error:
        raise WarehouseError(f"Cannot write in {folder}: {error.strerror}. Give another folder.") from error
    dbt(store, "deps", "--quiet", "--upgrade", "--project-dir", str(folder))
    return folder


def _is_ours(folder: Path) -> bool:
    return b"profile: panelhouse" in (folder / "dbt_project.yml").read_bytes()


def _as_jinja(path: Path, expression: str) -> str:
    """dbt renders these files, so a path goes in as a string literal."""
    return expression % json.dumps(str(path), ensure_ascii=False)


def _profiles(store: Store, target: str) -> str:
    """Our profiles, with this warehouse as the default wherever dbt is started."""
    default = _as_jinja(store.path, "{{ env_var('PANELHOUSE_DB', %s) }}")
    shipped = (PROJECT / "profiles.yml").read_text(encoding="utf-8")
    relative = json.dumps(f"{{{{ env_var('PANELHOUSE_DB', '{DEFAULT_PATH}') }}}}")
    return shipped.replace("target: warehouse", f"target: {target}").replace(
        relative, json.dumps(default, ensure_ascii=False)
    )
