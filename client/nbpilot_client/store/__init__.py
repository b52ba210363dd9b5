"""What a run keeps: its journal, and the state that follows from it."""
