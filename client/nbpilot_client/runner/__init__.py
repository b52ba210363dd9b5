"""The one runner, which every front drives."""
