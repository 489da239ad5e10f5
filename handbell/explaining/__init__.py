"""Says in plain words why a delivery or a notice stands as it does."""
