"""One cost cap for jobs that run side by side."""

import math
from dataclasses import dataclass, field


@dataclass
class Budget:
    """A job's limit is set aside while it runs, so the limits never add up to more than the cap."""

    cap: float = math.inf
    _claims: dict[str, float] = field(default_factory=dict)

    @property
    def left(self) -> float:
        return max(0, self.cap - sum(self._claims.values()))

    def settle(self, name: str, spent: float) -> None:
        """For a job that is not running: what it has cost, over all its attempts."""
        self._claims[name] = spent

    def grant(self, name: str, wanted: float, sharers: int) -> float:
        """The cost at which a job must pause. `sharers` may start now, this job included."""
        self._claims[name] += min(max(0, wanted - self._claims[name]), self.left / sharers)
        return self._claims[name]
