import pytest

from countersign_runtime.text.files import decode

PLAIN_ROWS = "7,ann@example.com,pending,Plain mug,5.00\n" * 6000
WESTERN = ["Crème pot", "Café", "Größe M", "Piñata", "£5", "5 €", "Men’s tee", "Søren", "½ pint"]


@pytest.mark.parametrize("before", ["", PLAIN_ROWS], ids=["short", "long"])
@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        *(("cp1252", name) for name in WESTERN),
        ("cp1251", "Чай"),
        ("cp1251", "Льняной фартук"),
        ("cp1250", "Żółta łódź"),
        ("cp1253", "Κούπα καφέ"),
        ("cp932", "緑茶 ギフトセット"),
        *((unicode, "Crème") for unicode in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be")),
        ("utf-16-le", "Mug"),
        ("utf-32", "Чай"),
    ],
)
def test_one_name_is_enough_to_tell_the_encoding(encoding, name, before):
    text = f"id,email,status,name,price\n{before}8,bo@example.com,pending,{name},9.00\n"

    assert decode(text.replace("\n", "\r\n").encode(encoding)) == text


def test_a_damaged_utf8_file_is_refused_at_its_line():
    with pytest.raises(ValueError, match="line 6 is not valid utf-8"):
        decode("Crème brûlée\n".encode() * 5 + b"caf\xe9\n")


def test_what_is_not_text_is_refused():
    with pytest.raises(ValueError, match="not a text file"):
        decode(b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR")
