def exactly(number, digits=6):
    """As the table has it, to so many digits, and with no exponent."""
    digits = max(digits, len(f"{abs(number):.0f}") + 2 * (digits > 4))
    return np.format_float_positional(number + 0.0, digits, fractional=False, trim="-")


def about(number, finding):
    """An estimate, to the digits that its usual range deserves."""
    width = min(finding.high - finding.low, abs(number)) or abs(number) or 1
    return exactly(round(number, 2 - int(np.floor(np.log10(width)))), 12)
