"""E-mail, through an SMTP relay."""

from channels.declaration import Declaration

DECLARATION = Declaration()
