def from_limits(means, lows, highs):
    """The difference and the ratio of two rates, from each one's own interval (MOVER)."""
    (a, b), below, above = means, means - lows, highs - means
    down, up = np.hypot(below[0], above[1]), np.hypot(above[0], below[1])
    found = {"difference": a - b, "low": a - b - down, "high": a - b + up}
    if b > 0:
        A = b**2 - np.square([above[1], below[1]])
        C = a**2 - np.square([below[0], above[0]])
        far = a * b + np.sqrt(np.maximum((a * b) ** 2 - A * C, 0))
        found |= {"ratio": a / b, "ratio low": a and C[0] / far[0], "ratio high": far[1] / A[1]}
    return found
