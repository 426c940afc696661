"""The staged commit on a real cluster."""

import signal
import threading

import pytest

from e2e.hdfs.cluster import line_reader, line_writer, lines, save, upload
from e2e.hdfs.proxy import RpcRelay, WebRelay, once
from harness import job, stream_reader, text_reader, text_writer, wait_until

ROUTES = pytest.mark.parametrize("route", ["url", "web"])
OLD = ["old row"]


def old_table(cluster):
    folder = cluster.folder()
    cluster.put(f"{folder}/part__old", OLD)
    return folder


def failing(tmp_path, url, folder):
    """Writes more than a block, and then meets a dirty row."""
    source = save(tmp_path / "bad", [*range(10**17, 10**17 + 120_000), "abc"])
    return job(text_reader(source, ["long"]), line_writer(url, folder))


@ROUTES
def test_a_source_that_fails_half_way_changes_nothing(decant, hdfs, tmp_path, route):
    folder = old_table(hdfs)

    decant.run(failing(tmp_path, getattr(hdfs, route), folder)).failed("abc")

    assert hdfs.tree(folder) == [f"{folder}/part__old"]
    assert hdfs.lines(folder) == OLD


@ROUTES
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_queries_see_the_old_rows_during_and_after_a_stopped_load(
    decant, hdfs, source, route, stop
):
    url, folder = getattr(hdfs, route), old_table(hdfs)
    endless = stream_reader([("string", "x" * 100)], count=10**12)
    running = decant.start(job(endless, line_writer(url, folder), speed={"record": 20_000}))
    wait_until(lambda: any("part__" in path and ".decant" in path for path in hdfs.tree(folder)))
    assert hdfs("dfs", "-cat", f"{folder}/[^._]*").splitlines() == OLD

    result = running.stop(stop)

    assert hdfs("dfs", "-cat", f"{folder}/[^._]*").splitlines() == OLD
    if stop == signal.SIGTERM:
        assert result.code == 143
    else:
        decant.run(upload(source, url, folder)).ok()
    assert len(hdfs.tree(folder)) == 1


@pytest.mark.parametrize("slash", ["", "/"])
def test_truncate_spares_other_names_and_the_next_table(decant, hdfs, source, tmp_path, slash):
    database = hdfs.folder()
    hdfs("dfs", "-mkdir", f"{database}/t", f"{database}/t2")
    for path in ("t/ord__1", "t/other__1", "t2/ord__1"):
        hdfs.put(f"{database}/{path}", [path])
    before = hdfs.tree(database)

    decant.run(failing(tmp_path, hdfs.url, f"{database}/t{slash}")).failed("abc")
    assert hdfs.tree(database) == before
    decant.run(upload(source, hdfs.url, f"{database}/t{slash}", fileName="ord")).ok()

    assert hdfs.lines(database) == [*lines(25_000), "t/other__1", "t2/ord__1"]
    assert len(hdfs.tree(database)) == len(before)


@pytest.mark.parametrize("mode", ["append", "truncate"])
def test_two_jobs_that_reach_the_lock_together(decant, hdfs, proxy, tmp_path, mode):
    folder = hdfs.folder()
    both_have_written = threading.Barrier(2, timeout=180)

    def start(tag):
        def wait_for_the_other(call):
            both_have_written.wait()
            return call.forward()

        hook = once(
            lambda call: call.method == "complete" and call.names("part__"), wait_for_the_other
        )
        url = f"hdfs://{proxy(RpcRelay, hdfs.url, hook).address}"
        return decant.start(upload(save(tmp_path / tag, [tag]), url, folder, writeMode=mode))

    for running in [start("a"), start("b")]:
        running.wait().ok()

    assert sorted(hdfs.lines(folder)) in ([["a", "b"]] if mode == "append" else [["a"], ["b"]])


def test_overwrite_moves_old_files_to_the_users_trash(decant, hdfs, source):
    folder = old_table(hdfs)
    hdfs("dfs", "-mkdir", "-p", "/user/ana")
    hdfs("dfs", "-chown", "ana", "/user/ana")

    decant.run(
        upload(source, hdfs.url, folder, writeMode="overwrite"), env={"HADOOP_USER_NAME": "ana"}
    ).ok()

    assert hdfs.lines(folder) == lines(25_000)
    assert hdfs.lines(f"/user/ana/.Trash/Current{folder}") == OLD


def assert_recovers(decant, hdfs, result, folder):
    assert result.receipt["status"] == "commit_pending"
    decant("recover", hdfs.url + folder).ok()
    assert hdfs.lines(folder) == lines(25_000)
    assert len(hdfs.tree(folder)) == 1


def test_a_refused_rename_keeps_the_old_rows_and_the_new(decant, hdfs, proxy, source):
    folder = old_table(hdfs)
    hook = once(
        lambda call: call.method == "rename2" and call.names(f"{folder}/part__"),
        lambda call: call.answer_failure("rename failed"),
    )
    url = f"hdfs://{proxy(RpcRelay, hdfs.url, hook).address}"

    result = decant.run(upload(source, url, folder)).failed("rename failed")

    assert hdfs.lines(folder) == OLD
    assert_recovers(decant, hdfs, result, folder)


