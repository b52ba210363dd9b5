"""Totals, means, shares, rankings, growth and cross-tables, or the rows that match."""

from nbpilot_server.analyses.analysis import Analysis
from nbpilot_server.analyses.query.describe import describe
from nbpilot_server.analyses.query.resolve import resolve

ANALYSIS = Analysis(resolve, describe, title=lambda facts: "", chapters=lambda facts: [])
