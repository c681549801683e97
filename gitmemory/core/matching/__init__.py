"""Which entry continues which, and whether it still says the same. Pure and deterministic."""
