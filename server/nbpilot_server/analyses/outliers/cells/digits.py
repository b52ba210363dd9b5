def exactly(number, digits=6):
    """As the table has it, to so many digits, and with no exponent."""
    digits = max(digits, len(f"{abs(number):.0f}") + digits // 3)
    return np.format_float_positional(number + 0.0, digits, fractional=False, trim="-")


def about(number, finding):
    """With the digits that the usual range deserves."""
    width = min(size for size in (finding.high - finding.low, abs(number), 1e3) if size > 0)
    digits = np.clip(2 - int(np.floor(np.log10(width))), 0, 12)
    return (
        np.format_float_positional(np.round(number, digits) + 0.0, 6, trim="-")
        if width > 1e-4
        else f"{number:.4g}"
    )
