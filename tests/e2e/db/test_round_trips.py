"""What a job asks of its source beside the rows, since each request waits for the network."""

from urllib.parse import urlsplit

import pytest

from e2e.db.relay import Relay
from harness import job, text_lines, text_writer

PLAIN = {"mariadb": "?useSSL=false", "postgres": "?sslmode=disable"}
LOGIN_MARK = {"mariadb": b"net_write_timeout", "postgres": b"application_name"}


@pytest.mark.only("mariadb", "postgres")
def test_one_login_serves_the_checks_and_the_rows(decant, db, target):
    table = db.table("id {int}", [(1,)])
    address = urlsplit(db.url.removeprefix("jdbc:"))
    with Relay(address.port) as relay:
        url = f"jdbc:{address.scheme}://127.0.0.1:{relay.port}{address.path}{PLAIN[db.name]}"
        decant.run(job(db.reader(table, url=url), text_writer(target))).ok()
    assert text_lines(target) == ["1"]
    assert relay.sent.count(LOGIN_MARK[db.name]) == 1


@pytest.mark.only("mariadb")
def test_a_session_that_opens_a_transaction_does_not_hold_up_pre_sql(decant, db):
    source, copy = db.table("id {int}", [(1,)]), db.table("id {int}")
    reader = db.reader(source, session=["SET autocommit = 0", f"SELECT * FROM {source}"])
    refill = [f"TRUNCATE TABLE {source}", f"INSERT INTO {source} VALUES (2)"]
    decant.run(job(reader, db.writer(copy, preSql=refill, atomic=False))).ok()
    assert db.rows(copy) == [(2,)]