def test_a_delete_answered_with_false_fails_the_job(decant, hdfs, proxy, source):
    folder = old_table(hdfs)

    def refuse(call):
        return call.answer_false() if call.method == "delete" else call.forward()

    url = f"hdfs://{proxy(RpcRelay, hdfs.url, refuse).address}"

    result = decant.run(upload(source, url, folder)).failed('answered "false"')

    assert_recovers(decant, hdfs, result, folder)


@pytest.mark.parametrize("op", ["RENAME", "DELETE"])
def test_false_from_webhdfs_fails_the_job(decant, hdfs, proxy, source, op):
    folder = old_table(hdfs)

    def refuse(request):
        is_hit = request.op == op and (op == "DELETE" or "part__" in request.path)
        return request.answer_false() if is_hit else request.forward()

    url = f"webhdfs://{proxy(WebRelay, hdfs.web, refuse).address}"

    result = decant.run(upload(source, url, folder)).failed('answered "false"')

    assert hdfs.lines(folder) == (OLD if op == "RENAME" else lines(25_000))
    assert_recovers(decant, hdfs, result, folder)


def test_webhdfs_outlives_the_loss_of_every_first_reply_to_a_change(decant, hdfs, proxy, source):
    folder = old_table(hdfs)
    seen = set()

    def lose_first_reply(request):
        reply = request.forward()
        if request.command == "GET" or request.path in seen:
            return reply
        seen.add(request.path)
        return None

    url = f"webhdfs://{proxy(WebRelay, hdfs.web, lose_first_reply).address}"
    settings = {"ipc.client.connect.retry.interval": 0}

    decant.run(upload(source, url, folder, hadoopConfig=settings)).ok()

    assert any("RENAME" in path for path in seen)
    assert hdfs.lines(folder) == lines(25_000)
    assert len(hdfs.tree(folder)) == 1


def test_httpfs_cannot_move_a_claim_into_a_lock_that_was_just_taken(
    decant, hdfs, gateway, proxy, source
):
    folder = hdfs.folder()
    lock = f"{folder}/.decant-lock"
    seen_in_lock = []

    def let_a_rival_in(request):
        hdfs("dfs", "-mkdir", "-p", f"{lock}/rival")
        return request.forward()

    race = once(lambda call: call.op == "RENAME" and call.path.count("decant-lock"), let_a_rival_in)

    def hook(request):
        if race.fired and request.op == "LISTSTATUS_BATCH" and not seen_in_lock:
            seen_in_lock.append(hdfs.tree(lock))
            hdfs("dfs", "-rm", "-r", lock)
        return race(request)

    url = f"webhdfs://{proxy(WebRelay, gateway, hook).address}"
    decant.run(upload(source, url, folder)).ok()

    assert seen_in_lock == [[f"{lock}/rival"]]
    assert hdfs.lines(folder) == lines(25_000)


@ROUTES
@pytest.mark.parametrize(("quota", "limit"), [("-setSpaceQuota", "7m"), ("-setQuota", "4")])
def test_a_full_quota_is_named(decant, hdfs, source, route, quota, limit):
    folder = old_table(hdfs)
    hdfs("dfsadmin", quota, limit, folder)

    decant.run(upload(source, getattr(hdfs, route), folder)).failed("quota", "is exceeded")

    assert hdfs.tree(folder) == [f"{folder}/part__old"]


@ROUTES
def test_safe_mode_is_named(decant, ha, source, route):
    folder = old_table(ha)
    ha("dfsadmin", "-safemode", "enter")
    try:
        result = decant.run(upload(source, getattr(ha, route), folder, hadoopConfig=ha.nameservice))
    finally:
        ha("dfsadmin", "-safemode", "leave")

    result.failed("safe mode")
    assert ha.tree(folder) == [f"{folder}/part__old"]


@ROUTES
def test_new_files_are_no_more_open_than_those_they_replace(decant, hdfs, source, route):
    folder = old_table(hdfs)
    hdfs("dfs", "-chmod", "640", f"{folder}/part__old")

    decant.run(upload(source, getattr(hdfs, route), folder)).ok()

    assert hdfs("dfs", "-stat", "%a", f"{folder}/*").split() == ["640"]


@ROUTES
def test_one_cluster_under_two_urls_is_not_copied_into_itself(decant, hdfs, route):
    folder = old_table(hdfs)
    reader = line_reader(hdfs.url, folder)
    writer = line_writer(getattr(hdfs, route), f"{folder}/out", createPath=True)

    decant.run(job(reader, writer)).failed("its own output")

    assert hdfs.tree(folder) == [f"{folder}/part__old"]


@ROUTES
def test_a_file_that_grows_while_it_is_read_fails_the_job(decant, hdfs, source, target, route):
    path = f"{hdfs.folder()}/rows"
    hdfs.put(path, lines(100))
    reader = line_reader(getattr(hdfs, route), path)
    running = decant.start(job(reader, text_writer(target), speed={"channel": 1, "record": 50}))
    wait_until(lambda: any(target.glob(".decant-stage-*/*.part")))
    running.process.send_signal(signal.SIGSTOP)
    hdfs("dfs", "-appendToFile", source, path)
    running.process.send_signal(signal.SIGCONT)

    running.wait().failed(path, "has changed")
