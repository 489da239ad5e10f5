"""What the stages run on: brokers, slots, loops, metrics and logs."""
