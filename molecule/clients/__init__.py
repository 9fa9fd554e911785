"""The clients scenario."""

from lab import paths

# Kept with the lab, so that one lab's results are never compared with another's.
STOCK_TEMPEST = paths.STATE / "stock-tempest.json"
STOCK_TRANSCRIPT = paths.STATE / "stock-transcript.json"
