import pytest
from pydantic import ValidationError

from channels.mail.settings import SmtpSettings
from notices.validation import first_problem


def table(**keys):
    return SmtpSettings.model_validate({"host": "smtp.test", "from": "a@example.com"} | keys)


def test_tls_is_the_default_and_the_port_follows_it():
    assert (table().security, table().port) == ("starttls", 587)
    assert table(security="tls").port == 465
    assert table(host="::1", security="tls", port=2465).port == 2465


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ({"host": "smtp.test:587"}, "host: must be a name"),
        ({"host": ""}, "host: must be a name"),
        ({"port": 0}, "port: must be greater"),
        ({"port": 465}, "port 465 speaks TLS from the start"),
        ({"security": "ssl"}, "security: must be 'starttls', 'tls' or 'none'"),
        ({"from": "Acme"}, "from: must have exactly one @"),
        ({"from": "A\r\nBcc: x <a@example.com>"}, "from: has a line break"),
        ({"reply_to": "help"}, "reply_to: must have exactly one @"),
        ({"username": "notify"}, "username needs password_env"),
        ({"password_env": "SMTP_PASSWORD"}, "password_env needs username"),
        ({"username": "a", "password_env": "hunter 2"}, "password_env: must be the name"),
        ({"configuration_set": "handbell"}, "configuration_set is for Amazon SES"),
    ],
)
def test_a_mistake_is_named(keys, problem):
    with pytest.raises(ValidationError) as raised:
        table(**keys)
    assert first_problem(raised.value).startswith(problem)
