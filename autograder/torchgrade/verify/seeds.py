"""Known answers are judged alike under other secret seeds, and thresholds leave them room."""

import secrets
import statistics
from collections import defaultdict

from torchgrade.judging.job import Task
from torchgrade.verify.answers import KnownAnswer
from torchgrade.verify.proof import Findings, Proof, misjudgement


def prove_seeds(proof: Proof, count: int, with_wrong: bool) -> Findings:
    answers = [KnownAnswer(one.id, "reference", one.reference, True) for one in proof.exercises]
    answers += [one for one in proof.answers if one.is_right or with_wrong]
    notebooks = [proof.lab.notebook({one.exercise: one.source}) for one in answers]
    tasks = [
        Task(notebook, seed, only=answer.exercise)
        for seed in (secrets.token_hex(16) for _ in range(count))
        for answer, notebook in zip(answers, notebooks, strict=True)
    ]
    failures, values = defaultdict(list), defaultdict(list)
    for answer, verdict in zip(answers * count, proof.judge(tasks), strict=True):
        if problem := misjudgement(answer, verdict.result):
            failures[f"{answer.exercise}/{answer.name}"].append(problem)
        for margin in verdict.margins if answer.is_right else ():
            values[answer.exercise, margin.name, margin.threshold].append(margin.value)

    findings = Findings(("exercise", "measure", "threshold", "lowest", "mean", "highest", "spread"))
    for (exercise, name, threshold), seen in values.items():
        figures = (threshold, min(seen), statistics.fmean(seen), max(seen), statistics.pstdev(seen))
        findings.rows.append((exercise, name, *(f"{figure:.4g}" for figure in figures)))
    for subject, problems in failures.items():
        findings.problems.append(f"Under {len(problems)} of {count} seeds, {subject} {problems[0]}")
    misjudged = sum(map(len, failures.values()))
    findings.summary = f"{len(answers)} answers under {count} seeds, {misjudged} misjudged"
    return findings
