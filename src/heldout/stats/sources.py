"""What each method named in an `Interval` or a `Significance` is, and where it comes from."""

from dataclasses import dataclass


@dataclass(frozen=True)
class MethodReference:
    """`description` is a noun phrase, to stand in a sentence."""

    description: str
    citations: tuple[str, ...]


WILSON = "Wilson (1927), Journal of the American Statistical Association 22, 209–212"
JACKKNIFE = "Efron (1982), The Jackknife, the Bootstrap and Other Resampling Plans, SIAM"
EFRON = "Efron (1979), Annals of Statistics 7, 1–26"
BCA = "Efron (1987), Journal of the American Statistical Association 82, 171–185"
NADEAU = "Nadeau and Bengio (2003), Machine Learning 52, 239–281"
MIELKE = "Mielke and Berry (2007), Permutation Methods, 2nd edition, Springer"
BERGER = "Berger (1982), Technometrics 24, 295–300"
LIANG = "Liang and Zeger (1986), Biometrika 73, 13–22"
_PERMUTATION = "a permutation test, by exact moments, of the association of predictions with truth"
_MARGIN = "and a paired test of the margin over the baseline, both of which must pass"

SOURCES = {
    "score": MethodReference(
        "a score interval that extends Wilson’s to any metric, with variance and skewness from "
        "the jackknife over independent units and Student’s t quantile",
        (WILSON, JACKKNIFE),
    ),
    "percentile": MethodReference("the percentile bootstrap over independent units", (EFRON,)),
    "bca": MethodReference(
        "the bias-corrected and accelerated bootstrap over independent units", (BCA,)
    ),
    "Nadeau–Bengio": MethodReference(
        "a score interval for the mean over outer folds, with the variance corrected for the "
        "overlap of their training rows",
        (NADEAU, WILSON),
    ),
    "paired score": MethodReference(
        "a paired t test on the jackknife over independent units", (JACKKNIFE, WILSON)
    ),
    "paired percentile": MethodReference("a paired percentile bootstrap test", (EFRON,)),
    "paired bca": MethodReference("a paired bias-corrected and accelerated bootstrap test", (BCA,)),
    "paired Nadeau–Bengio": MethodReference(
        "the corrected paired t test over outer folds", (NADEAU,)
    ),
    "permutation": MethodReference(_PERMUTATION, (MIELKE,)),
    "permutation and margin": MethodReference(f"{_PERMUTATION}, {_MARGIN}", (MIELKE, BERGER)),
    "unit t and margin": MethodReference(
        f"a t test over independent units of the association between predictions and truth, "
        f"{_MARGIN}",
        (LIANG, BERGER),
    ),
    "Nadeau–Bengio association and margin": MethodReference(
        "a corrected t test over outer folds of the association between predictions and truth, "
        f"{_MARGIN}",
        (NADEAU, BERGER),
    ),
    "untested": MethodReference("no test: the model is the baseline, or has no score to test", ()),
    "exact binomial": MethodReference(
        "the exact binomial test of accuracy against always naming the commonest class", ()
    ),
    "chi-squared": MethodReference("the chi-squared approximation to the binomial test", ()),
    "correlation t": MethodReference(
        "Student’s t test of the correlation of predictions with truth", ()
    ),
    "correlation permutation": MethodReference(
        "the permutation test of the correlation of predictions with truth",
        ("Pitman (1937), Supplement to the Journal of the Royal Statistical Society 4, 225–232",),
    ),
    "McNemar": MethodReference(
        "McNemar’s exact test of two accuracies", ("McNemar (1947), Psychometrika 12, 153–157",)
    ),
    "DeLong": MethodReference(
        "DeLong’s test of two AUROCs",
        ("DeLong, DeLong and Clarke-Pearson (1988), Biometrics 44, 837–845",),
    ),
    "holm": MethodReference(
        "Holm’s method", ("Holm (1979), Scandinavian Journal of Statistics 6, 65–70",)
    ),
    "bonferroni": MethodReference(
        "Bonferroni’s method",
        ("Dunn (1961), Journal of the American Statistical Association 56, 52–64",),
    ),
    "bh": MethodReference(
        "the Benjamini–Hochberg method",
        ("Benjamini and Hochberg (1995), Journal of the Royal Statistical Society B 57, 289–300",),
    ),
}
