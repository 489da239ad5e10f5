"""No data makes a template take much time or memory, and the budget changes no words."""

import re
from random import Random

import pytest
from jinja2 import StrictUndefined
from jinja2.defaults import DEFAULT_FILTERS
from jinja2.sandbox import ImmutableSandboxedEnvironment

from notices.budget import Budget, current_budget
from notices.errors import Refusal
from notices.locales import Conventions
from notices.notice_type import NoticeType
from notices.templates import run_template
from notices.values import text_of
from tests.rules.support import render

from .greedy import BOTH, FILES, JOB, TOO_BIG, TOO_SLOW

# Long enough for any of these, and far too short for what they would take with no budget.
pytestmark = pytest.mark.timeout(60)

LOOP = "{% for f in files %}{{ job }}{% endfor %}"


def inbox(template, data):
    return render(NoticeType(channels=["console"], body=template), data)["console"]


def named(cases):
    return [pytest.param(template, data, id=template[:60]) for template, data in cases]


def test_a_loop_that_prints_too_much_is_shortened():
    message = inbox(LOOP, BOTH)
    assert message.shortened and set(message.body) == {"j", "…"}
    assert len(message.body.encode()) == 8192 and message.body.startswith("j" * 200)


@pytest.mark.parametrize("source", ["%s", "{%% block b %%}%s{%% endblock %%}"])
def test_long_values_are_clipped_and_what_follows_them_is_kept(source):
    source %= "{{ n }}```{{ job }}```" + "{{ job }}," * 9 + " See {{ n }}."
    rendered = run_template(source, {"job": JOB, "n": 7}, Conventions(), Budget())
    assert rendered.parts[:5] == ["", "7", "```", "j" * 9000, "```"]
    assert rendered.plain.endswith("j, See 7.") and not rendered.is_cut
    assert rendered.clipped == set(range(3, 23, 2))


def test_what_the_data_lacks_is_found_also_far_past_the_cut():
    with pytest.raises(Refusal, match="'gone' is undefined"):
        inbox(LOOP + "{{ gone }}", BOTH)


@pytest.mark.parametrize(("template", "data"), named(TOO_SLOW))
def test_too_much_work_is_refused_by_name(template, data):
    with pytest.raises(Refusal, match=r"^data: .* limit of 0.75 seconds of work"):
        inbox(template, data)


@pytest.mark.parametrize(("template", "data"), named(TOO_BIG))
def test_too_large_a_value_is_refused_by_name(template, data):
    with pytest.raises(Refusal, match=r"^data: .* limit on the size"):
        inbox(template, data)


def test_all_the_templates_of_a_request_share_one_budget():
    budget = Budget()
    with pytest.raises(Refusal, match="seconds of work"):
        for _ in range(100_000):
            run_template("{% for _ in range(10000) %}{% endfor %}", {}, Conventions(), budget)


def test_data_cannot_name_the_filter_that_resets_the_budget():
    with pytest.raises(Refusal, match="sandbox"):
        inbox("{{ [none] | map(name) | list }}", {"name": "release all"})


@pytest.mark.parametrize(
    ("template", "start"),
    [
        ("{{ files | join(', ') }}", "0, 0, 0"),
        ("{{ job | replace('j', 'ab') | upper | trim | truncate(9) }}", "ABABAB..."),
        ("{{ (job ~ '!') | indent | tojson }}", '"jjj'),
        ("{{ files | sort | length }} {{ files | sum }}", "250000 0"),
        ("{% for f in files[:200] %}{{ (job ~ f) | length }} {% endfor %}", "500001 500001"),
        ("{% for f in files[:9999] %}{{ files | default([]) | length }} {% endfor %}", "250000 25"),
    ],
)
def test_large_data_that_takes_little_work_is_rendered(template, start):
    assert inbox(template, {"job": JOB, "files": FILES}).body.startswith(start)


