"""What `up` prints once the stack is ready: where it is, and what to try."""

import os
import shlex
import shutil
import sys
from pathlib import Path

from countersign_cli.client import Stack
from countersign_cli.demo.seeding import Tour
from countersign_cli.home import Home


def message(stack: Stack, home: Home, tour: Tour | None, *, catches_mail: bool) -> str:
    heading = f"""
Countersign is ready. Ctrl-C stops it.

  Chat       {stack.gateway_url}/
  Console    {stack.approvals_url}/console
  Logs       {home.logs}
"""
    steps = _demo_steps(stack, tour) if tour else _first_steps()
    if "COUNTERSIGN_HOME" in os.environ:
        steps = f"  export COUNTERSIGN_HOME={shlex.quote(str(home.path))}\n{steps}"
    if catches_mail:
        heading += f"  Mail       {home.mailbox} (none is sent without COUNTERSIGN_SMTP_URL)\n"
    if tour:
        heading += f"  Demo login {tour.reviewer} / {tour.password}\n"
    return f"{heading}\nIn another terminal:\n\n{steps}"


def _demo_steps(stack: Stack, tour: Tour) -> str:
    program, approvals = _program(), f"{stack.approvals_url}/v1/approvals"
    return f"""\
  # Be a customer of Bramble & Hearth, the demo shop.
  {program} ask "How long does delivery take?"
  {program} ask "{tour.refund_request}"

  # Be the reviewer: see what waits, and approve the first.
  AUTH='Authorization: Bearer {tour.token}'
  curl -s -H "$AUTH" '{approvals}?status=pending'
  ID=$(curl -s -H "$AUTH" '{approvals}?status=pending' | grep -o '"id":"[^"]*' | head -1 | cut -c7-)
  curl -s -H "$AUTH" -H 'Content-Type: application/json' -d '{{"action": "approve"}}' \\
    "{approvals}/$ID/decision"

  # Without Stripe, the shop sends the money itself, and says so. It is paid once.
  {program} payouts mark-sent "$ID"
  {program} payouts list
"""


def _first_steps() -> str:
    program = _program()
    return f"""\
  {program} policy set policy.toml
  {program} orders import orders.jsonl
  {program} articles import help-center/
  {program} reviewers add NAME --role lead
"""


def _program() -> str:
    """After `make up` it is not on PATH."""
    ours, on_path = Path(sys.argv[0]).absolute(), shutil.which("countersign")
    return "countersign" if on_path and ours.samefile(on_path) else shlex.quote(str(ours))
