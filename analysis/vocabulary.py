"""The closed sets of names that are stored in tables and typed by users. Importing this module costs nothing."""

from enum import Enum, StrEnum, auto


class Scale(StrEnum):
    """What is done to measured values before they are analysed."""

    LOG2 = "log2"
    FLOOR_LOG2 = "floor-log2"
    COUNTS = "counts"
    NONE = "none"


class ValueKind(StrEnum):
    """What a file's values look like, which settles the scale and the normalisation unless they are given."""

    COUNTS = "counts"
    PROPORTIONS = "proportions"
    LINEAR = "linear"
    LOGARITHMS = "logarithms"
    OTHER = "other"

    @property
    def scale(self) -> Scale:
        """The scale that `auto` gives such values."""
        if self == ValueKind.COUNTS:
            return Scale.COUNTS
        return Scale.LOG2 if self in (ValueKind.PROPORTIONS, ValueKind.LINEAR) else Scale.NONE


class Normalisation(StrEnum):
    """How differences in loading or depth between samples are taken out."""

    NONE = "none"
    MEDIAN = "median"
    QUANTILE = "quantile"
    SIZE_FACTORS = "size-factors"


class Imputation(StrEnum):
    """What fills a gap. `auto` lets the training samples decide between the other two."""

    AUTO = "auto"
    MEDIAN = "median"
    LOW = "low"


class Reference(StrEnum):
    """The sample that values are corrected to: the average one, or one of age 0 and the reference levels."""

    MEAN = "mean"
    ZERO = "zero"


class Protocol(StrEnum):
    """How an estimate was made, from the least to the most telling."""

    SEARCH = "search"
    LOOCV = "loocv"
    HOLDOUT = "holdout"
    KFOLD = "kfold"
    NESTED = "nested"
    TRANSFER = "transfer"
    TRANSFER_ALIGNED = "transfer_aligned"
    NEXT_COHORT = "next_cohort"

    @property
    def is_frozen(self) -> bool:
        """Whether one model predicts samples of a cohort that it was not trained on."""
        return self in (Protocol.TRANSFER, Protocol.TRANSFER_ALIGNED)


VALIDATIONS = (Protocol.TRANSFER, Protocol.LOOCV, Protocol.HOLDOUT, Protocol.KFOLD)
"""The protocols that can be asked of a fixed panel."""


class Align(StrEnum):
    """The alignment that a transfer is asked for."""

    AUTO = "auto"
    LEVELS = "levels"
    PAPER = "paper"
    NONE = "none"


class Alignment(StrEnum):
    """The alignment that a transfer made."""

    LEVELS = "levels"
    REFERENCE = "reference"
    PAPER = "paper"


class FindingKind(StrEnum):
    """What an audit can find."""

    CONFOUNDING = "confounding"
    SHARED_SAMPLES = "shared_samples"
    SIMILAR_SAMPLES = "similar_samples"
    BANDED_MARKER = "banded_marker"
    OUTLIER_SAMPLE = "outlier_sample"
    SCALE_SHIFT = "scale_shift"


class Measure(StrEnum):
    """What the effect of a finding is."""

    AUC = "AUC"
    CRAMERS_V = "Cramér's V"
    PAIRS = "pairs"
    SHARE_OUTSIDE = "share of cases outside"
    SHARE_MISSING = "share missing"
    DISTANCE_RATIO = "distance ratio"
    SHARE_SHIFTED = "share of features shifted"


class Provenance(StrEnum):
    """How a panel came about if no method selected it."""

    GIVEN = "given"
    CORE = "core"
    DROP = "drop"


class Metric(StrEnum):
    """What an estimate measures."""

    ACCURACY = "accuracy"
    SENSITIVITY = "sensitivity"
    SPECIFICITY = "specificity"
    PPV = "ppv"
    NPV = "npv"
    FDR = "fdr"
    FOR = "for"
    AUC = "auc"
    BALANCED_ACCURACY = "balanced_accuracy"
    C_INDEX = "c_index"
    HAZARD_RATIO = "hazard_ratio"
    R2 = "r2"
    MAE = "mae"
    CORRELATION = "correlation"


class Form(StrEnum):
    """What a coefficient of an equation multiplies."""

    CONSTANT = "constant"
    VALUE = "value"
    ASINH = "asinh"
    ABSOLUTE_ASINH = "absolute asinh"
    COVARIATE = "covariate"


class Test(StrEnum):
    """What a panel is tested against."""

    PERMUTATION = "permutation"
    RANDOM_POOLS = "random_pools"
    RANDOM_SIGNATURES = "random_signatures"
    DELONG = "delong"


class OwnClassifier(StrEnum):
    """The classifiers that results name beside those of Gomez Ravetti and Moscato."""

    AUTO = "auto"
    SVM = "SVM"
    LASSO = "lasso"
    ELASTIC_NET = "elastic-net"
    COVARIATES = "covariates"
    COMBINED = "combined"


OF_METHODS = (OwnClassifier.AUTO, OwnClassifier.LASSO, OwnClassifier.ELASTIC_NET)
"""The models that allow for covariates themselves, and suit every outcome."""
WITH_COVARIATES = (OwnClassifier.COVARIATES, OwnClassifier.COMBINED)
"""The two models that a panel's added value compares. Neither is an estimate of the panel itself."""


class Aim(StrEnum):
    """What a cut is chosen for."""

    BALANCED = "balanced"
    RISK = "risk"
    SENSITIVITY = "sensitivity"
    SPECIFICITY = "specificity"
    OWN = "own"


class Role(StrEnum):
    """What a model's covariate stands for, which decides how it is read from a new file."""

    AGE = "age"
    SEX = "sex"
    OTHER = "other"
    BATCH = "batch"


class OutcomeKind(StrEnum):
    """What a cohort's panels predict."""

    TWO_CLASSES = "two classes"
    TIME_TO_EVENT = "time to an event"
    NUMBER = "a number"
    SEVERAL_CLASSES = "several classes"


class RiskGroup(StrEnum):
    """The thirds of a model's training samples, by their hazard."""

    LOW = "low"
    MIDDLE = "middle"
    HIGH = "high"


class SetAside(StrEnum):
    """Why a feature's values keep it from being a candidate."""

    SPARSE = "sparse"
    CONSTANT = "constant"


class FeatureScore(StrEnum):
    """What a method ranks single features by. Each is a column of `feature_scores`."""

    LOOCV_ACCURACY = "loocv_accuracy"
    WEIGHT = "weight"
    SCORE = "score"


class Remedy(Enum):
    """What would get round a refusal, where that is an option of a command."""

    DEFINE_BATCH = auto()
    MORE_COHORTS = auto()
    OVERRIDE = auto()
    RESTART_CLUSTER = auto()
    OTHER_CLASSIFIER = auto()
    TAKE_LOGARITHM = auto()
    TAKE_NO_LOGARITHM = auto()
    SKIP_NESTED = auto()
    VALIDATE_ON = auto()
