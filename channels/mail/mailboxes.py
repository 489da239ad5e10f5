"""Whether a refusal really says that the mailbox does not exist.

That suppresses the address for every tenant, and servers give its code for other causes too. So
anything that speaks against it gives the refusal a code that suppresses nothing.
"""

import re

NO_SUCH_MAILBOX = "no_such_mailbox"
UNCLEAR = "address_refused"
MISSING = ("5.1.1", "5.1.6", NO_SUCH_MAILBOX)

# Microsoft gives it for an unknown recipient. By RFC 7505 it is for a domain that takes no mail.
_EITHER = "5.1.10"
_NOT_FOUND = re.compile(r"recipient ?not ?found")
_ANOTHER_CAUSE = re.compile(
    r"\b(senders?|from address|mail from|return-path|spf|dkim|dmarc|(start)?tls|authenticat\w+"
    r"|spam\w*|polic(y|ies)|blocked|banned|(black|block|deny) ?list\w*|rbl|dnsbl|reputation"
    r"|denied|not (allowed|permitted|authori[sz]ed)|relaying|suppress\w+"
    r"|full|quota|temporar\w+|try (again )?later"
    r"|dns|mx|(domain|host)( name)? (not found|unknown)|(unknown|invalid|no such) (domain|host))\b"
)
_STATUS = re.compile(r"[45]\.[0-7]\.[0-9]{1,3}")
_AGREEING = ("5.0.0", "5.1.0", _EITHER, *MISSING)


def checked(code: str, prose: str) -> str:
    """The code, as the words that came with it bear it out."""
    if code not in (*MISSING, _EITHER):
        return code
    words = _words(prose)
    # Without addresses, hosts and links, which may hold any word.
    wording = " ".join(word for word in words if not re.search("[@./]", word))
    if code == _EITHER:
        if not _NOT_FOUND.search(" ".join(word for word in words if "@" not in word)):
            return code
        code = NO_SUCH_MAILBOX
    has_another_status = any(_STATUS.fullmatch(one) and one not in _AGREEING for one in words)
    return UNCLEAR if has_another_status or _ANOTHER_CAUSE.search(wording) else code


def doubted(code: str) -> str:
    return UNCLEAR if code in MISSING else code


def are_different(bounced: str, addressed: str) -> bool:
    """Whether each names an address, and not the same. Then an alias or a forward led there."""
    ours, theirs = _addresses_in(addressed), _addresses_in(bounced)
    return bool(ours and theirs) and ours.isdisjoint(theirs)


def _addresses_in(text: str) -> set[str]:
    return {word for word in _words(text) if "@" in word}


def _words(text: str) -> list[str]:
    return [word.strip(".'#") for word in re.findall(r'[^\s<>()\[\],;:"]+', text.lower())]
