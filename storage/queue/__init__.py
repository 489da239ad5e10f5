"""What waits to be sent, and what holds it back: work rows, paces, holds and pauses."""
