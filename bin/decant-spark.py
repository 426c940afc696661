#!/usr/bin/env python3
"""Runs a decant job on Spark: spark-submit [SPARK OPTIONS] decant-spark.py JOB [OPTIONS]

The driver plans and commits, and each Spark task runs one `decant task`. The program travels with
the job. docs/scaling.md has the details.
"""

# One file, since spark-submit uploads only that, and for any Python from 3.7 on.
from __future__ import annotations

import argparse
import contextlib
import ctypes
import fcntl
import json
import os
import re
import signal
import subprocess
import sys
import tarfile
import tempfile
import uuid
from collections import deque
from pathlib import Path
from typing import IO, Any, Iterator  # noqa: UP035

EXIT_FAILED = 1
EXIT_STOPPED = 143
PR_SET_PDEATHSIG = 1

# What decant loads only when a job needs it. The loader skips those that the driver lacks.
OPTIONAL_LIBRARIES = [
    "libpq.so.5",
    "libmariadb.so.3",
    "libsqlite3.so.0",
    "libodbc.so.2",
    "libcurl.so.4",
    "libgssapi_krb5.so.2",
    "libcrypto.so.3",
    "libcrypto.so.1.1",
]
# The parts of glibc work only with their own host's loader.
GLIBC = re.compile(r"(ld-linux.*|lib(c|m|dl|rt|pthread|resolv|util|anl|mvec))\.so")
SHIPPED_FILES = ["KRB5_CONFIG", "SSL_CERT_FILE"]
SHIPPED_VARIABLES = ["HADOOP_USER_NAME", "HADOOP_PROXY_USER", "NLS_LANG", "PGPASSWORD"]
JAVA_PROPERTIES = {"java.security.krb5.conf": "KRB5_CONFIG", "HADOOP_USER_NAME": "HADOOP_USER_NAME"}
SECRET_NAME = re.compile(r"(password|passwd|pwd|secret|accesskey|secretkey|token)$", re.IGNORECASE)


class Failure(Exception):
    """Ends the job with a message for the user."""


def secret_file(content: bytes = b"") -> IO[bytes]:
    """A file with no name, so that nothing is left of it however the process ends."""
    file = tempfile.TemporaryFile()  # noqa: SIM115
    file.write(content)
    file.flush()
    return file


def path_of(file: IO[bytes]) -> str:
    return f"/proc/self/fd/{file.fileno()}"


def start(command: list[str], files: list[IO[bytes]], **options: Any) -> subprocess.Popen[bytes]:
    """Spark kills Python without warning, and decant must then stop too."""
    prctl = ctypes.CDLL(None).prctl
    return subprocess.Popen(
        command,
        pass_fds=[file.fileno() for file in files],
        preexec_fn=lambda: prctl(PR_SET_PDEATHSIG, int(signal.SIGTERM)),
        **options,
    )


