"""The rule by which a replication agrees, disagrees or is inconclusive."""

from math import hypot

from heldout.stats.estimates import Interval

RULE = (
    "A replication disagrees if the interval for the difference between the chosen model's new and "
    "original scores excludes 0. It agrees if that interval holds 0 and the model beats the "
    "baseline on both sets of data. Otherwise it is inconclusive."
)


def difference(new: Interval, original: Interval) -> Interval:
    """New minus original, for independent samples, by MOVER (Zou and Donner 2008).

    Each bound joins the distances to the two intervals' facing ends, so lopsided intervals stay so.
    """
    if new.value is None or original.value is None:
        return Interval(None, None, None, reason=new.reason or original.reason)
    value = new.value - original.value
    if new.low is None or new.high is None or original.low is None or original.high is None:
        return Interval(value, None, None, reason=new.reason or original.reason)
    low = value - hypot(new.value - new.low, original.high - original.value)
    high = value + hypot(new.high - new.value, original.value - original.low)
    return Interval(value, low, high, "MOVER")


def judge(gap: Interval, held: bool, holds: bool, higher_is_better: bool) -> tuple[str, str]:
    """The verdict and its reason; `held` and `holds` say where the model beats the baseline."""
    if gap.low is None or gap.high is None:
        return "inconclusive", f"the scores cannot be compared: {gap.reason or 'no interval'}"
    if gap.low > 0 or gap.high < 0:
        direction = "better" if (gap.low > 0) == higher_is_better else "worse"
        return "disagrees", f"the model does {direction} on the new data than the study estimated"
    if held and holds:
        return "agrees", "the model beats the baseline again, and the scores are compatible"
    if held:
        doubt = "the new rows do not show that the model beats the baseline"
    elif holds:
        doubt = "only the new rows show that the model beats the baseline; the study did not"
    else:
        doubt = "neither set of data shows that the model beats the baseline"
    return "inconclusive", f"the scores are compatible, but {doubt}"
