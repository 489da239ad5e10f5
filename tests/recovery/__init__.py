"""What the sweep and an operator do after something has gone wrong."""