def unpack(kit: Path) -> Path:
    """Once for all the tasks of an executor. Spark removes the folder with the application's."""
    home = kit.with_suffix("")
    with open(f"{home}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not home.exists():
            partial = tempfile.mkdtemp(dir=kit.parent)
            with tarfile.open(kit) as archive:
                archive.extraction_filter = getattr(tarfile, "tar_filter", None)
                archive.extractall(partial)
            os.rename(partial, home)
    return home


class TaskRunner:
    """Runs on the executors. It travels inside Spark's task, which no log or page shows."""

    def __init__(self, kit_name: str, job: bytes, tokens: bytes, flags: list[str]) -> None:
        self.kit_name = kit_name
        self.job = job
        self.tokens = tokens
        self.flags = flags
        self.variables = {
            name: os.environ[name] for name in SHIPPED_VARIABLES if name in os.environ
        }

    def environment(self, home: Path) -> dict[str, str]:
        environment = dict(os.environ, **self.variables)
        # The job holds the driver's site defaults and plugins, and no worker's may differ.
        environment.pop("DECANT_CONFIG", None)
        environment.pop("DECANT_PLUGIN_PATH", None)
        environment.update({path.name: str(path) for path in (home / "env").glob("*")})
        folders = [str(home / "lib"), os.environ.get("LD_LIBRARY_PATH")]
        environment["LD_LIBRARY_PATH"] = ":".join(filter(None, folders))
        return environment

    def __call__(self, task: int) -> bytes:
        from pyspark import SparkFiles

        files_folder = Path(SparkFiles.getRootDirectory()).resolve()
        home = unpack(files_folder / self.kit_name)
        environment = self.environment(home)
        with secret_file(self.job) as job, secret_file(self.tokens) as tokens, secret_file() as out:
            if self.tokens:
                environment["HADOOP_TOKEN_FILE_LOCATION"] = path_of(tokens)
            operands = [path_of(job), str(home / "plan"), str(task)]
            process = start(
                [str(home / "bin" / "decant"), "task", *operands, *self.flags],
                [job, tokens],
                env=environment,
                cwd=files_folder,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=subprocess.PIPE,
            )
            last_lines: deque[str] = deque(maxlen=6)
            for line in process.stderr or ():
                last_lines.append(line.decode(errors="replace").rstrip())
                print(f"decant task {task}: {last_lines[-1]}", file=sys.stderr, flush=True)
            if process.wait() != 0:
                said = "\n".join(last_lines)
                raise Failure(f"task {task} ended with code {process.returncode}\n{said}")
            out.seek(0)
            return out.read()


def find_plugins(home: Path) -> dict[str, Path]:
    names = os.environ.get("DECANT_PLUGIN_PATH", "").split(":")
    folders = [Path(name) for name in names if name] + [home / "plugin"]
    return {path.name: path for folder in reversed(folders) for path in folder.glob("*.so")}


def find_libraries(program: Path, plugins: list[Path]) -> dict[str, Path]:
    """Asks the loader, as ldd does, which files this host would use."""
    preload = ":".join([*OPTIONAL_LIBRARIES, *(str(path.resolve()) for path in plugins)])
    listing = subprocess.run(
        [program],
        env=dict(os.environ, LD_TRACE_LOADED_OBJECTS="1", LD_PRELOAD=preload),
        capture_output=True,
        text=True,
    ).stdout
    found = re.findall(r"^\t([^/\s]+) => (/.*) \(0x", listing, re.MULTILINE)
    return {name: Path(path).resolve() for name, path in found if not GLIBC.match(name)}


def list_kit(program: Path, plan: Path) -> dict[str, Path]:
    """What the workers get, by its path there. A file in env/ is named for its variable."""
    home = program.parent.parent
    plugins = find_plugins(home)
    libraries = find_libraries(program, list(plugins.values()))
    if any(path.parent == home / "lib" for path in libraries.values()):
        # A release keeps its modules and time zones there too.
        libraries.update({path.name: path for path in (home / "lib").iterdir()})

    kit = {"bin/decant": program, "plan": plan}
    kit.update({f"lib/{name}": path for name, path in libraries.items()})
    kit.update({f"plugin/{name}": path for name, path in plugins.items()})
    for name in SHIPPED_FILES:
        if os.path.isfile(os.environ.get(name, "")):
            kit[f"env/{name}"] = Path(os.environ[name])
    hadoop = os.environ.get("HADOOP_CONF_DIR")
    if not hadoop and os.environ.get("HADOOP_HOME"):
        hadoop = os.path.join(os.environ["HADOOP_HOME"], "etc", "hadoop")
    for path in Path(hadoop).glob("*.xml") if hadoop else ():
        # The two files that decant reads may include others. ssl-*.xml hold only passwords.
        if os.access(path, os.R_OK) and not path.name.startswith("ssl-"):
            kit[f"env/HADOOP_CONF_DIR/{path.name}"] = path
    return kit


def pack_kit(program: Path, plan: Path) -> Path:
    # Some versions of Spark unpack a file whose name ends in .tar, and some do not.
    kit = plan.with_name(f"decant-{uuid.uuid4().hex}.kit")
    with tarfile.open(kit, "w", dereference=True) as archive:
        for name, path in list_kit(program, plan).items():
            archive.add(path, name)
    return kit


def delegation_tokens(spark: Any) -> bytes:
    """The driver's HDFS tokens as a token file. Spark gives them only to the executors' JVMs."""
    hadoop = spark._jvm.org.apache.hadoop
    if not hadoop.security.UserGroupInformation.isSecurityEnabled():
        return b""
    user = hadoop.security.UserGroupInformation.getCurrentUser()
    held = user.getCredentials()
    if user.hasKerberosCredentials():
        # YARN and Kubernetes have fetched these already. A standalone master fetches none.
        settings = spark._jsc.hadoopConfiguration()
        others = spark.getConf().get("spark.kerberos.access.hadoopFileSystems", "")
        for url in ["/", *others.replace(",", " ").split()]:
            files = hadoop.fs.Path(url).getFileSystem(settings)
            files.addDelegationTokens(user.getShortUserName(), held)

    chosen = hadoop.security.Credentials()
    for token in held.getAllTokens().toArray():
        if "HDFS" in token.getKind().toString():
            chosen.addToken(token.getService(), token)
    if chosen.numberOfTokens() == 0:
        return b""
    java = spark._jvm.java.io
    stored = java.ByteArrayOutputStream()
    chosen.writeTokenStorageToStream(java.DataOutputStream(stored))
    return bytes(stored.toByteArray())


class Driver:
    """The steps that run on the driver. Their messages go straight to the user."""

    def __init__(self, options: argparse.Namespace, scratch: Path, tokens: bytes) -> None:
        self.options = options
        self.plan = scratch / "plan"
        self.results = scratch / "results"
        self.task_count = 0
        self.tokens = secret_file(tokens)
        self.environment = dict(os.environ)
        if tokens:
            self.environment["HADOOP_TOKEN_FILE_LOCATION"] = path_of(self.tokens)
        # Under the job's own name, which messages and the site's receipts carry.
        self.packed_job = secret_file()
        self.job = scratch / "job" / Path(options.job).name
        self.job.parent.mkdir()
        self.job.symlink_to(path_of(self.packed_job))

    def start(self, *words: str | Path, **options: Any) -> subprocess.Popen[bytes]:
        command = [str(word) for word in (self.options.program, *words)]
        return start(command, [self.packed_job, self.tokens], env=self.environment, **options)

    def flags(self, *names: str) -> list[str]:
        given = {name: getattr(self.options, name.replace("-", "_")) for name in names}
        flags = [f"--{name}={value}" for name in names for value in given[name] or ()]
        return flags + ["--datax"] * self.options.datax

    @contextlib.contextmanager
    def planning(self) -> Iterator[None]:
        """The source's snapshot lasts as long as this does."""
        flags = self.flags("define", "define-file", "tasks", "run-key", "log-level")
        words = ["plan", "--hold", "--pack", path_of(self.packed_job), *flags, "--"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with self.start(*words, self.options.job, **pipes) as planner:
            assert planner.stdout
            plan = planner.stdout.read()
            if plan:
                self.plan.write_bytes(plan)
                self.task_count = json.loads(plan.partition(b"\n")[0])["tasks"]
            elif planner.wait() != 0:
                raise Failure("the job could not be planned")
            yield

    def commit(self, results: list[bytes]) -> None:
        self.results.write_bytes(b"".join(results))
        flags = self.flags("receipt", "rejects", "log-level")
        self.options.receipt = None  # From here on it is the commit's to write.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)  # A commit that has begun is finished.
        if self.start("commit", self.job, self.plan, self.results, *flags).wait() != 0:
            raise Failure("the commit failed")

    def abort(self) -> None:
        """This takes back nothing that is published, so it is always safe to ask."""
        if self.task_count > 0:
            self.start("commit", "--abort", self.job, self.plan, *self.flags()).wait()


def run_tasks(spark: Any, driver: Driver, tokens: bytes) -> list[bytes]:
    from py4j.protocol import Py4JJavaError

    kit = pack_kit(driver.options.program, driver.plan)
    spark.addFile(str(kit))
    flags = [f"--cores={spark.getConf().get('spark.task.cpus', '1')}", *driver.flags("log-level")]
    runner = TaskRunner(kit.name, driver.packed_job.read(), tokens, flags)
    spark.setJobDescription(f"decant {driver.job.name}")
    try:
        return list(
            spark.parallelize(range(driver.task_count), driver.task_count).map(runner).collect()
        )
    except Py4JJavaError as error:
        message = error.java_exception.getMessage() or str(error)
        ours = re.search(r"Failure: (task \d+ ended.*?)\n\n", message, re.DOTALL)
        raise Failure(
            ours.group(1) if ours else message.partition("\nDriver stacktrace")[0]
        ) from None


def create_report(path: str, kind: str, first_key: str, mode: int) -> None:
    """As in decant, a slip on the command line must not cost the job file or its input."""
    if os.path.isfile(path):
        with open(path, "rb") as old:
            beginning = b"".join(old.read(256).split())
        if os.path.getsize(path) > 0 and not beginning.startswith(f'{{"{first_key}"'.encode()):
            sys.exit(f'error: "{path}" is not a {kind}, so it is not overwritten')
    os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode))


