"""One keyless stack, timed before and after its data grows tenfold."""

import socket
from contextlib import ExitStack
from urllib.parse import urlsplit

import httpx2
import psutil
import psycopg

from countersign_benchmarks.servers import admin_url
from countersign_benchmarks.shop import CLEAR_QUESTION, STATUS, BenchShop
from countersign_benchmarks.timing import milliseconds, percentiles
from countersign_cli.stack.scratch import scratch_stack
from countersign_contracts.topology import APPROVALS, GATEWAY, REFUNDS, RETRIEVER, ServiceName

STREAMS = 1000
WARM_UP = 60

ORDERS = """
    INSERT INTO orders (id, lookup_key, customer_email, paid_minor, placed_at, document)
    SELECT 'OLD-' || n, 'old' || n, 'past' || n / 3 || '@example.com', 8000, now(), sample.document
    FROM generate_series({first}, {last}) n, (SELECT document FROM orders LIMIT 1) sample
"""
# Two messages each, spread over a year.
CONVERSATIONS = """
    CREATE TEMP TABLE past AS
        SELECT gen_random_uuid() id, 'past' || n || '@example.com' email,
               now() - random() * interval '365 days' AS at
        FROM generate_series({first} / 2, {last} / 2) n;
    INSERT INTO conversations (id, customer_email, created_at) SELECT id, email, at FROM past;
    INSERT INTO turns (id, conversation_id, customer_email, vip, text, masked, trace, state,
                       created_at, outcome, token_allowance, cost_usd)
        SELECT id, id, email, false, 'Where is it?', '{{}}', '{{}}', 'closed', at,
               'order_status', 0, 0
        FROM past ORDER BY at;
    INSERT INTO messages (id, conversation_id, turn_id, role, outcome, text, citations, created_at)
        SELECT gen_random_uuid(), id, id, role, CASE role WHEN 'agent' THEN 'order_status' END,
               'Where is it?', '[]', at
        FROM past, unnest('{{customer,agent}}'::text[]) role
"""
# Copies with their words and vectors scrambled, so that none of them is an answer.
ARTICLES = """
    CREATE TEMP TABLE copies AS
        SELECT 'copy-' || n id,
            (array(SELECT digest FROM articles WHERE id NOT LIKE 'copy-%'))[1 + n % 17] original
        FROM generate_series({first} / 100, {last} / 100) n;
    INSERT INTO articles (id, digest, title, body) SELECT id, id, id, id FROM copies;
    INSERT INTO chunks (article_digest, recipe, position, headings, text, excerpt, vector)
        SELECT id, recipe, position, '{{}}', reverse(text), reverse(excerpt),
               substr(vector, 769) || substr(vector, 1, 768)
        FROM copies JOIN chunks ON article_digest = original;
    UPDATE help_center SET revision = revision + 1
"""
APPROVED = """
    INSERT INTO approvals (id, status, conversation_id, turn_id, order_id, customer_email, currency,
        amount_minor, rule, breakdown, policy_version, required_role, requested_at, traceparent,
        approved_minor, decided_by, decided_at, payout_status)
    SELECT gen_random_uuid(), 'approved', gen_random_uuid(), gen_random_uuid(), 'OLD-' || n,
        'past' || n || '@example.com', 'USD', 8000, 'Rule', '[]', 'v', 'reviewer',
        now() - n * interval '5 min', '', 8000, 'bench', now() - n * interval '5 min', 'succeeded'
    FROM generate_series({first} / 10, {last} / 10) n
"""
WAITING = """
    INSERT INTO approvals (id, order_id, customer_email, currency, amount_minor, rule, breakdown,
        policy_version, required_role, requested_at, traceparent, summary, kind, assigned_to)
    SELECT gen_random_uuid(), 'NEW-' || n, 'new' || n || '@example.com', 'USD', 1000 + n, 'Rule',
        '[]', 'v', CASE n % 20 WHEN 0 THEN 'lead' ELSE 'reviewer' END, now() - n * interval '1 s',
        '', 'change NEW-' || n, CASE n % 7 WHEN 0 THEN 'exchange' ELSE 'refund' END,
        CASE n % 50 WHEN 0 THEN 'viewer' END
    FROM generate_series(1, 6000) n;
    INSERT INTO tickets (id, status, customer_email, reason, priority, note, closest_articles,
        silences_agent, opened_at, taken_by)
    SELECT gen_random_uuid(), 'open', 'new' || n || '@example.com', 'no_answer', 'P' || 1 + n % 3,
        repeat('Where is it? ', 40), '[]', false, now() - n * interval '2 s',
        CASE n % 50 WHEN 0 THEN 'viewer' END
    FROM generate_series(1, 3000) n;
    INSERT INTO drafts (id, status, conversation_id, turn_id, customer_email, question, text,
        sources, confidence, failed_checks, proposed_at)
    SELECT gen_random_uuid(), 'pending', gen_random_uuid(), gen_random_uuid(),
        'new' || n || '@example.com', 'Where is it?', 'On its way.', '[]', 0.5, '[]',
        now() - n * interval '6 s'
    FROM generate_series(1, 1000) n
"""


