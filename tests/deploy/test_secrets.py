import json

import pytest
from pydantic import SecretStr

from countersign_approvals.signing import Signer
from countersign_cli.deployment.files import read_settings
from countersign_refunds.signatures import Verifier
from tests.deploy.tools import deploy, initialised
from tests.support.shop import approval_request, command_for


@pytest.fixture
def folder(tmp_path):
    return initialised(tmp_path)


def files(folder):
    return {path.name: path.read_text() for path in (folder / "secrets").iterdir()}


def setting(folder, container, name):
    return read_settings(folder / "secrets" / f"{container}.env")[f"COUNTERSIGN_{name}"]


def test_running_it_again_changes_nothing_and_only_the_owner_can_read_the_result(folder):
    before = files(folder)

    assert deploy("init", folder).exit_code == 0
    assert files(folder) == before
    assert {path.stat().st_mode & 0o077 for path in folder.glob("secrets/*")} == {0}


def test_a_secret_that_is_deleted_is_made_again_and_the_others_are_kept(folder):
    kept = json.loads(files(folder)["secrets.json"])
    old = kept.pop("nats.refunds")
    (folder / "secrets" / "secrets.json").write_text(json.dumps(kept))

    deploy("init", folder)

    assert json.loads(files(folder)["secrets.json"]).items() > kept.items()
    assert setting(folder, "refunds", "NATS_PASSWORD") in files(folder)["nats.conf"]
    assert old not in str(files(folder))


def test_a_lost_secrets_file_does_not_cost_the_last_copy_of_the_audit_key(folder):
    (folder / "secrets" / "secrets.json").unlink()
    before = files(folder)

    refused = deploy("init", folder)

    assert refused.exit_code == 1
    assert "has lost approvals.audit_key" in refused.output
    assert files(folder) == before


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("COUNTERSIGN_DEMO=true", "cannot set COUNTERSIGN_DEMO"),
        ("COUNTERSIGN_ENVIRONMENT=development", "cannot set COUNTERSIGN_ENVIRONMENT"),
        ("countersign_audit_key=mine", "cannot set COUNTERSIGN_AUDIT_KEY"),
        ("# a comment\nsk_live_1 oops", "line 2: expected NAME=value"),
    ],
)
def test_a_setting_that_cannot_take_effect_is_named(folder, line, message):
    (folder / "settings.env").write_text(line)

    refused = deploy("init", folder)

    assert refused.exit_code == 1
    assert message in refused.output


def test_the_shop_s_own_servers_replace_those_in_compose(tmp_path):
    cluster = "nats://one:4222,nats://two:4222"
    settings = f"""
        COUNTERSIGN_NATS_URL={cluster}
        COUNTERSIGN_NATS_REPLICAS=3
        COUNTERSIGN_APPROVALS_POSTGRES_HOST=vault:5433
    """
    folder = initialised(tmp_path, settings)

    assert {setting(folder, name, "NATS_URL") for name in ("release", "gateway")} == {cluster}
    assert setting(folder, "release", "NATS_REPLICAS") == "3"
    assert setting(folder, "approvals", "DATABASE_URL").endswith("@vault:5433/approvals")
    assert setting(folder, "refunds", "DATABASE_URL").endswith("@postgres:5432/refunds")


def test_an_old_signing_key_is_accepted_until_it_is_forgotten(folder):
    def signed():
        signer = Signer(SecretStr(setting(folder, "approvals", "SIGNING_KEY")))
        return signer.sign(command_for(approval_request(), key=None))

    def accepted(*commands):
        return list(map(Verifier(setting(folder, "refunds", "VERIFY_KEYS")).accepts, commands))

    old, audit_key = signed(), setting(folder, "approvals", "AUDIT_KEY")

    deploy("rotate-key", folder)
    assert accepted(old, signed()) == [True, True]

    deploy("forget-old-keys", folder)
    assert accepted(old, signed()) == [False, True]
    assert setting(folder, "approvals", "AUDIT_KEY") == audit_key


def test_there_is_no_key_to_rotate_before_init(tmp_path):
    refused = deploy("rotate-key", tmp_path)

    assert refused.exit_code == 1
    assert "run `countersign deploy init`" in refused.output
