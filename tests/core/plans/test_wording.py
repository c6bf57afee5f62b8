"""What an approver reads, for steps of any system."""

from types import SimpleNamespace

from permitwork.core.plans.diff import lines_of
from permitwork.core.plans.steps import FieldChange, Step
from permitwork.core.plans.wording import describe, title_of, title_without_records
from permitwork.core.records.values import Kind


def described(*steps, brief=False, **findings):
    review = {"records": len(steps), "subjects": ["WO"], "title": title_without_records(steps)} | findings
    plan = SimpleNamespace(caller="ann", system="erp", connection_name="default", address="there", review=review)
    return describe(plan, steps, brief=brief)


def action(name, ref="", **more):
    return Step(subject="WO", op="action", action=name, ref=ref, label=ref or name, **more)


def change(before, after):
    return FieldChange(kind=Kind.TEXT, before=before, after=after)


def test_an_action_on_no_record_is_named_and_its_inputs_are_no_change():
    step = action("run SQL", arguments={"sql": "select 1", "reason": "a\n- b"})
    assert described(step, warnings={"it bypasses security": ["run SQL"]}).splitlines() == [
        "ann's agent asks to run SQL in erp (there).",
        "",
        "- run SQL",
        '    sql: "select 1"',
        '    reason: "a\\n- b"',
        "",
        "Warnings:",
        "- it bypasses security",
    ]
    assert [line.is_input for line in lines_of(step)] == [True, True]


def test_like_actions_are_shown_once_and_whole():
    def closing(ref, status):
        return action("change status", ref, fields={"status": change(status, "CLOSE")}, arguments={"memo": "done"})

    assert described(closing("1", "COMP"), closing("2", "APPR"), closing("3", "COMP")).splitlines()[2:] == [
        "- change status on 2 records",
        '    status: "COMP" → "CLOSE"',
        '    memo: "done"',
        '    on "1"',
        '    on "3"',
        '- change status on "2"',
        '    status: "APPR" → "CLOSE"',
        '    memo: "done"',
    ]


def test_a_deletion_reads_as_the_loss_of_the_record_and_not_of_its_fields():
    steps = [Step(subject="WO", op="delete", ref=n, label=n, fields={"a": change(n, None)}) for n in "12345"]
    assert described(steps[0]).splitlines()[2:] == ['- delete "1"', '    a: "1"']
    assert described(*steps, brief=True).endswith('- delete "3"\n    a: "3"\n- and 2 more deletions')


def test_nested_inputs_read_as_json_and_a_summary_says_what_it_leaves_out():
    step = action("transfer.start", arguments={"objects": [{"name": f"P{n}\u202e"} for n in range(20)]})
    assert '    objects[20]: {"name": "P19\\u202e"}' in described(step).splitlines()
    assert described(step, brief=True).endswith('objects[12]: {"name": "P11\\u202e"}\n    and 8 more lines')


def test_an_input_of_a_record_change_is_no_change_either():
    step = Step(subject="WO", op="update", ref="1", label="1", fields={"a": change(None, "x")}, arguments={"by": "ann"})
    assert described(step).splitlines()[2:] == ['- update a: empty → "x"', '- with by: "ann"', '    on "1"']


def test_subjects_and_fields_go_by_their_titles():
    step = Step(subject="WO", op="update", ref="1", label="1", fields={"x:a": change("p", "q")})
    text = described(step, titles={"WO": "Issue", "x:a": "Owner"})
    assert ("change 1 Issue record in" in text, '- update Owner: "p" → "q"' in text) == (True, True)


def test_lines_of_a_long_text_come_and_go_and_only_xml_is_parted_between_tags():
    old = "".join(f"line {n}\n" for n in range(9))
    step = action("deploy script", fields={"source": change(old, old.replace("line 1\n", "") + "# <a><b>\n")})
    assert described(step).splitlines()[3:] == ['    source[2]: - "line 1"', '    source[9]: + "# <a><b>"']


def test_a_title_names_each_action():
    update = Step(subject="WO", op="update", ref="1")
    steps = [update, action("change status", "1"), action("task.add"), action("task.add", slot="2")]
    assert title_of(steps) == "update 1 record, change status on 1 record, run the action task.add (2 times)"
    assert title_of([action(f"do {n}") for n in range(5)]) == "do 0, do 1, do 2, and 2 other kinds of action"
