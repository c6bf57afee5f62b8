"""Limits how often something may happen, by a token bucket for each key."""

import math
import time
from collections import OrderedDict

_KEYS_KEPT = 100_000


class RateLimit:
    def __init__(self, per_minute: int) -> None:
        self.per_minute = per_minute
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()

    def take(self, key: str) -> int:
        """0 if it may go ahead; otherwise the seconds to wait."""
        now, per_second = time.monotonic(), self.per_minute / 60
        left, since = self._buckets.pop(key, (self.per_minute, now))
        left = min(self.per_minute, left + (now - since) * per_second)
        self._buckets[key] = (left - 1 if left >= 1 else left), now
        if len(self._buckets) > _KEYS_KEPT:
            self._buckets.popitem(last=False)
        return 0 if left >= 1 else math.ceil((1 - left) / per_second)

    def give_back(self, key: str) -> None:
        """For attempts of which only the failed ones count."""
        if key in self._buckets:
            left, since = self._buckets[key]
            self._buckets[key] = left + 1, since
