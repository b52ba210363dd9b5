"""Tables that were laid out to be read by people: subtotals, and labels that are written once.

A subtotal is known by two things. Its `marks` are a word such as "Total", or labels left blank. Its
`sums` are figures that equal those of the rows beside it. Either can be chance: a firm is called
Total, and 30 follows 10 and 20. So `subtotals` judges rows that are marked alike together, and asks
more of their sums the weaker their marks are. Where neither reading is safe, it refuses the file.
"""
