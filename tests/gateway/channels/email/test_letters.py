"""Mail as people's programs really write it."""

from base64 import b64encode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from countersign_gateway.channels.email.letter import Letter
from tests.gateway.channels.email.mails import mail
from tests.support.photos import photo
from tests.support.shop import ADA, BEN

WORDS = "I’d like to return the “Café” mug."


def read(message):
    return Letter.parse(message.as_bytes())


def raw(content_type, body, encoding="8bit"):
    headers = f"From: {ADA}\r\nContent-Type: {content_type}\r\n"
    return f"{headers}Content-Transfer-Encoding: {encoding}\r\n\r\n".encode() + body


@pytest.mark.parametrize(
    "bytes_",
    [
        raw("text/plain", WORDS.encode()),
        raw("text/plain", WORDS.replace(" ", "\xa0").encode()),
        raw("text/plain; charset=UTF-8", WORDS.encode("utf-8-sig") + b"\r\n\r\n"),
        raw('text/plain; charset="iso-8859-1"', WORDS.encode("cp1252")),
        raw("text/plain; charset=utf-16", b64encode(WORDS.encode("utf-16")), "base64"),
        raw(
            "text/plain; charset=cp1252",
            b"I=92d like to re=\r\nturn the =93Caf=E9=94 mug.",
            "quoted-printable",
        ),
        raw("text/plain", f"{WORDS}\n\nSent from my iPhone\n\n> Cancel K-1".encode()),
        raw(
            "text/html",
            b"<html><head><title>Mail</title><style>p {color: red}</style></head><body><p>"
            b"I&rsquo;d like&nbsp;to <b>return</b>\r\nthe <a href='https://shop.example/1'>"
            b"&ldquo;Caf&eacute;&rdquo; mug</a>.<!-- note --></p><div>On Tue, 3 Mar 2026 at "
            b"10:00, Shop &lt;help@shop.example&gt; wrote:</div><blockquote><p>Cancel K-1?</p>"
            b"<p>Or K-2?</p></blockquote></body></html>",
        ),
    ],
)
def test_the_same_words_come_out_of_every_encoding(bytes_):
    assert Letter.parse(bytes_).words == WORDS


def test_lines_that_the_mail_program_broke_are_joined_and_the_writers_own_are_not():
    wrapped = "Hello, after thinking it over for a week I would like to return the blue\nlamp."
    own = "Send it to:\n18 Birch Way\nEugene\n\n- two mugs\n- a teapot"

    assert read(mail(f"{wrapped}\n{own}")).words == wrapped.replace("\n", " ") + f"\n{own}"


def test_html_is_read_when_the_plain_version_is_empty():
    message = mail(" ")
    message.add_alternative("<table><tr><td>Order</td><td>K_1 *2*</td></tr></table>", "html")

    assert read(message).words.split() == ["Order", "K_1", "*2*"]


def test_text_around_a_photo_is_kept_and_a_logo_is_no_photo():
    message, picture = mail("The mug is broken."), photo()
    message.add_related(photo("PNG"), "image", "png", cid="<logo>")
    message.add_attachment(picture, "image", "jpeg", disposition="inline")
    message.add_attachment("Please replace it.", disposition="inline")

    letter = read(message)

    assert letter.words.split("\n\n") == ["The mug is broken.", "Please replace it."]
    assert letter.files == (picture,)


@pytest.mark.parametrize(
    "fields",
    [
        {"Auto_Submitted": "auto-replied"},
        {"Auto_Submitted": "Auto-Generated (by us)"},
        {"Return_Path": "<>"},
        {"Precedence": "bulk"},
        {"List_Id": "<news.example>"},
        {"List_Unsubscribe": "<mailto:leave@news.example>"},
        {"X_Spam_Flag": "YES"},
    ],
)
def test_a_machines_mail_is_known(fields):
    assert read(mail(**fields)).is_automatic


@pytest.mark.parametrize(
    "fields",
    [
        {"sender": "MAILER-DAEMON@mail.example"},
        {"sender": "Shop <no-reply@other.example>"},
        {"sender": "bounce.kids@mail.example"},
        {"subject": "Out of office: back on Monday"},
        {"subject": "Undeliverable: my parcel BK-7"},
    ],
)
def test_a_sender_or_subject_gives_only_a_guess(fields):
    letter = read(mail(**fields))

    assert (letter.seems_automatic, letter.is_automatic) == (True, False)


def test_a_persons_mail_is_not_taken_for_a_machines():
    headers = {"Auto_Submitted": "no", "Return_Path": f"<{ADA}>", "X_Spam_Flag": "NO"}
    through_a_group = {"X_Auto_Response_Suppress": "DR, OOF, AutoReply"}

    letter = read(mail(subject="Automatic kettle", **headers, **through_a_group))

    assert not (letter.is_automatic or letter.seems_automatic)


@pytest.mark.parametrize(
    ("header", "sender"),
    [
        ("Ada <ADA@Example.com>", ADA),
        (f'"{BEN}" <{ADA}>', ADA),
        (f"=?utf-8?q?=3Cben=40example=2Ecom=3E?= <{ADA}>", ADA),
        (f"Adä <{ADA}>", ADA),
        (f"{ADA}, {BEN}", None),
        (f"{ADA}\r\nFrom: {BEN}", None),
        (f'"{ADA},"@other.example', None),
        ("visitor-1@chat.invalid", None),
        ("Ada", None),
    ],
)
def test_the_sender_is_exactly_one_plain_address(header, sender):
    assert Letter.parse(f"From: {header}\r\n\r\nHello".encode()).sender == sender


def test_a_copy_is_the_same_mail_and_a_borrowed_message_id_is_not():
    message = mail()
    first = read(message).id
    message["Received"] = "by another way"
    assert read(message).id == first

    message.replace_header("From", BEN)
    assert read(message).id != first
    assert read(mail("One", Message_ID=None)).id != read(mail("Two", Message_ID=None)).id


@pytest.mark.parametrize(
    "bytes_",
    [
        raw("text/plain; charset=nonsense", b"Hello"),
        raw("text/plain", b"word " * 300_000),
        raw("text/html", b"<div>" * 5000 + b"Hello"),
        raw("multipart/mixed; boundary=b", b"--b\r\n\r\nHello\r\n" * 600),
    ],
    ids=["charset", "long", "deep", "parts"],
)
def test_what_cannot_be_read_still_has_a_sender_to_tell(bytes_):
    letter = Letter.parse(bytes_)

    assert (letter.sender, letter.words) == (ADA, None)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.binary(max_size=60), st.binary(max_size=200))
def test_any_subject_and_text_can_be_stored(subject, text):
    letter = Letter.parse(b"Subject: " + subject + b"\r\n" + raw("text/plain", text))

    assert b"\0" not in f"{letter.subject}{letter.words}".encode()