def note_status(options: argparse.Namespace, status: str, **keys: Any) -> None:
    """The receipt of a job that has no commit to write one."""
    for path in (options.receipt or [])[-1:]:
        Path(path).write_text(json.dumps({"status": status, **keys}, indent=2) + "\n")


def run_job(spark: Any, options: argparse.Namespace, scratch: Path) -> None:
    # Executors run as another user, who could not write to the staging.
    os.environ.setdefault("HADOOP_USER_NAME", spark.sparkUser())
    tokens = delegation_tokens(spark)
    driver = Driver(options, scratch, tokens)
    try:
        with driver.planning():
            results = run_tasks(spark, driver, tokens) if driver.task_count > 0 else []
        if results:
            driver.commit(results)
        else:
            note_status(options, "succeeded", recovered=True)
    except BaseException:
        driver.abort()
        raise


def find_program() -> Path:
    folder = Path(__file__).resolve().parent
    return folder / "decant" if (folder / "decant").exists() else folder.parent / "build" / "decant"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("job", metavar="JOB", help="the job file")
    for *flags, value, meaning in [
        ("-D", "--define", "NAME=VALUE", "set the job's variable ${NAME}"),
        ("--define-file", "FILE", "set variables from lines of NAME=VALUE"),
        ("--tasks", "COUNT", "aim for this many tasks, and not one per channel"),
        ("--run-key", "KEY", "copy nothing if the target has taken this key before"),
        ("--receipt", "FILE", "write counts and exact totals as JSON"),
        ("--rejects", "FILE", "write each dirty row as a line of JSON"),
        ("--log-level", "LEVEL", "debug, info, warn or error"),
    ]:
        parser.add_argument(*flags, metavar=value, help=meaning, action="append")
    parser.add_argument("--datax", action="store_true", help="take DataX's time zone, GMT+8")
    parser.add_argument("--program", type=Path, default=find_program(), help="decant's path")
    options = parser.parse_args()

    options.program = options.program.resolve()
    if not os.access(options.program, os.X_OK) or options.program.is_dir():
        parser.error(f"there is no program at {options.program}; name it with --program")
    if options.job == "-":
        parser.error("JOB must be a file: spark-submit passes on no standard input")
    for definition in options.define or ():
        name, _, value = definition.partition("=")
        if SECRET_NAME.search(name):
            parser.error(f"Spark's UI shows the command line: give {name} in a --define-file")
        if name in JAVA_PROPERTIES:
            os.environ[JAVA_PROPERTIES[name]] = value
    return options


