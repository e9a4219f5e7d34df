"""What the name of a row or column says about its contents."""

import re
from enum import IntEnum

from panelhouse.loaders.genes.columns import header_key, header_kinds
from panelhouse.loaders.genes.resolver import shipped_resolver

# Words that mark a clinical or technical fact wherever they stand in a name.
_ALWAYS = (
    "age ages aged gender diagnosis dx mmse moca adas cdrsb ravlt braak cerad thal updrs edss das28 ecog gleason "
    "bmi batch subject patient participant donor education educ smoking smoker ethnicity genotype apoe4 "
    "outcome followup cohort barcode replicate timepoint visit plate pmi date status "
    "adas11 adas13 pteducat ptgender subarray"
)
# Words that also occur in the names of proteins, and so count only among each other and the fillers.
_ALONE = (
    "sex male female class label group condition disease phenotype case control target y response responder "
    "split fold site centre center stratum region tissue treatment arm race stage grade score weight height "
    "time event survival os pfs dfs rfs death dead censored duration onset year years month months day days "
    "week weeks rin cdr faq npi gds nihss run order lane well chip slide array position pair family sample "
    "id rid ptid eid sbp dbp diabetes hypertension e4 alleles interval severity index title source description "
    "carrier edu icv ph centiloid centiloids dilution"
)
_FILLERS = (
    "is has of at to in no nr num number code type name total sum global sb baseline bl kg cm m2 m f yrs yr "
    "hours h clinical collection injection storage tumor tumour overall free body mass post mortem postmortem "
    "follow up apoe count study brain rna integrity sentrix percent"
)
_ALWAYS_WORDS, _ALONE_WORDS = frozenset(_ALWAYS.split()), frozenset(_ALONE.split())
_KNOWN_WORDS = _ALONE_WORDS | frozenset(_FILLERS.split())
# A quick test that most names of genes and probes fail: letters with no digit straight after them.
_HAS_WORD = re.compile(r"(?i)[a-z]{2}(?![a-z]*\d)(?<!_at)|^y$|e4|das\d")
_WORD = re.compile(r"[A-Z]?[a-z]+\d*|[A-Z]+\d*(?![a-z])|\d+")

# Ids, row numbers, kidney function (which only its case tells from the gene), and SomaScan's scale factors.
_FACT = re.compile(r"(?i:.*[ _.]id|no\.?|nr\.?|unnamed: \d+)|QC[ _.].*|eGFR.*|\w*NormScale\w*|ANMLFraction\w*")
_UNNAMED = re.compile(r"|X(\.\d)?|Unnamed: 0(\.\d)?|\.\.\.1|index")
_SUMMARY = re.compile(
    r"(?i)((grand )?totals?|sum|mean|average|median|min(imum)?|maximum|st\.? ?dev|std|sd|sem|%? ?cv"
    r"|(max |plate )?[lu]?lo[dq]|missing data freq|normali[sz]ation)( ?\(.*\))?[ %:.]*"
)
_SAMPLE_ID = re.compile(r"(samples?|specimen|array)(ids?|names?|no|number|code|accession)?|gsm(id)?|geoaccession")
_PERSON_ID = re.compile(r"(subject|patient|participant|donor|individual|person)s?(ids?|no|number|code)?|rid|ptid|eid")
_PLAIN_ID = re.compile(r"|ids?|names?|index|no|nr|x|unnamed0|row(names?|id)?")
_FEATURE_ID = re.compile(
    r"(feature|probe|probeset|spot|protein|peptide|mirna|metabolite|compound|marker|biomarker|transcript|cpg"
    r"|otu|taxon|variable)s?(ids?|names?)?|idref|ilmnid"
)
_ANNOTATION = re.compile(
    r"chr(om(osome)?)?|start|end|stop|strand|(gene|effective)?length|(adj)?[pq]val(ue)?|padj|fdr|log2?fc"
    r"|log2foldchange|basemean|aveexpr|mz|rt|retentiontime|molweightkda|.*detection.*|(is)?control(type)?"
    r"|lfcse|stat|logcpm|(pg|global)q(value)?|(n|number(of)?|nr?of)(proteotypic|unique)?(sequences|peptides|proteins|psms)"
    r"|(razor)?(unique)?peptides|(sequence)?coverage|psms"
)


class IdHeader(IntEnum):
    """How surely a header announces sample ids: not at all, as `id` or a blank does, as `patient` does, or fully."""

    NONE = 0
    PLAIN = 1
    PERSON = 2
    SAMPLE = 3


def is_fact_name(name: str) -> bool:
    """Whether a name is that of a clinical or technical fact, such as `Age (years)` or `_t-tau`."""
    if name.startswith("_"):
        return not name.startswith("__")
    if not _HAS_WORD.search(name) or shipped_resolver().is_exact(name):
        return False
    if id_header(name) >= IdHeader.PERSON or _FACT.fullmatch(name):
        return True
    # Both with and without the breaks of camel case: AgeAtVisit, but MoCA.
    readings = (set(_WORD.findall(name.lower())), set(" ".join(_WORD.findall(name)).lower().split()))
    return any(words & _ALWAYS_WORDS or (words & _ALONE_WORDS and words <= _KNOWN_WORDS) for words in readings)


def fact_pattern() -> str:
    """The rule of `is_fact_name` as one regular expression for SQL, which has no gene table to overrule it."""
    always, alone, known = (f"(?:{'|'.join(sorted(words))})" for words in (_ALWAYS_WORDS, _ALONE_WORDS, _KNOWN_WORDS))
    gap = "[^a-z0-9]"
    has_telling_word = f"(?:.*[^a-z])?{always}(?:{gap}.*)?"
    has_only_known_words = f"{gap}*(?:{known}{gap}+)*{alone}(?:{gap}+{known})*{gap}*"
    ids = f"{_SAMPLE_ID.pattern}|{_PERSON_ID.pattern}"
    return f"_[^_].*|{_FACT.pattern}|(?i:{has_telling_word}|{has_only_known_words}|{ids})"


def id_header(header: str) -> IdHeader:
    key = header_key(header)
    patterns = {IdHeader.SAMPLE: _SAMPLE_ID, IdHeader.PERSON: _PERSON_ID, IdHeader.PLAIN: _PLAIN_ID}
    return next((kind for kind, pattern in patterns.items() if pattern.fullmatch(key)), IdHeader.NONE)


def edge_positions(width: int) -> list[int]:
    """The columns near either end of a table, where ids and attributes are kept."""
    return sorted({*range(min(width, 40)), *range(max(0, width - 40), width)})


def is_feature_id_header(header: str) -> bool:
    """Whether a header announces features, as `Gene`, `ID_REF` and `Probe Set ID` do."""
    return bool(_FEATURE_ID.fullmatch(header_key(header)) or set(header_kinds(header)) - {"description"})


def is_annotation_header(header: str) -> bool:
    """Whether a column among the samples describes the features instead, as `Entrez ID` and `Length` do."""
    is_known = _ANNOTATION.fullmatch(header_key(header)) and header.lower() != "control"
    return bool(is_known or is_summary(header) or header_kinds(header) or is_feature_id_header(header))


def is_summary(name: str) -> bool:
    """Whether a row or column of this name sums up the samples or gives an assay's limit, as `Mean` and `LOD` do."""
    return _SUMMARY.fullmatch(name) is not None


def is_unnamed(header: str) -> bool:
    """Whether a header is empty, or is what R or pandas makes of an empty one."""
    return _UNNAMED.fullmatch(header) is not None


def attribute_key(header: str) -> str:
    """The key of an attribute: `Disease State:` is `disease state`."""
    return header.lower().rstrip(": ")
