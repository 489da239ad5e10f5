"""What a person may choose for themselves. Only `page` knows how it is shown."""
