"""A file that a request asks to go with its mails."""

import base64
import binascii
import hashlib
import mimetypes
from types import MappingProxyType
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, WithJsonSchema

from notices.settings import shaped
from notices.validation import Strict
from notices.words import Attachment

MAX_ATTACHMENTS = 20

_TOKEN = r"[A-Za-z0-9][A-Za-z0-9!#$&^_.+-]{0,126}"
MEDIA_TYPE = f"{_TOKEN}/{_TOKEN}"
MEDIA_PARAMETER = f'{_TOKEN}=(?:{_TOKEN}|"{_TOKEN}")'
_CONTENT_TYPE = f"{MEDIA_TYPE}( *; *{MEDIA_PARAMETER})*"


def _filename(given: str) -> str:
    if not given.strip() or given != given.strip():
        raise ValueError("must be a name with no space around it")
    if any(character < " " or character in "/\\\x7f\x85\u2028\u2029" for character in given):
        raise ValueError("must be a file's name, with no folder and no control character")
    return given


def _single_part(content_type: str) -> str:
    if content_type.lower().startswith("multipart/"):
        raise ValueError("cannot be multipart; use application/octet-stream")
    return content_type


def _decoded(given: Any) -> bytes:
    if not isinstance(given, str):
        raise ValueError("must be a string of base64")
    try:
        # Most tools that write base64 break it into lines.
        content = base64.b64decode("".join(given.split()), validate=True)
    except (binascii.Error, ValueError):
        raise ValueError("is not base64, in the standard alphabet and with its padding") from None
    if not content:
        raise ValueError("is empty")
    return content


ContentType = Annotated[
    str,
    StringConstraints(max_length=255),
    shaped(_CONTENT_TYPE, "must be a media type, such as application/pdf"),
    AfterValidator(_single_part),
]


class GivenAttachment(Strict):
    meant_by = MappingProxyType({"content": "content_base64"})

    filename: Annotated[str, StringConstraints(max_length=255), AfterValidator(_filename)]
    content_type: ContentType | None = None
    content: Annotated[
        bytes,
        BeforeValidator(_decoded),
        WithJsonSchema({"type": "string", "contentEncoding": "base64"}),
    ] = Field(alias="content_base64", repr=False)

    def attachment(self) -> Attachment:
        # Given bare, a name with a colon would be read as a URL.
        guessed, compression = mimetypes.guess_type(f"./{self.filename}")
        by_name = guessed if guessed and not compression else "application/octet-stream"
        return Attachment(self.filename, self.content_type or by_name, self.content)

    def fingerprint(self) -> list[str | None]:
        return [self.filename, self.content_type, hashlib.sha256(self.content).hexdigest()]
