import pytest

from countersign_runtime.settings import ServiceSettings, load


def complaint():
    with pytest.raises(SystemExit) as stop:
        load(ServiceSettings)
    return str(stop.value)


def test_every_wrong_variable_is_named_and_no_value_is_shown(monkeypatch):
    monkeypatch.setenv("COUNTERSIGN_INTERNAL_PORT", "hunter2")

    assert "COUNTERSIGN_NATS_PASSWORD: Field required" in complaint()
    assert "COUNTERSIGN_INTERNAL_PORT: Input should be a valid integer" in complaint()
    assert "hunter2" not in complaint()


def test_tokens_that_are_not_json_are_named_and_not_shown(monkeypatch):
    monkeypatch.setenv("COUNTERSIGN_INTERNAL_TOKENS", "hunter2")

    assert "internal_tokens" in complaint().lower()
    assert "hunter2" not in complaint()


def test_an_empty_variable_counts_as_unset(monkeypatch):
    monkeypatch.setenv("COUNTERSIGN_NATS_PASSWORD", "hunter2")
    monkeypatch.setenv("COUNTERSIGN_INTERNAL_PORT", "")

    assert load(ServiceSettings).internal_port == 9000
