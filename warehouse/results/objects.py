"""What the analyses return."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from panelhouse.display import Block, Picture, Shown
from panelhouse.results.brief import Brief
from panelhouse.results.stored import StoredEstimate, StoredFinding
from panelhouse.telling.account import Account
from panelhouse.telling.phrases import first_few, marker_list, with_gene

_MEMBERS_IN_FULL = 50


@dataclass(frozen=True)
class Result(Shown):
    """What a run found: its headlines and notes, its estimates, and the audit's findings on its cohorts."""

    run_id: int
    messages: tuple[str, ...]
    estimates: tuple[StoredEstimate, ...]
    findings: tuple[StoredFinding, ...]
    brief: Brief = field(default=Brief(), kw_only=True, repr=False)

    def _members(self) -> str:
        return ""

    def _account(self) -> Account:
        return Account(self.run_id, self.estimates, self.findings, self.brief, self._members())

    def blocks(self) -> Iterable[Block]:
        return self._account().blocks()

    def pictures(self) -> Iterable[Picture]:
        from panelhouse.telling.pictures import of_runs  # only a notebook pays for matplotlib

        return of_runs(self.brief.warehouse, self.run_id, *(each.run_id for each in self.estimates))


@dataclass(frozen=True)
class Panel(Result):
    """A panel with every estimate that is stored for it. `genes` has an entry for each of `features`."""

    name: str
    cohort: str
    method: str
    features: tuple[str, ...]
    genes: tuple[str | None, ...]
    parent: str | None
    is_stale: bool

    def _members(self) -> str:
        members = marker_list(self.features, self.genes)
        if self.brief.is_full:
            members = first_few(list(map(with_gene, self.features, self.genes)), _MEMBERS_IN_FULL)
        origin = f"{self.method} of {self.parent}" if self.parent else self.method
        place = " and ".join([f"on {self.cohort}", *(f"{len(each) - 1} more" for each in self.brief.pooled[:1])])
        facts = [origin, place, "stale"] if self.is_stale else [origin, place]
        return f"Panel {self.name} ({', '.join(facts)}): {members}"
