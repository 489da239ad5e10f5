"""The HTTP API. It calls the same intake and operator code as the command line."""
