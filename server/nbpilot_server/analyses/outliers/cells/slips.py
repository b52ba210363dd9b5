def about(number, finding):
    """With the digits that the usual range deserves, and no exponent."""
    width = min(size for size in (finding.high - finding.low, abs(number), 1e3) if size > 0)
    digits = max(2 - int(np.floor(np.log10(width))), 0)
    return np.format_float_positional(round(number, min(digits, 12)) + 0.0, trim="-")


def exactly(number, digits=6):
    digits = max(digits, len(f"{abs(number):.0f}") + digits // 3)
    return np.format_float_positional(number + 0.0, digits, fractional=False, trim="-")


# %% slips
# %% units
UNITS = slot[units]  # from another unit: its name, what to subtract, and what to multiply by


# %% slips
def slip(finding):
    """A common mistake that would explain the value, if undoing it gives an ordinary one."""
    value, low, high = finding.value, finding.low, finding.high
    repairs = {}
    if value == 0 and low > max(finding.expected / 5, 3 * steps[finding.column]):
        return "0 may stand for a missing value"
    if value < 0 <= low or high <= 0 < value:
        repairs["the sign may be wrong: with the other sign it"] = -value
    least, most = sorted([abs(low), abs(high)])
    if abs(value) > (3 if low * high >= 0 else 10) * most or (
        low * high > 0 and abs(value) < least / 3
    ):
        for factor in (10, 100, 1000, 1_000_000):
            cause = "a decimal point" if factor < 1000 else "the unit or a decimal point"
            repairs[f"{cause} may have slipped: divided by {factor} it"] = value / factor
            repairs[f"{cause} may have slipped: times {factor} it"] = value * factor
    # %% units
    for unit, zero, factor in UNITS.get(finding.column, []):
        repairs[f"the unit may be {unit}: converted it"] = (value - zero) * factor
    # %% slips
    fitting = {words: x for words, x in repairs.items() if low <= x <= high and x}
    if not fitting:
        return ""
    words = min(
        fitting, key=lambda words: abs(np.log(abs(fitting[words] / (finding.expected or high))))
    )
    return f"{words} would be {about(fitting[words], finding)}"