@contextlib.contextmanager
def spark_context() -> Iterator[Any]:
    """It must outlast the commit, since YARN cancels the tokens of an application that ends."""
    from pyspark import SparkContext

    spark = SparkContext()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    try:
        yield spark
    finally:
        with contextlib.suppress(Exception):  # A scheduler would repeat a job that had committed.
            spark.stop()


def main() -> int:
    options = parse_options()
    try:
        # Now, since a bad path would otherwise fail the job after all its work.
        for path in (options.receipt or [])[-1:]:
            create_report(path, "receipt", "status", 0o666)
        note_status(options, "running")
        for path in (options.rejects or [])[-1:]:
            create_report(path, "rejects file", "source", 0o600)
    except OSError as error:
        sys.exit(f'error: could not create "{error.filename}": {error.strerror}')
    try:
        with tempfile.TemporaryDirectory(prefix="decant-") as scratch, spark_context() as spark:
            run_job(spark, options, Path(scratch))
        return 0
    except KeyboardInterrupt:
        message, code = "the job was stopped", EXIT_STOPPED
    except Exception as error:
        message, code = str(error), EXIT_FAILED
    print(f"error: {message}", file=sys.stderr)
    note_status(options, "failed", error={"message": message})
    return code


if __name__ == "__main__":
    sys.exit(main())
