# %% units
UNITS = slot[units]  # other units: the name, what to subtract, and what to multiply by


# %%
def slip(finding):
    """A common mistake that would explain the value, if undoing it gives an ordinary one."""
    value, low, high = finding.value, finding.low, finding.high
    if value == 0 and low > max(finding.expected / 5, 3 * steps[finding.column]):
        return "0 may stand for a missing value"
    repairs = {}
    if value < 0 <= low or high <= 0 < value:
        repairs["the sign may be wrong: with the other sign"] = -value
    least, most = sorted([abs(low), abs(high)]) if low * high > 0 else (0, max(-low, high))
    margin = 3 if most < 10 * least else 10  # some power of ten brings anything into a wide range
    if not least / margin <= abs(value) <= most * margin:
        for factor in (10, 100, 1000, 1_000_000):
            cause = "a decimal point" if factor < 1000 else "the unit or a decimal point"
            repairs[f"{cause} may have slipped: divided by {factor}"] = value / factor
            repairs[f"{cause} may have slipped: multiplied by {factor}"] = value * factor
    if steps[finding.column] >= 1 and value % 1 == 0:  # a count has no fractions
        repairs = {words: x for words, x in repairs.items() if x % 1 == 0}
    # %% units
    for unit, zero, factor in UNITS.get(finding.column, []):
        repairs[f"the unit may be {unit}: converted"] = (value - zero) * factor
    # %%
    typical = max(abs(finding.expected), most / 4 * (low < 0 < high)) or most
    fitting = {words: x for words, x in repairs.items() if x and low <= x <= high}
    if not fitting:
        is_exact = finding.kind == "combination" and high - low < 0.002 * most
        return "other rows keep to that relation almost exactly" * is_exact
    words = min(fitting, key=lambda words: abs(np.log(abs(fitting[words]) / typical)))
    return f"{words}, it would be {exactly(fitting[words], 4)}"
