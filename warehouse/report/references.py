"""The sources that the methods text cites."""

import re
from collections.abc import Iterable

_JASA, _JRSS = "Journal of the American Statistical Association", "Journal of the Royal Statistical Society B"

SOURCES = {
    "Anders and Huber 2010": ("Differential expression analysis for sequence count data", "Genome Biology 11:R106"),
    "Benjamini and Hochberg 1995": (
        "Controlling the false discovery rate: a practical and powerful approach to multiple testing",
        f"{_JRSS} 57:289-300",
    ),
    "Besag and Clifford 1991": ("Sequential Monte Carlo p-values", "Biometrika 78:301-304"),
    "Bolstad et al. 2003": (
        "A comparison of normalization methods for high density oligonucleotide array data based on bias and variance",
        "Bioinformatics 19:185-193",
    ),
    "Brier 1950": ("Verification of forecasts expressed in terms of probability", "Monthly Weather Review 78:1-3"),
    "Clopper and Pearson 1934": (
        "The use of confidence or fiducial limits illustrated in the case of the binomial",
        "Biometrika 26:404-413",
    ),
    "Cortes and Vapnik 1995": ("Support-vector networks", "Machine Learning 20:273-297"),
    "Cox 1958": ("Two further applications of a model for binary regression", "Biometrika 45:562-565"),
    "Cox 1972": ("Regression models and life-tables", f"{_JRSS} 34:187-220"),
    "DeLong et al. 1988": (
        "Comparing the areas under two or more correlated receiver operating characteristic curves: a nonparametric "
        "approach",
        "Biometrics 44:837-845",
    ),
    "DerSimonian and Laird 1986": ("Meta-analysis in clinical trials", "Controlled Clinical Trials 7:177-188"),
    "Donner and Zou 2012": (
        "Closed-form confidence intervals for functions of the normal mean and standard deviation",
        "Statistical Methods in Medical Research 21:347-359",
    ),
    "Efron 1977": ("The efficiency of Cox's likelihood function for censored data", f"{_JASA} 72:557-565"),
    "Friedman et al. 2010": (
        "Regularization paths for generalized linear models via coordinate descent",
        "Journal of Statistical Software 33:1-22",
    ),
    "Gomez Ravetti and Moscato 2008": (
        "Identification of a 5-protein biomarker molecular signature for predicting Alzheimer's disease",
        "PLoS ONE 3:e3111",
    ),
    "Graf et al. 1999": (
        "Assessment and comparison of prognostic classification schemes for survival data",
        "Statistics in Medicine 18:2529-2545",
    ),
    "Harrell et al. 1982": ("Evaluating the yield of medical tests", "JAMA 247:2543-2546"),
    "Hedges 1981": (
        "Distribution theory for Glass's estimator of effect size and related estimators",
        "Journal of Educational Statistics 6:107-128",
    ),
    "Huber 1964": ("Robust estimation of a location parameter", "Annals of Mathematical Statistics 35:73-101"),
    "Kaplan and Meier 1958": ("Nonparametric estimation from incomplete observations", f"{_JASA} 53:457-481"),
    "Law et al. 2014": (
        "Voom: precision weights unlock linear model analysis tools for RNA-seq read counts",
        "Genome Biology 15:R29",
    ),
    "Long et al. 2016": ("Discovery of novel biomarkers for Alzheimer's disease from blood", "Disease Markers"),
    "Newcombe 2006": (
        "Confidence intervals for an effect size measure based on the Mann-Whitney statistic. Part 2: asymptotic "
        "methods and evaluation",
        "Statistics in Medicine 25:559-573",
    ),
    "Nogueira et al. 2018": (
        "On the stability of feature selection algorithms",
        "Journal of Machine Learning Research 18(174):1-54",
    ),
    "Platt 1999": (
        "Probabilistic outputs for support vector machines and comparisons to regularized likelihood methods",
        "Advances in Large Margin Classifiers, 61-74",
    ),
    "Smyth 2004": (
        "Linear models and empirical Bayes methods for assessing differential expression in microarray experiments",
        "Statistical Applications in Genetics and Molecular Biology 3, article 3",
    ),
    "Stephens 2017": ("False discovery rates: a new deal", "Biostatistics 18:275-294"),
    "Tibshirani 1996": ("Regression shrinkage and selection via the lasso", f"{_JRSS} 58:267-288"),
    "Tsamardinos et al. 2018": (
        "Bootstrapping the out-of-sample predictions for efficient and accurate cross-validation",
        "Machine Learning 107:1895-1922",
    ),
    "Uno et al. 2007": (
        "Evaluating prediction rules for t-year survivors with censored regression models",
        f"{_JASA} 102:527-537",
    ),
    "Varma and Simon 2006": (
        "Bias in error estimation when using cross-validation for model selection",
        "BMC Bioinformatics 7:91",
    ),
    "Vickers and Elkin 2006": (
        "Decision curve analysis: a novel method for evaluating prediction models",
        "Medical Decision Making 26:565-574",
    ),
    "Wilson 1927": ("Probable inference, the law of succession, and statistical inference", f"{_JASA} 22:209-212"),
    "Zou and Donner 2008": (
        "Construction of confidence limits about effect measures: a general approach",
        "Statistics in Medicine 27:1693-1702",
    ),
    "Zou and Hastie 2005": ("Regularization and variable selection via the elastic net", f"{_JRSS} 67:301-320"),
}


def cited_in(texts: Iterable[str]) -> list[str]:
    """As `Cox (1958)` or as `(Cox 1958)`."""
    text = re.sub(r" \((\d{4})\)", r" \1", " ".join(texts))
    return [f"{source}. {title}. {place}." for source, (title, place) in SOURCES.items() if source in text]
