"""`countersign eval` as a user runs it, with the stack that it starts."""

import json
import os
import subprocess

from tests.support.claude_stand_in import Says
from tests.support.local_stack import PROGRAM

ARTICLE = "# Parking\n\n## Parking fees\n\nParking at the studio costs $4 an hour.\n"
POLICY = 'time_zone = "UTC"\n[bookings]\ntiers = [{ hours_before = 2, percent = 25 }]\n'
CASES = """
- {id: parking, say: "How much does parking cost?", outcome: answered, cites: parking, facts: $4}
- id: lesson
  orders: [{status: scheduled, starts_at: +5h, lines: [{name: Lesson, unit_price: 80}]}]
  turns: [{say: "Please cancel <1> and refund me", outcome: refund_pending, amount: 20}]
"""


def evaluate(folder, *arguments, **settings):
    done = subprocess.run(
        [PROGRAM, "eval", *arguments],
        env=os.environ | settings,
        cwd=folder,
        capture_output=True,
        text=True,
    )
    report = folder / "eval-report" / "report.json"
    assert report.exists(), done.stderr
    return done, json.loads(report.read_text())


def test_the_keyless_evals_pass_every_gate(tmp_path):
    done, report = evaluate(tmp_path)

    assert done.returncode == 0, done.stdout + done.stderr
    assert report["played"] >= 150
    assert report["figures"]["unapproved_payouts"]["n"] > 0
    assert report["search"]["keyword"] != report["search"]["vector"]


def test_a_shops_cases_are_repeated_on_claude_and_judged_until_the_cap(tmp_path, claude):
    def respond(asked):
        if "answerable" in asked.fields:
            wording = {"answerable": True, "text": "Parking costs $4 an hour.", "passages": [1]}
            usage = {"input_tokens": 20_000, "output_tokens": 20}
            return Says(wording | {"confidence": 0.95}, usage=usage)
        if "courteous" in asked.fields:
            return {"faithful": True, "courteous": False, "remark": "Curt."}
        return {"unsupported_claims": [], "faithfulness": 1}

    claude.respond = respond
    for name, text in {"parking.md": ARTICLE, "policy.toml": POLICY, "mine.yaml": CASES}.items():
        (tmp_path / name).write_text(text)

    done, report = evaluate(
        tmp_path,
        *("--cases", "mine.yaml", "--articles", "parking.md", "--policy", "policy.toml"),
        *("--repeat", "20", "--max-cost", "0.25"),
        ANTHROPIC_API_KEY="a-test-key",
        ANTHROPIC_BASE_URL=claude.url,
        COUNTERSIGN_ASK_CLAUDE_BELOW="0",
        COUNTERSIGN_MODEL_PRICES='{"claude-sonnet-5-5": {"input": 5, "output": 1}}',
    )

    assert done.stderr.startswith("Estimated cost: $")
    assert done.returncode == 1
    assert "Stopped at the cost cap" in done.stderr
    assert 4 <= report["played"] < 20
    assert report["cost_usd"] >= 0.2
    assert any(name.startswith("pass^") for name in report["figures"])
    faults = {(c["id"], fault["detail"]) for c in report["cases"] for fault in c["faults"]}
    assert faults == {("parking", "turn 1: judged discourteous: Curt.")}
