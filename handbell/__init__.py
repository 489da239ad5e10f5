"""The ways in: intake, operator actions, the command line, HTTP and the demo."""
