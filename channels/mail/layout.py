"""The HTML of a mail whose type has none of its own, and the footer of any mail.

Mail programs drop style sheets and Outlook knows no `max-width`, hence inline styles and a table.
"""

import re
from html import escape

_FONT = "font-family:-apple-system,'Segoe UI',Roboto,Helvetica,Arial,sans-serif"
_WRAP = "overflow-wrap:anywhere;word-break:break-word"
_PAGE = f"""\
<!DOCTYPE html>
<html{{lang}}>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{subject}}</title>
</head>
<body style="margin:0;padding:24px 12px;background:#f3f4f6">
<!--[if mso]><table role="presentation" align="center" width="600"><tr><td><![endif]-->
<div style="max-width:544px;margin:0 auto;padding:12px 28px;background:#ffffff;\
border:1px solid #e2e5e9;border-radius:8px;color:#1f2328;{_FONT};font-size:16px;\
line-height:1.55;{_WRAP}">
{{content}}
</div>
{{footer}}
<!--[if mso]></td></tr></table><![endif]-->
</body>
</html>
"""
_HEADING = '<h1 dir="auto" style="margin:16px 0;font-size:21px;line-height:1.3">{}</h1>'
_TEXT = '<div style="white-space:pre-wrap">{}</div>'
_BUTTON = (
    '<p lang="en" style="margin:24px 0 20px"><a href="{}" style="display:inline-block;'
    "padding:10px 28px;border-radius:6px;background:#1f5fd1;color:#ffffff;font-weight:600;"
    'text-decoration:none">Open</a></p>'
)
_FOOTER = (
    f'<div style="max-width:544px;margin:16px auto 0;padding:0 28px;color:#5f6772;{_FONT};'
    f'font-size:13px;line-height:1.5;text-align:center;{_WRAP}">{{}}</div>'
)
_UNSUBSCRIBE = (
    '<p lang="en" dir="ltr"><a href="{}" style="color:#5f6772">Unsubscribe</a> '
    "or choose what you get</p>"
)
_END_OF_BODY = re.compile(r"</body\s*>", re.IGNORECASE)
# Chinese and Japanese put no space between a link and the punctuation after it.
_LINK = re.compile(r'(https?://\w[^\s<>"“”«»\u3001-\u303f\uff01-\uff20]*)', re.IGNORECASE)


def page(
    *,
    subject: str,
    heading: str | None,
    text: str,
    url: str | None,
    footer: str | None,
    locale: str | None,
) -> str:
    content = [
        heading and _HEADING.format(escape(heading)),
        _TEXT.format(_paragraphs(text)),
        url and _BUTTON.format(escape(url)),
    ]
    return _PAGE.format(
        lang=f' lang="{escape(locale)}"' if locale else "",
        subject=escape(subject),
        content="\n".join(filter(None, content)),
        footer=_footer(footer),
    )


def with_footer(html: str, footer: str | None) -> str:
    return _ending_with(html, _footer(footer)) if footer else html


def with_unsubscribe_link(html: str, url: str) -> str:
    return _ending_with(html, _FOOTER.format(_UNSUBSCRIBE.format(escape(url))))


def _ending_with(html: str, ending: str) -> str:
    closings = [found.start() for found in _END_OF_BODY.finditer(html)]
    end = closings[-1] if closings else len(html)
    return html[:end] + ending + html[end:]


def _footer(footer: str | None) -> str:
    return _FOOTER.format(_paragraphs(footer)) if footer else ""


def _paragraphs(text: str) -> str:
    paragraphs = re.split(r"\n\s*\n", re.sub(r"\r\n?", "\n", text))
    marked_up = "".join(f'<p dir="auto">{_linked(one)}</p>' for one in paragraphs if one)
    return marked_up.replace("\n", "<br>")


def _linked(text: str) -> str:
    pieces = _LINK.split(text)  # Every second one is a link.
    return "".join(_link(one) if index % 2 else escape(one) for index, one in enumerate(pieces))


def _link(found: str) -> str:
    """The punctuation of the sentence around a link is no part of it."""
    address = found.rstrip(".,;:!?'’…)]")
    for opening, closing in ("()", "[]"):
        if address.count(opening) > address.count(closing) and found[len(address) :][:1] == closing:
            address += closing
    return f'<a href="{escape(address)}">{escape(address)}</a>{escape(found[len(address) :])}'
