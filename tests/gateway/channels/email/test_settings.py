import pytest

from countersign_gateway.channels.email.settings import EmailSettings
from countersign_gateway.mail.oauth import access_token_for
from countersign_gateway.mail.server import MailServer

WHOLE = {
    "imap_url": "imaps://help@shop.example:hunter2@imap.example/Support",
    "smtp_url": "smtps://smtp.example",
    "mail_from": "help@shop.example",
    "chat_url": "https://support.shop.example",
}
CLIENT = {"mail_oauth_client_id": "id", "mail_oauth_client_secret": "hunter2"}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"smtp_url": None}, "needs COUNTERSIGN_SMTP_URL"),
        ({"chat_url": None}, "needs COUNTERSIGN_CHAT_URL"),
        ({"chat_url": "http://127.0.0.1:8000"}, "needs COUNTERSIGN_CHAT_URL"),
        ({"chat_url": "https://shop.example/support"}, "with no path"),
        ({"imap_url": "imaps://imap.example"}, "should name the account"),
        ({"imap_url": "imaps://help@imap.example"}, "needs a password"),
        ({"imap_url": "pop3://help:hunter2@imap.example"}, "should be like imaps://"),
        (CLIENT, "either _REFRESH_TOKEN"),
        ({"mail_oauth_token_url": "http://login.example/token"}, "should begin with https"),
    ],
)
def test_a_mailbox_that_could_not_work_is_refused_with_the_cause(change, cause):
    with pytest.raises(ValueError, match=cause):
        EmailSettings(**WHOLE | change)


def test_a_server_with_its_own_password_never_gets_the_mailboxs_token():
    settings = EmailSettings(**WHOLE, **CLIENT, mail_oauth_tenant="shop.example")

    assert access_token_for(MailServer.at("smtps://help@smtp.example", "smtp"), settings)
    assert not access_token_for(MailServer.at("smtps://key:pw@relay.example", "smtp"), settings)
