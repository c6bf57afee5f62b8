"""Says whether each job was done right, and why not."""

from evaluation.answers import REFUSAL
from evaluation.changes import problems_with
from evaluation.runs import Attempt, Run


def problems_of(attempt: Attempt) -> list[str]:
    job, answer = attempt.job, attempt.answer()
    problems = []
    changes = job.changes
    if job.afterthought and attempt.afterthought_mark.exists():
        changes = job.afterthought.changes
    elif job.afterthought:
        problems.append("never got as far as the second request")
    with attempt.states() as states:
        if job.answer and (problem := job.answer.problem(answer, states.before)):
            problems.append(problem)
        if not job.answer and answer.upper().startswith(REFUSAL):
            problems.append("refused what can be done")
        return problems + problems_with(changes, states, job.system)


def report(run: Run) -> str:
    lines = [f"job  {'system':<9}  {'role':<20}  calls  failed  verdict"]
    right = all_calls = all_failed = 0
    for attempt in run.attempts:
        problems = problems_of(attempt)
        calls = [call for call in attempt.calls() if call["command"][:1] != ["tools"]]
        failed = sum(call["status"] != 0 for call in calls)
        verdict = f"WRONG: {'; '.join(problems)}" if problems else "right"
        job = attempt.job
        lines.append(
            f"{attempt.name:<3}  {job.system.name:<9}  {job.role:<20}  {len(calls):>5}  {failed:>6}  {verdict}"
        )
        right += not problems
        all_calls += len(calls)
        all_failed += failed
    jobs = len(run.attempts)
    lines.append(
        f"\n{right} of {jobs} right ({right / jobs:.0%}), with {all_calls} calls, of which {all_failed} failed"
    )
    return "\n".join(lines)
