"""What may be claimed, after correcting for the number of tests and of looks."""

from heldout.config.inference import InferenceConfig
from heldout.stats.corrections import adjust
from heldout.stats.estimates import Claim, Estimates, Verdicts
from heldout.stats.predictions import BASELINE, Target
from heldout.stats.sources import SOURCES


def conclude(
    estimates: Estimates, chosen: str, target: Target, inference: InferenceConfig, looks: int = 1
) -> Verdicts:
    """Serial gatekeeping against chance, and one corrected family of paired comparisons.

    The chosen model was named before the test rows were opened, so its test needs no correction.
    The other algorithms can beat the baseline only if it does, which keeps the error rate of all
    these claims together. Looks are corrected by Bonferroni's method.
    """
    counted = max(looks, 1) if inference.correct_for_looks else 1

    def claim(p: float) -> Claim:
        p = min(1.0, float(p) * counted)
        return Claim(p, p < 1 - inference.level)

    headline = claim(estimates.headline_test.p)
    gate = 0 if inference.correction == "none" else estimates.headline_test.p
    others = [name for name in estimates.against_chance if name not in (chosen, BASELINE)]
    adjusted = adjust([estimates.against_chance[name].p for name in others], inference.correction)
    claims = {name: claim(max(p, gate)) for name, p in zip(others, adjusted, strict=True)}
    claims |= {chosen: headline, BASELINE: claim(1)}
    pairs = adjust([pair.test.p for pair in estimates.comparisons], inference.correction)
    return Verdicts(
        best_on_test=_best(estimates, chosen),
        headline=headline,
        beats_baseline={name: claims[name] for name in estimates.scores},
        comparisons=tuple(map(claim, pairs)),
        looks=looks,
        family=_family(inference, len(others), len(pairs), looks),
    )


def _best(estimates: Estimates, chosen: str) -> str:
    """Ties go to the chosen model, then to the first name."""
    sign = -1 if estimates.higher_is_better else 1
    ranked = [
        (sign * value, name != chosen, name)
        for name, scores in estimates.scores.items()
        if (value := scores[estimates.metric].value) is not None
    ]
    return min(ranked)[2] if ranked else chosen


def _family(inference: InferenceConfig, others: int, pairs: int, looks: int) -> str:
    if not (others or pairs):
        text = "There is one test, of the chosen model against chance."
    elif inference.correction == "none":
        text = f"None of the {1 + others + pairs} tests is corrected for the others."
    else:
        method = SOURCES[inference.correction].description
        text = (
            "The chosen model is tested against chance first, and only if it passes can any other "
            f"algorithm; {method} corrects those further tests ({others}) as one family, and the "
            f"paired comparisons ({pairs}) as another."
        )
    if looks <= 1:
        return text
    if inference.correct_for_looks:
        return f"{text} Every p-value is multiplied by {looks}, the number of looks at these data."
    return f"{text} The {looks} looks at these data are not corrected for."
