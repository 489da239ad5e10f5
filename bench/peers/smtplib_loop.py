"""smtplib in a loop, in two processes that each keep one connection, with no queue at all."""

import os
import smtplib
import sys
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from email.utils import formataddr, formatdate, make_msgid
from multiprocessing import get_context
from pathlib import Path

from bench import letter


def send(share: list[letter.Row]) -> None:
    with smtplib.SMTP("127.0.0.1", int(os.environ["BENCH_RELAY_PORT"]), "example.com") as relay:
        for member in share:
            # These classes take a fraction of the time that EmailMessage does.
            message = MIMEMultipart("alternative", boundary="=_alternative")
            message["From"] = letter.SENDER
            message["To"] = formataddr((member["name"], member["email"]))
            message["Subject"] = letter.SUBJECT.format_map(member)
            message["Date"] = formatdate()
            message["Message-ID"] = make_msgid(domain="example.com")
            message.attach(MIMEText(letter.TEXT.format_map(member)))
            message.attach(MIMEText(letter.html_for(member), "html"))
            relay.sendmail(letter.SENDER, member["email"], message.as_string())


if __name__ == "__main__":
    every = list(letter.members(Path(sys.argv[1])))
    with get_context("fork").Pool(2) as pool:
        pool.map(send, [every[::2], every[1::2]])
