"""Data is JSON, and reads as JSON, whatever a template does with it."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jinja2.defaults import DEFAULT_FILTERS

from notices.budget import Budget
from notices.documents import as_stored, from_stored, load_json
from notices.errors import Refusal
from notices.formats import FILTERS
from notices.locales import Conventions
from notices.templates import compile_template, run_template


def printed(source, x="null", is_html=False):
    data = load_json(f'{{"x": {x}}}'.encode())
    return run_template(source, data, Conventions(), Budget(), is_html=is_html).plain


@pytest.mark.parametrize(
    ("source", "x", "expected"),
    [
        ("Hi {{ x | trim }}", "null", "Hi"),
        ("{{ x | upper | default('n/a') }} {{ x | trim == '' }}", "null", "n/a true"),
        ("{{ 'a' ~ x ~ none ~ true }} {{ x | length }}{{ x | round }}", "null", "atrue 0"),
        ("{{ x is none }} {{ x == none }} {{ x | tojson }}", "null", "true true null"),
        ("{% for a in x %}{% else %}empty{% endfor %}", "null", "empty"),
        ("{% set a %}{{ x }}{% endset %}{{ a or 'empty' }}", "null", "empty"),
        ("{{ x | join('/') }} {{ x }}", '["a", null, true, 1.50]', "a/true/1.50 a, true, 1.50"),
        (
            "{{ x is true }} {{ x | default(1) }} {{ '%s %d' % (x, x) }}",
            "false",
            "false false false 0",
        ),
        ("{{ 'yes' if x.items else 'no' }}", '{"items": []}', "no"),
        ("{{ x.items is defined }} {{ x.values | default('n/a') }}", "{}", "false n/a"),
        ("{{ x['get'] is defined }} {{ x | attr('keys') is defined }}", "{}", "false false"),
        ("{{ x.title | default('n/a') }} {{ x.title() }}", '"ab"', "n/a Ab"),
        ("{% for k, v in x | items %}{{ k }}={{ v }}{% endfor %}", '{"a": true}', "a=true"),
        ("{{ x | items | map('last') }} {{ x | list }}", '{"a": 1, "b": 2}', "1, 2 a, b"),
        ("{{ x }} {{ x * 2 }} {{ x | tojson }}", "0.00005", "0.00005 0.0001 0.00005"),
        ("{{ x }} {{ x | sum }} {{ x | sort }}", "[1e3, 1.50]", "1e3, 1.50 1001.5 1.50, 1e3"),
        ("{{ '{} {:.1f} {!r}'.format(x, x, 'a') }} {{ '%.3f' % x }}", "1.50", "1.50 1.5 a 1.500"),
        ("{{ x }}", '{"é": [null, 1.0], "a": {}}', '{"é": [null, 1.0], "a": {}}'),
        ("{{ x | groupby('a') }}", '[{"a": true}]', '[[true, [{"a": true}]]]'),
        ("{{ x | reverse }} {{ range(2) }} {{ x | select }}", "[0, 1]", "1, 0 0, 1 1"),
        ("{{ x | urlencode }}", '{"a": null, "b": true}', "a=&b=true"),
        ("{{ x | pprint }}", '{"a": [true]}', '{\n  "a": [\n    true\n  ]\n}'),
        ("{{ x }} {{ x | upper }} {{ [[x]] }}", r'"\u001b[1;31mno\u001b[0m"', 'no NO [["no"]]'),
    ],
)
@pytest.mark.parametrize("is_html", [False, True])
def test_values_read_as_json(source, x, expected, is_html):
    assert printed(source, x, is_html) == expected


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("{{ x.n }} {{ x.key + 1 }} {{ x.n }}", "x.key does not suit"),
        ("{% if not x.n %}{% elif x.key > 1 %}{% endif %}", "x.key does not suit"),
        ("{{ x.key }}{% for a in x.n %}{% endfor %}", "x.n does not suit"),
        ("{% for a in [x] if a.key > 1 %}{% endfor %}", "x or a.key does not suit"),
        ("{{ x.n }}{% set a = x['key'] | round %}", "x['key'] does not suit"),
        ("{{ x.n }}{% with a = -x.key %}{% endwith %}", "x.key does not suit"),
        ("{% macro m(a) %}{{ x.n }}{{ a / 2 }}{% endmacro %}{{ m(x.key) }}", "a does not suit"),
        ("{{ x.n / 0 }}", "x.n does not suit the template: it divides by zero"),
        ("{{ x.key.encode() }}", "x.key does not suit"),
        ("{{ x[x.key] }}", "no such field, in x or x.key"),
        ("{% for k, v in x.items() %}{% endfor %}", "write `a | items`"),
    ],
)
def test_a_refusal_names_the_value_and_never_quotes_it(source, cause):
    with pytest.raises(Refusal, match=re.escape(cause)) as refusal:
        printed(source, '{"key": "hunter2", "n": 1}')
    assert "hunter2" not in str(refusal.value)


def test_an_unknown_filter_is_told_with_its_true_line():
    with pytest.raises(ValueError, match="line 2 of the template: No filter named 'nope'"):
        compile_template("{{ a }}\n{{ a | nope }}")


WORDS = st.sampled_from(["", "a", "b", "a b", "%s", "%r", "%(a)s", "{}", "{0!r}", "{0.a}", "upper"])
PLAIN = st.none() | st.booleans() | st.integers(-3, 9) | st.floats(-9, 9, width=16) | WORDS
JSON = st.recursive(
    PLAIN,
    lambda one: st.lists(one, max_size=3) | st.dictionaries(WORDS, one, max_size=3),
    max_leaves=6,
)
STEPS = [
    *(
        f"X | {name}({arguments})"
        for name in sorted(DEFAULT_FILTERS | FILTERS)
        for arguments in ("", "b", "b, c")
    ),
    *(f"X {operator} b" for operator in ("~", "+", "*", "/", "%", "**", "==", "in", "or")),
    *("X", "[X, (b, c)]", "{'k': X}", "X.items", "X[b]", "b % (X, c)", "'%s %r %a' % (X, b, c)"),
    *("'{} {!r} {:>3}'.format(X, b, c)", "'%s' | format(X)", "'a' | replace('a', X)"),
    *("[1, 2] | join(X)", "'www.a.com' | urlize(target=X)", "{'k': X} | xmlattr"),
]
PYTHON = re.compile(r"None|NONE|none|True|False|Undefined|\de-0|0x|object|range\(|'\w*'|\(.*,.*\)")


@settings(max_examples=30, deadline=None, derandomize=True)
@given(
    JSON, JSON, JSON, st.sampled_from(["a", "a", "[a, b] | reverse", "loop", "a.count", "a == b"])
)
def test_nothing_of_python_reaches_a_message(a, b, c, start):
    for step in STEPS:
        source = f"{{% for X in [a] %}}{{% set X = {start} %}}{{{{ {step} }}}}{{% endfor %}}"
        try:
            text = run_template(source, {"a": a, "b": b, "c": c}, Conventions(), Budget()).plain
        except Refusal:
            continue
        if "capitalize" in step or "title" in step:  # These were asked for the capital.
            text = re.sub("True|False", "", text)
        assert not PYTHON.search(text.replace("%(a)s", "").replace("%(A)S", "")), source


@given(JSON)
def test_json_is_written_as_the_standard_library_writes_it(value):
    for indent in (None, 2):
        text = printed(f"{{{{ x | tojson({indent}) }}}}", json.dumps(value))
        assert text == json.dumps(value, indent=indent, sort_keys=True)


@pytest.mark.parametrize("number", ["0.00005", "-0.00001", "1e-05", "1.50", "2.0", "0.25"])
def test_a_number_that_was_stored_for_a_digest_prints_as_it_was_written(number):
    data = from_stored(as_stored(load_json(f'{{"x": {number}}}'.encode())))
    assert run_template("{{ x }}", data, Conventions(), Budget()).plain == number


def test_a_numbers_spelling_is_no_part_of_its_fingerprint():
    raw = b"[1.50, 1e3, 0.00005, 1E-7, 0.12345678901234567890]"
    assert json.dumps(load_json(raw)) == json.dumps(json.loads(raw))


@pytest.mark.parametrize(
    ("source", "x", "expected"),
    [
        ("{{ x * 3 }} {{ [0.1, 0.2] | sum }}", "1.1", "3.3 0.3"),
        ("[{{ x[:7] }}{{ x.split('/')[0] }}] {{ 'bug' in x }}", "null", "[] false"),
        ("{{ '0' * 2 + x }} {{ x ~ x }} {{ x | int * 2 }}", '"20"', "0020 2020 40"),
    ],
)
def test_arithmetic_and_null_do_what_the_author_meant(source, x, expected):
    assert printed(source, x) == expected


@pytest.mark.parametrize(
    ("source", "x", "cause"),
    [
        ("{{ (x * 3) | money('USD') }}", '"20"', "x does not suit the template: it is text"),
        ("{{ x.a + x.b }}", '{"a": "10", "b": "5"}', "it is text, not a number"),
        ("{{ x / 100 }}", '"1250"', "it is text, not a number"),
        ("{{ x + 1 }}", "null", "x does not suit the template: it is null"),
        ("{{ x.by.login }}", '{"by": null}', "in x.by.login, as what should have it is null"),
        ("{{ x | first }}", "[]", "x is empty"),
        ("{{ x | date('dd/mm/yyyy') }}", '"2027-08-04T10:30:00Z"', "the month is M"),
    ],
)
def test_what_would_come_out_wrong_is_refused_with_its_cause(source, x, cause):
    with pytest.raises(Refusal, match=re.escape(cause)):
        printed(source, x)


@pytest.mark.parametrize("method", ["join([x])", "replace('a', x)", "escape(x)"])
def test_an_escaped_texts_methods_refuse_what_they_would_spell_as_python_does(method):
    with pytest.raises(Refusal):
        printed(f"{{{{ ('a' | e).{method} }}}}", "false")