def spelt_as_ours(value):
    token = current_budget.set(Budget())
    try:
        return text_of(value)
    finally:
        current_budget.reset(token)


jinja = ImmutableSandboxedEnvironment(undefined=StrictUndefined, finalize=spelt_as_ours)
# Python and JSON spell these alike, so a filter that makes text of them gives the same.
VALUES = [
    *("", "a", "b", "utf-8", "Tea for <b>two</b>,\n\tat www.example.com ", "%s", "{}"),
    *(0, 1, 3, -1, 2.5),
]
COLLECTIONS = [[], [3, 1, 2], ["b", "A"], [[1], [2]], [{"a": 2}, {"a": 1}], {"a": "x", "b": [1]}]
OF_COLLECTIONS = re.compile(
    r"a \| (batch|dictsort|first|groupby|items|last|length|list|m[ai][xn]|reject\w*|reverse"
    r"|select\w*|slice|sort|sum|tojson|unique)\(|a [-+*] |a\["
)
ARGUMENTS = ("", "b", "b, c")
EXPRESSIONS = [
    *(f"a | {name}({given})" for name in sorted(DEFAULT_FILTERS) for given in ARGUMENTS),
    *(f"a.{name}({given})" for name in dir(str) if name[0] != "_" for given in ARGUMENTS),
    *(f"a {operator} b" for operator in ("+", "-", "*", "**", "%", "~", "is divisibleby")),
    *("a[b:c]", "[a, (b, c), {'k': a}]", "a | select | join(b)", "a | map('string') | sort"),
]


def plain_jinja(template, data):
    try:
        return template.render(data).strip()
    except Exception:
        return None


def with_a_budget(source, data):
    try:
        return run_template(source, data, Conventions(), Budget()).plain
    except Refusal:
        return None


def test_every_filter_method_and_operator_gives_what_jinja_alone_gives():
    random = Random(1)
    for expression in EXPRESSIONS:
        if expression.startswith(("a | random", "a | attr", "a | pprint")):
            continue
        source = f"{{% set x = {expression} %}}{{{{ x }}}}"
        template = jinja.from_string(source)
        for _ in range(20):
            data = {name: random.choice(VALUES) for name in "abc"}
            if OF_COLLECTIONS.match(expression):
                data["a"] = random.choice(VALUES + COLLECTIONS)
            if (expected := plain_jinja(template, data)) is not None:
                assert with_a_budget(source, data) == expected, (source, data)


@pytest.mark.parametrize(
    "source",
    [
        "{% for a, b in [(1, xs), (2, 3)] if a > 1 %}{{ b }}/{{ loop.length }}{% endfor %}",
        "{% for x in xs %}{{ loop.cycle('a', 'b') }}{{ ',' if not loop.last else '' }}{% endfor %}",
        "{% for x in [] %}{% else %}none{% endfor %}",
        "{% for x in [xs, 4] recursive %}{{ loop(x) if x is iterable else x }};{% endfor %}",
        "{% macro m(a, b=xs[1:]) %}{{ a }}{{ b }}{{ varargs }}{{ kwargs }}{% endmacro %}{{ m(1) }}",
        "{% set x | upper %}a {{ xs }}{% endset %}{% set p, q = x, 2 %}{{ p ~ q }}",
        "{% block b %}{{ xs[0] }}{% endblock %} {{ self.b() }}",
        "{% for x in xs %}{{ '{:>4,}|{n.k}'.format(x, n={'k': 1}).split(sep='|') }}{% endfor %}",
        "{% autoescape true %}{{ '<' ~ xs[0] }}<{% endautoescape %}{{ ('{}' | safe).format('<') }}",
        "{{ 'a b c' | wordwrap(width=3, wrapstring='|') }} {{ xs | tojson(indent=2) }}",
    ],
)
def test_every_tag_gives_what_jinja_alone_gives(source):
    data = {"xs": [1, 2, 3000]}
    assert with_a_budget(source, data) == jinja.from_string(source).render(data).strip()
