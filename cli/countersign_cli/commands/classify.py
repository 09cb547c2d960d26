import click

from countersign_cli.client import Stack
from countersign_cli.output import json_option, print_rows, texts_from_stdin
from countersign_contracts.topology import CLASSIFIER

_LONGEST_MESSAGE = 8000
_BATCH = 100


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Show the route of each {"text": ...} line on standard input.

    Each is decided as the first message of a conversation. Nothing is stored or opened.
    """
    stack = Stack.current()
    texts = [text.strip() for text in texts_from_stdin()]
    for number, text in enumerate(texts, 1):
        if not text:
            raise click.ClickException(f"Message {number} is blank.")
        if len(text) > _LONGEST_MESSAGE:
            raise click.ClickException(f"Message {number} is over {_LONGEST_MESSAGE:,} characters.")
    batches = (texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH))
    answers = (stack.call(CLASSIFIER, "POST", "/classify", json={"texts": b}) for b in batches)
    print_rows((row for answer in answers for row in answer), as_json)
