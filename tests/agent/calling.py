"""Shared by the tests of the MCP server."""

import json

import numpy as np
import pandas as pd

TOTALS = {"kind": "query", "measures": [{"aggregate": "sum", "column": "sales"}], "by": ["region"]}


def sales():
    months, noise = np.arange(36), np.random.default_rng(0).normal(0, 3, 36)
    return pd.DataFrame(
        {
            "date": pd.date_range("2022-01-01", periods=36, freq="MS"),
            "region": ["North", "South"] * 18,
            "sales": (100 + 2 * months + noise).round(),
        }
    )


async def reply(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content[0].text
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text
