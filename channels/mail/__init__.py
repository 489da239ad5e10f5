"""E-mail, through an SMTP relay."""

from channels.declaration import Declaration
from channels.mail.hook import HOOK

DECLARATION = Declaration(hook=HOOK)
