import click
import pytest

from countersign_cli.stack import jaeger_server


@pytest.mark.parametrize(
    "own",
    [
        {"COUNTERSIGN_JAEGER": "false"},
        {"OTEL_EXPORTER_OTLP_ENDPOINT": "http://collector.invalid:4318"},
        {"OTEL_TRACES_EXPORTER": "none"},
        {"OTEL_SDK_DISABLED": "true"},
    ],
)
def test_jaeger_is_left_out_when_the_user_has_other_plans(own):
    assert jaeger_server.is_wanted({})
    assert not jaeger_server.is_wanted(own)


def test_a_switch_that_is_neither_true_nor_false_is_named():
    with pytest.raises(click.ClickException, match="COUNTERSIGN_JAEGER"):
        jaeger_server.is_wanted({"COUNTERSIGN_JAEGER": "maybe"})


def test_a_failed_fetch_is_not_tried_again_at_the_next_start(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("COUNTERSIGN_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("COUNTERSIGN_CONDA_CHANNEL", (tmp_path / "no-channel").as_uri())
    said = []

    assert [jaeger_server.find_or_fetch(said.append) for _ in range(2)] == [None, None]
    assert [line.split()[0] for line in said] == ["Fetching", "Carrying", "No"]
