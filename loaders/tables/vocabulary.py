"""What the name of a row or column says about its contents."""

import re
from collections.abc import Iterable
from enum import IntEnum

from panelhouse.loaders.genes.columns import header_key, header_kinds
from panelhouse.loaders.genes.resolver import shipped_resolver

# Words that mark a clinical or technical fact wherever they stand in a name.
_ALWAYS = (
    "age ages aged gender diagnosis dx mmse moca adas cdrsb ravlt braak cerad thal updrs edss das28 ecog gleason "
    "bmi batch subject patient participant donor education educ smoking smoker ethnicity genotype apoe4 "
    "outcome followup cohort barcode replicate timepoint visit plate pmi date status "
    "adas11 adas13 pteducat ptgender"
)
# Words that also occur in the names of proteins, and so count only among each other and the fillers.
_ALONE = (
    "sex male female class label group condition disease phenotype case control target response responder "
    "split fold site centre center stratum region tissue treatment arm race stage grade score weight height "
    "time event survival os pfs dfs rfs death dead censored duration onset year years month months day days "
    "week weeks rin cdr faq npi gds nihss run order lane well chip slide array position pair family sample "
    "id rid ptid eid sbp dbp diabetes hypertension e4 alleles interval severity index title source description "
    "carrier edu icv ph centiloid centiloids dilution project"
)
_FILLERS = (
    "is has of at to in no nr num number code type name total sum global sb baseline bl kg cm m2 m f yrs yr "
    "hours h clinical collection injection storage tumor tumour overall free body mass post mortem postmortem "
    "follow up y apoe count study brain rna integrity sentrix percent"
)
_ALWAYS_WORDS, _ALONE_WORDS = frozenset(_ALWAYS.split()), frozenset(_ALONE.split())
_KNOWN_WORDS = _ALONE_WORDS | frozenset(_FILLERS.split())
# A quick test that most names of genes and probes fail: two letters with no digit straight after their word, or e4,
# das28 or y. It opens with a plain set of characters, which `re` skips to several times as fast as to a choice.
_HAS_WORD = re.compile(r"[A-Za-z](?i:[a-z](?![a-z]*\d)(?<!_at)|(?<=e)4|(?<=d)as\d|(?<=^y)$)")
_WORD = re.compile(r"[A-Z]?[a-z]+\d*|[A-Z]+\d*(?![a-z])|\d+")

# Ids, row numbers, kidney function (which only its case tells from the gene), and normalising factors.
_FACT = re.compile(
    r"(?i:.*[ _.]id|no\.?|nr\.?|unnamed: \d+)|QC[ _.].*|eGFR.*|(?i:.*(norm|scale|size)[ _.]?(scale|factor).*)"
)
_UNNAMED = re.compile(r"|X(\.\d)?|Unnamed: 0(\.\d)?|\.\.\.1|index")
_SUMMARY = re.compile(
    r"(?i)((grand )?totals?|sum|mean|average|median|min(imum)?|maximum|st\.? ?dev|std|sd|sem|%? ?cv"
    r"|(max |plate )?[lu]?lo[dq])( ?\(.*\))?[ %:.]*"
)
_SAMPLE_ID = re.compile(r"(samples?|specimen|array)(ids?|names?|no|number|code|accession)?|gsm(id)?|geoaccession")
_PERSON_ID = re.compile(r"(subject|patient|participant|donor|individual|person)s?(ids?|no|number|code)?|rid|ptid|eid")
_PLAIN_ID = re.compile(r"|ids?|names?|index|idx|no|nr|x|unnamed0|row(names?|id)?")
_FEATURE_ID = re.compile(
    r"(feature|probe|probeset|spot|protein|peptide|mirna|metabolite|lipid|compound|marker|biomarker|transcript|cpg"
    r"|otu|taxon|variable)s?(ids?|names?)?|idref|ilmnid"
)
_ANNOTATION = re.compile(
    r"chr(om(osome)?)?|start|end|stop|strand|(gene|effective)?length|(adj)?[pq]val(ue)?|padj|fdr|log2?fc"
    r"|log2foldchange|basemean|aveexpr|mz|rt|retentiontime|molweightkda|.*detection.*|(is)?control(type)?"
    r"|lfcse|stat|logcpm|.*qvalue|(n|number(of)?|nr?of)(proteotypic|unique)?(sequences|peptides|proteins|psms)"
    r"|(razor)?(unique)?peptides|(sequence)?coverage|psms"
)
_ROW_NUMBER = re.compile(r"(?i)#|idx|row[ _.]?(names?|numbers?|no|id)?")
_LIMIT = re.compile(r"(?i)[lu]?lo[dq]")
# A name of these words alone is that of a feature's property, as `gene_start` and `row m/z` are.
_PROPERTY = (
    "gene transcript exon protein peptide peptides sequence feature probe compound row tax taxon taxonomy chr chrom "
    "chromosome seqnames start end stop strand position locus length len width size biotype type gc content percent "
    "mass mol molecular weight mw kda da m z mz retention rt time min charge score coverage unique number of id ids "
    "ncbi entrez rank probability mapinfo calc eff effective formula adduct npeaks area max med fill"
)
_PROPERTY_WORDS = frozenset(_PROPERTY.split())
# Of those, the words that no fact of a person has.
_CHEMICAL_WORDS = frozenset({"mz", "rt", "retention", "mw", "formula", "adduct", "chr", "strand", "biotype", "mapinfo"})
_STATISTIC = (
    "mean means avg average median sd std stdev sem cv variance fold foldchange fc logfc ratio ttest anova pvalue "
    "pval padj qvalue fdr"
)
_STATISTIC_WORDS = frozenset(_STATISTIC.split())
_LOGARITHM = re.compile(r"(?i)log(2|10)")
_TEST = re.compile(r"(?i)\b([tpq])[ _.-](test|val)")
_NUMBER = re.compile(r"\d+")
_LETTERS = re.compile(r"[^\W\d_]+")
# Scans, tests and courses of disease. A marker may be called so too, so these are asked about.
_CLINICAL = (
    "alter edad idade leeftijd "
    "av45 av1451 fdg pib fbb suvr pet mri tmt tmta tmtb trails trailsa trailsb trabscor hippocampus hippocampal "
    "ventricles wholebrain entorhinal fusiform midtemp atrophy thickness wmh fazekas cognition cognitive fluency "
    "recall pacc mpacc converted converter conversion progressed progression progressor relapse relapsed recurrence "
    "remission died deceased mortality dementia demented impaired diseased affected onset "
    "mmscore mmtotal cdglobal cdrglob cdrsum cdrsob total11 total13 totscore faqtotal gdtotal npiscore mocatots "
    "naccmmse naccudsd ldeltotal digitscor mpaccdigit mpacctrailsb camcog"
)
_CLINICAL_WORDS = frozenset(_CLINICAL.split())
# A scale with its range, item or visit: MMSE30, CDR05, Braak6.
_NUMBERED_SCALE = re.compile(r"(mmse|moca|adas(cog)?|cdr(sb)?|braak|cerad|thal|updrs|edss|faq|nihss|dx|diagnosis)\d+")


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
    if name.lower() == "y" or id_header(name) >= IdHeader.PERSON or _FACT.fullmatch(name):
        return True
    # Both with and without the breaks of camel case: AgeAtVisit, but MoCA.
    readings = (set(_WORD.findall(name.lower())), set(" ".join(_WORD.findall(name)).lower().split()))
    return any(words & _ALWAYS_WORDS or (words & _ALONE_WORDS and words <= _KNOWN_WORDS) for words in readings)


