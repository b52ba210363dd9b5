"""What a run keeps: its journal, the state that follows from it, and its folder."""
