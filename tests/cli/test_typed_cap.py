import pytest
from click.testing import CliRunner

from countersign_cli.commands import payouts


@pytest.mark.parametrize(
    ("typed", "cause"),
    [("1e3", "in digits"), ("2.500", "or thousands"), ("-5", "negative"), ("0", "pause payouts")],
)
def test_a_cap_that_is_no_clear_amount_is_refused_with_its_cause(typed, cause):
    result = CliRunner().invoke(payouts.command, ["cap", "usd", typed])

    assert result.exit_code == 1 and cause in result.output