def run():
    with scratch_stack(rate_limited=True) as scratch:
        shop = BenchShop(scratch.stack)
        yield "demo shop", latencies(shop)
        yield "memory in MB", memory(scratch)
        yield "event streams", streams(scratch, shop)
        for first, last in ((100, 99_999), (100_000, 1_000_099)):
            for service, script in (
                (REFUNDS, ORDERS),
                (GATEWAY, CONVERSATIONS),
                (RETRIEVER, ARTICLES),
                (APPROVALS, APPROVED),
            ):
                with psycopg.connect(admin_url(scratch, service), autocommit=True) as db:
                    db.execute(script.format(first=first, last=last))
                    db.execute("VACUUM ANALYZE")
                    db.execute("CHECKPOINT")
            scratch.stack.call(
                RETRIEVER, "POST", "/articles/search", json={"text": "hello"}, timeout=None
            )
            yield (
                f"{round(last, -3):,} orders and messages, {last // 100:,} articles",
                latencies(shop),
            )
        yield "console with 100,000 past refunds and 10,000 waiting items", console(scratch)


def latencies(shop):
    def timed(kind):
        times = [milliseconds(one.ask, kind) for one in shop.new_customers(50) for _ in range(4)]
        return percentiles(times[WARM_UP:])

    return {kind.name: timed(kind) for kind in (STATUS, CLEAR_QUESTION)}


def memory(scratch):
    pids = scratch.running["pids"]
    resident = {name: psutil.Process(pids[name][0]).memory_info().rss >> 20 for name in ServiceName}
    return resident | {"total": sum(resident.values())}


def streams(scratch, shop):
    [customer] = shop.new_customers(1)
    customer.ask(STATUS)
    talk, address = customer.conversation_id, urlsplit(scratch.stack.gateway_url)
    request = f"GET /v1/conversations/{talk}/events HTTP/1.1\r\nHost: gateway\r\n"
    request += f"Authorization: Bearer {customer.token}\r\n\r\n"
    with ExitStack() as sockets, psycopg.connect(admin_url(scratch), autocommit=True) as db:
        for _ in range(STREAMS):
            stream = sockets.enter_context(
                socket.create_connection((address.hostname, address.port))
            )
            stream.sendall(request.encode())
            received = b""
            while b"order_status" not in received:
                more = stream.recv(4096)
                assert more, "the stream ended"
                received += more
        states = db.execute(
            "SELECT state, count(*) FROM pg_stat_activity WHERE usename = 'gateway' GROUP BY state"
        )
        return {
            "open": STREAMS,
            "connections": dict(states),
            "gateway_mb": memory(scratch)[GATEWAY],
        }


def console(scratch):
    person = scratch.stack.call(
        APPROVALS, "POST", "/reviewers", json={"name": "viewer", "role": "admin"}
    )
    with psycopg.connect(admin_url(scratch, APPROVALS), autocommit=True) as db:
        db.execute(WAITING)
        db.execute("VACUUM ANALYZE")
        [ticket] = db.execute("SELECT id FROM tickets LIMIT 1").fetchone()
    with httpx2.Client(
        base_url=scratch.stack.approvals_url, trust_env=False, timeout=60
    ) as browser:
        browser.post("/v1/session", json={"name": "viewer", "password": person["password"]})

        def median(path):
            times = [
                milliseconds(lambda _: browser.get(path).raise_for_status(), n) for n in range(7)
            ]
            return percentiles(times)["p50_ms"]

        pages = ("", "/history", "/search?q=old-5000", "/dashboard")
        pages += ("?owner=me", "?kind=exchange", "?lead=true", "?page=100", f"/tickets/{ticket}")
        return {f"/console{page}": median(f"/console{page}") for page in pages}
