"""Small pieces of text that several results share."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence

METRICS: dict[str, str] = {"auc": "AUC", "c_index": "C index", "r2": "R squared"}
POOLED = "the pooled cohort"
_MARKERS_NAMED = 10


def with_limits(value: float, low: float | None, high: float | None) -> str:
    return f"{value:z.2f}" if low is None or high is None else f"{value:z.2f} ({low:z.2f} to {high:z.2f})"


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def first_few(names: Sequence[str], limit: int = 4) -> str:
    if len(names) <= limit + 1:
        return ", ".join(names)
    return f"{', '.join(names[:limit])} and {len(names) - limit:,} more"


def marker_names(features: Sequence[str], genes: Sequence[str | None]) -> list[str]:
    """Each by its gene, unless it has none or shares it with another."""
    n_features = Counter(genes)
    return [
        gene if gene and n_features[gene] == 1 else with_gene(feature, gene)
        for feature, gene in zip(features, genes, strict=True)
    ]


def marker_list(features: Sequence[str], genes: Sequence[str | None]) -> str:
    return first_few(marker_names(features, genes), _MARKERS_NAMED)


def with_gene(feature: str, gene: str | None) -> str:
    return feature if gene in (None, "", feature) else f"{feature} ({gene})"


def cut_at(threshold: float, rule: str | None, *, is_log_odds: bool) -> str:
    said = f"The cut for {rule}" if rule else "The cut"
    said += f" is a score of {threshold:z.3g}"
    if is_log_odds:
        said += f", or a probability of {(1 + math.tanh(threshold / 2)) / 2:.2g}"
    return f"{said}; cases lie above it."


def unpooled(text: str, pools: Iterable[Sequence[str]]) -> str:
    """With a short name for each set of joined cohorts, and each of them under its own."""
    for parts in pools:
        name = "+".join(parts)
        for part in parts:
            text = text.replace(f"{name} ({part})", part)
        text = re.sub(rf"(^|\. ){re.escape(name)}", rf"\1{POOLED.capitalize()}", text, flags=re.MULTILINE)
        text = text.replace(name, POOLED)
    return text
