"""The sources that the methods text cites."""

import re
from collections.abc import Iterable

JOURNALS = {
    "Anders and Huber 2010": "Genome Biology 11:R106",
    "Benjamini and Hochberg 1995": "Journal of the Royal Statistical Society B 57:289-300",
    "Bolstad et al. 2003": "Bioinformatics 19:185-193",
    "Brier 1950": "Monthly Weather Review 78:1-3",
    "Clopper and Pearson 1934": "Biometrika 26:404-413",
    "Cortes and Vapnik 1995": "Machine Learning 20:273-297",
    "Cox 1958": "Biometrika 45:562-565",
    "DeLong et al. 1988": "Biometrics 44:837-845",
    "DerSimonian and Laird 1986": "Controlled Clinical Trials 7:177-188",
    "Gomez Ravetti and Moscato 2008": "PLoS ONE 3:e3111",
    "Hedges 1981": "Journal of Educational Statistics 6:107-128",
    "Huber 1964": "Annals of Mathematical Statistics 35:73-101",
    "Law et al. 2014": "Genome Biology 15:R29",
    "Long et al. 2016": "Disease Markers 2016:4250480",
    "Newcombe 2006": "Statistics in Medicine 25:559-573",
    "Smyth 2004": "Statistical Applications in Genetics and Molecular Biology 3:3",
    "Tibshirani 1996": "Journal of the Royal Statistical Society B 58:267-288",
    "Varma and Simon 2006": "BMC Bioinformatics 7:91",
    "Vickers and Elkin 2006": "Medical Decision Making 26:565-574",
    "Wilson 1927": "Journal of the American Statistical Association 22:209-212",
    "Zou and Donner 2008": "Statistics in Medicine 27:1693-1702",
    "Zou and Hastie 2005": "Journal of the Royal Statistical Society B 67:301-320",
}


def cited_in(texts: Iterable[str]) -> list[str]:
    """As `Cox (1958)` or as `(Cox 1958)`."""
    text = re.sub(r" \((\d{4})\)", r" \1", " ".join(texts))
    return [f"{source}. {journal}." for source, journal in JOURNALS.items() if source in text]
