import click
import pytest
from click.testing import CliRunner

from countersign_cli.output import print_rows, texts_from_stdin


@click.command()
def echo_texts():
    print_rows([{"text": text} for text in texts_from_stdin()], as_json=True)


def test_texts_are_read_past_a_byte_order_mark_and_blank_lines():
    lines = '\ufeff{"text": "a\u2028b"}\r\n\r\n{"text": "", "id": 2}'

    result = CliRunner().invoke(echo_texts, input=lines.encode())

    assert result.stdout == '{"text": "a\\u2028b"}\n{"text": ""}\n'


@pytest.mark.parametrize("line", ["hello", "[]", '{"text": 1}', '{"text": "\\ud800"}'])
def test_a_bad_line_is_named_and_nothing_is_printed(line):
    result = CliRunner().invoke(echo_texts, input=f'{{"text": "fine"}}\n\n{line}\n')

    assert (result.exit_code, result.stdout) == (1, "")
    assert "line 3" in result.stderr


def test_a_table_lines_up_and_shows_no_control_characters(capsys):
    print_rows([{"id": "A\x1b[2J", "tags": ["x", "y"]}, {"id": "B", "tags": None}], as_json=False)

    assert capsys.readouterr().out == "ID     TAGS\nA [2J  x, y\nB      -\n"
