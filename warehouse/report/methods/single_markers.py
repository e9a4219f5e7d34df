"""The differential analyses and meta-analyses."""

from collections.abc import Iterator

from panelhouse.report import wording as say
from panelhouse.report.exhibits import Exhibit, Passage, Rows, grouped
from panelhouse.report.scope import Scope
from panelhouse.report.sections import differential, meta


def queries(scope: Scope) -> tuple[str, str]:
    """Of the differential analyses and of the meta-analyses."""
    metas = ", ".join(str(row["run_id"]) for row in meta.analyses(scope)) or "null"
    return differential.analyses_query(scope), f"from meta_analyses where run_id in ({metas})"


def exhibits(scope: Scope) -> Iterator[Exhibit]:
    tested, summarised = queries(scope)
    yield Passage(
        "Tests of single features",
        "",
        f"""with steps as (
  select run_id, cohort, string_agg(sentence, ' ' order by position) as steps from run_steps group by all
)
select *, run_id in (select run_id from gene_list_enrichments) as has_gene_lists
from ({tested}) left join steps using (run_id, cohort)
order by run_id""",
        template="paragraphs",
        arrange=lambda rows: [" ".join(filter(None, [differential.methods(row), row["steps"]])) for row in rows],
    )
    yield Passage(
        "Meta-analysis",
        "",
        f"""select run_id, outcome, cohort, string_agg(sentence, ' ' order by position) as steps
from ({summarised}) left join run_steps using (run_id)
group by all
order by all""",
        template="paragraphs",
        arrange=_metas,
    )


def _metas(rows: Rows) -> list[str]:
    steps = [f"In {say.joined(grouped(own, 'cohort'))}: {text}" for text, own in grouped(rows, "steps").items() if text]
    return [*map(meta.methods, grouped(rows, "outcome")), *steps]
