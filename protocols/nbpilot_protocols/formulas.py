"""The text that a spreadsheet would run, and not show."""

# After a sign, all but a number is worked out: `-2+3` shows as 1, and `+ve` as an error.
FORMULA = r"(?s)^(\s*(?:[=@].|[+-].*(?:[^-+\d.,%\s]|\d.*[-+].)))"
