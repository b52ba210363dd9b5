"""Plants a fault in the cells that the built-in engine writes."""

from nbpilot_server.engines.builtin import BuiltinEngine


def plant(monkeypatch, old, new):
    """Returns the cells that were changed, so that a test can tell that the fault took."""
    generate, changed = BuiltinEngine.generate, []

    async def faulty(engine, request):
        async for line in generate(engine, request):
            if getattr(line, "is_code", False) and old in line.content:
                line = line.replace(content=line.content.replace(old, new))
                changed.append(line.content)
            yield line

    monkeypatch.setattr(BuiltinEngine, "generate", faulty)
    return changed


def assert_caught(result, changed):
    """By a criterion: a cell that merely raises would prove nothing about the checks."""
    assert changed
    assert result.status == "failed"
    assert "this does not hold" in result.message, result.message
