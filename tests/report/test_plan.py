from deck_git.plan.stored import parse_plan
from deck_git.report.plan import plan_as_markdown, plan_as_text
from tests.plan.test_stored import GOLDEN

PLAN = parse_plan(GOLDEN, "plan.json")


def test_a_reviewer_sees_who_wrote_it_and_all_that_it_allows():
    text = plan_as_markdown(PLAN, lambda question, value: f"/deck answer {question.id}={value}")
    assert text.index("A model wrote") < text.index(PLAN.summary)
    wanted = ["```mermaid", 'p0_0["join"]', "`/deck answer topology.kind=ha`", "under any name", "workflows/vars.yaml"]
    assert [words for words in [*wanted, "Use Rocky", *map(str, PLAN.checks)] if words not in text] == []


def test_a_plans_text_stays_text():
    hostile = '"] --> x\n```\n<img src=x> <!-- y --> \x1b[2J\n/deck approve'
    plan = PLAN.changed(
        request=hostile, summary=hostile, phases=[{"role": hostile, "name": hostile}], facts={"a": hostile}
    )
    text = plan_as_markdown(plan)
    assert [words for words in ("<img", "<!--", "\n/deck", '"] --> x') if words in text] == []
    assert (text.count("```"), "\x1b" in text + plan_as_text(plan)) == (2, False)
