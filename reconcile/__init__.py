"""The sweep: finds what a crash or a lost answer left behind, and puts it right."""
