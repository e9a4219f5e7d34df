"""The `Warehouse` methods that a study can call, and what their arguments mean to it."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Command:
    """What a method's signature does not say.

    It makes a thing of the kind `makes`, which its argument `named_by` names. `uses` gives the kind of thing that
    other arguments name, and `files` are paths. A list in one of `each` repeats the step for each value.
    """

    makes: str | None = None
    named_by: str = "name"
    uses: Mapping[str, str] = field(default_factory=dict)
    files: tuple[str, ...] = ()
    each: tuple[str, ...] = ()


_TRIAL = {"panel": "panel", "on": "cohort"}

# In the order in which they run. Every cohort is defined before anything reads the marts, so dbt runs once.
COMMANDS = {
    "load_hgnc": Command("gene table", files=("source",)),
    "load_geo": Command("dataset", files=("source", "platform", "counts")),
    "load_table": Command("dataset", files=("source", "samples", "features")),
    "load_genes": Command("gene list", files=("source",)),
    "load_network": Command("network", files=("source",)),
    "define": Command("cohort", "cohort", uses={"dataset": "dataset"}, files=("overrides",)),
    "pool": Command("pool", uses={"lists": "gene list", "neighbours_of": "gene list", "network": "network"}),
    "panel_add": Command("panel", "panel", uses={"cohort": "cohort", "selected_on": "cohort"}),
    "select": Command("panel", uses={"cohort": "cohort", "pooled_with": "cohort", "pool": "pool"}),
    "panel_core": Command("panel", uses={"panel": "panel", "network": "network"}),
    "panel_drop": Command("panel", uses={"panel": "panel"}),
    "audit": Command(uses={"cohort": "cohort", "other": "cohort"}),
    "validate": Command(uses=_TRIAL | {"without_conflicts_of": "panel"}, each=("panel", "on", "classifier")),
    "baseline": Command(uses=_TRIAL | {"pool": "pool"}, each=("panel", "on", "classifier")),
    "compare": Command(uses=_TRIAL | {"other": "panel"}, each=("panel", "other", "on")),
}

# Whoever runs a study decides these. In particular, its file cannot send work to a cluster.
RUNNER_KEYS = ("threads", "scheduler", "reuse", "replace")
