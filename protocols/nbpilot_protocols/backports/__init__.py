"""What Python 3.10 lacks. Split in two, since asyncio is slow to import."""
