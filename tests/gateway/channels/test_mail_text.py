import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from countersign_gateway.channels.mail_text import own_words, with_subject

ASK = "Where is my order A-17?"
WROTE = "On Tue, 5 Jan 2027 at 09:12, Birch Home <help@birch.example> wrote:"
FOOTER = (
    "This email and any files sent with it are confidential and intended solely for the\n"
    "addressee. Any unauthorised use is prohibited and may lead to legal action."
)


@pytest.mark.parametrize(
    "mail",
    [
        f"{ASK}\n\n{WROTE}\n> Shall we refund it?\n>> I want a refund",
        f"{ASK}\r\n\r\n{WROTE.replace('<', '<' + chr(10))}\r\n\r\n> Refund it",
        f"{WROTE}\n> Shall we refund it?\n\n{ASK}",
        f"{ASK}\n\n{'_' * 32}\nFrom: Birch Home\nSent: Tuesday\nSubject: Hi\n\nRefund my lamp",
        f"{ASK}\n\n-----Original Message-----\nFrom: Birch\nTo: Ada\n\nRefund my lamp",
        f"{ASK}\n\nAm 05.01.2027 um 09:12 schrieb Birch Home <a@b.example>:\n> Refund my lamp",
        f"{ASK}\n\nKind regards,\nAda Quill\nHead of Legal | Quill & Co\n4410 Elm Road\nT 555 0100",
        f"{ASK}\n\n-- \nAda Quill, Attorney at Law\nada@quill.example",
        f"{ASK}\n\nSent from my Galaxy",
        f"{ASK}\n\n{FOOTER}",
        f"{ASK}\n{FOOTER}",
        f"{ASK}\n\nThanks,\nAda\n\nDISCLAIMER\n\n{FOOTER}\n\nWe accept no liability for it.",
    ],
)
def test_only_the_senders_new_words_are_read(mail):
    assert own_words(mail) == ASK


@pytest.mark.parametrize(
    "afterthought",
    [
        "P.S. Please cancel the lamp too.",
        "Also cancel A-18",
        "Order A-18",
        "the lamp arrived broken",
        "IT IS BROKEN",
        "- two mugs",
        "Warning: I will take legal action over this unauthorised charge, as this email shows.",
        "Sent from my office last week, but the parcel came back",
    ],
)
@pytest.mark.parametrize("ending", ["", "\n\nThanks,", "\n\nThanks,\nAda\n", f"\n\n{FOOTER}\n"])
def test_a_request_is_kept_wherever_it_stands(ending, afterthought):
    assert own_words(f"Hello{ending}\n{afterthought}").endswith(afterthought)


def test_a_long_line_is_kept_whole():
    line = "On the whole it was fine, " * 100 + "but refund it."

    assert own_words(f"{line}\n\n{WROTE}\n> Hi") == line


@pytest.mark.parametrize(
    ("subject", "words", "expected"),
    [
        (ASK, "", ASK),
        (ASK, ASK, ASK),
        ("Order A-17", "Has it shipped?", "Order A-17\n\nHas it shipped?"),
        ("Re: Cancel order #1042", "Where is it?", "#1042\n\nWhere is it?"),
        ("[EXTERNAL] RE: Refund A-17", "And A-18?", "And A-18?"),
        ("Re: Refund A-17", "", ""),
    ],
)
def test_a_subject_counts_as_the_senders_words_unless_it_is_a_replys(subject, words, expected):
    assert with_subject(subject, words) == expected


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([WROTE, "> x", "", "Thanks,", "--", FOOTER, "\x001", "é" * 200])))
def test_the_opening_request_survives_whatever_follows(lines):
    assert own_words("\n".join([ASK, *lines])).startswith(ASK)