def fact_names(names: Iterable[str]) -> set[str]:
    """Those for which `is_fact_name` holds, among very many that are mostly genes' or probes'."""
    others = set(names) - shipped_resolver().symbols
    return {name for name in others if (name[:1] == "_" or _HAS_WORD.search(name)) and is_fact_name(name)}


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
    return bool(_FEATURE_ID.fullmatch(header_key(header)) or set(header_kinds(header)) - {"description", "text"})


def is_annotation_header(header: str) -> bool:
    """Whether a column among the samples describes the features instead, as `Entrez ID` and `Length` do."""
    is_known = _ANNOTATION.fullmatch(header_key(header)) and header.lower() != "control"
    return bool(is_known or is_summary(header) or header_kinds(header) or is_feature_id_header(header))


def is_summary(name: str) -> bool:
    """Whether a row or column of this name sums up the samples or gives an assay's limit, as `Mean` and `LOD` do."""
    return _SUMMARY.fullmatch(name) is not None


def describes_features(name: str) -> bool:
    """Whether a column among the samples is named wholly in words for a feature's properties."""
    words = _words(_with_mz_apart(name))
    return len(name) > 2 and bool(words - {"max", "min", "med"}) and words <= _PROPERTY_WORDS


def describes_only_features(name: str) -> bool:
    """Whether a name is that of a property that no sample has, as a retention time is."""
    return describes_features(name) and not _words(_with_mz_apart(name)).isdisjoint(_CHEMICAL_WORDS)


def _with_mz_apart(name: str) -> str:
    return re.sub(r"(?i)\b(m/?z|rt)(?=med|min|max|\b)", lambda found: found[0].replace("/", "") + " ", name)


def is_statistic(name: str) -> bool:
    """Whether a name such as `Mean AD` or `t-test` is that of a statistic. A number makes it one of a series."""
    name = _LOGARITHM.sub("log ", name)
    if _NUMBER.search(name):
        return False
    return not _words(_TEST.sub(r"\1\2", name)).isdisjoint(_STATISTIC_WORDS)


def may_be_clinical(name: str) -> bool:
    """Whether a name such as `AV45` or `hippocampus` is more often a clinical finding's than a marker's."""
    words = _words(name) | _words(" ".join(_WORD.findall(name)))
    is_named = not words.isdisjoint(_CLINICAL_WORDS) or any(map(_NUMBERED_SCALE.fullmatch, words))
    return is_named and not shipped_resolver().is_exact(name)


def is_detection_limit(name: str) -> bool:
    return _LIMIT.fullmatch(name) is not None


def is_row_number_header(header: str) -> bool:
    return is_unnamed(header) or _ROW_NUMBER.fullmatch(header) is not None


def _words(name: str) -> set[str]:
    return set(_WORD.findall(name.lower()))


def is_unnamed(header: str) -> bool:
    """Whether a header is empty, or is what R or pandas makes of an empty one."""
    return _UNNAMED.fullmatch(header) is not None


def stem_of(name: str) -> str:
    """A name with 9 for each number, which the names of one series share."""
    return _NUMBER.sub("9", name)


def shape_of(name: str) -> str:
    """A name with 9 for each number and a for each word: `AD_12` and `ctl_3` are both `a_9`."""
    return _LETTERS.sub("a", stem_of(name))


def attribute_key(header: str) -> str:
    """The key of an attribute: `Disease State:` is `disease state`."""
    return header.lower().rstrip(": ")
