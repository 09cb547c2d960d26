"""Labelled messages to learn from: the ones that ship, and a shop's own."""

from pathlib import Path
from typing import NamedTuple

from countersign_classifier.routing.labels import Label
from countersign_classifier.routing.traits import TOPIC, VALUES, Trait
from countersign_contracts.language import LANGUAGES
from countersign_runtime.text.files import decode

SHIPPED = Path(__file__).parent / "shipped_examples"


class Example(NamedTuple):
    label: Label | Trait
    text: str


class BadExamples(Exception):
    pass


def shipped_examples() -> list[Example]:
    return [example for code in LANGUAGES for example in read_examples(SHIPPED / code)]


def read_examples(folder: Path) -> list[Example]:
    """Reads `LABEL[.anything].txt` and `TRAIT.VALUE.txt`: a message a line, "# " for a comment."""
    if not folder.is_dir():
        raise BadExamples(f"{folder} is not a folder")
    files = sorted(
        path
        for path in folder.iterdir()
        if path.suffix.lower() == ".txt" and not path.name.startswith(".")
    )
    examples = [example for path in files for example in _read_file(path)]
    if not examples:
        raise BadExamples(f"{folder} holds no examples; put them in files such as question.txt")
    return examples


def _label_of(path: Path) -> Label | Trait:
    name, value = [*path.stem.lower().split("."), ""][:2]
    if name == TOPIC or name in VALUES:
        if not value or value not in VALUES.get(name, (value,)):
            choices = "|".join(VALUES.get(name, ("NAME",)))
            raise BadExamples(f"{path}: name the file {name}.{choices}.txt")
        return Trait(name, value)
    if name not in set(Label):
        raise BadExamples(f"{path}: {name!r} is not a label; use one of {', '.join(Label)}")
    return Label(name)


def _read_file(path: Path) -> list[Example]:
    label = _label_of(path)
    try:
        lines = [line.strip() for line in decode(path.read_bytes()).split("\n")]
    except (OSError, ValueError) as error:
        raise BadExamples(f"{path}: {error}") from None
    return [Example(label, line) for line in lines if line and not line.startswith("# ")]
