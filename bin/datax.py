#!/bin/sh
# fmt: off
''':'
for python in python3 python python2; do
    command -v "$python" >/dev/null && exec "$python" "$0" "$@"
done
echo "datax.py needs Python 2.7 or 3. Without it, call: decant run --datax JOB" >&2
exit 1
'''
# fmt: on
# DataX's launcher, for Python 2.7 and 3: it turns DataX's flags into decant's, and becomes decant.
# The lines above are for the shell, since a host may have any one of those three commands.

import json
import optparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time

MYPY = False
if MYPY:
    from typing import List, NoReturn  # noqa: F401

EXIT_FAILED = 1
EXIT_NOT_ONE_JOB = 255
JOB_MAX_BYTES = 16 << 20
DOWNLOAD_SECONDS = 60
LOG_LEVELS = {"trace": "debug", "all": "debug", "warning": "warn", "off": "error"}
# datax-web, given heap settings too, sends both flags as one argument with this between them.
JOINED_PARAMS = '" "-p'


def fail(message):
    # type: (str) -> NoReturn
    sys.stdout.write("error: %s\n" % message)
    sys.exit(EXIT_FAILED)


def find_program():
    # type: () -> str
    here = os.path.dirname(os.path.realpath(__file__))
    installed = os.path.join(here, "decant")
    built = os.path.join(os.path.dirname(here), "build", "decant")
    for path in (installed, built):
        if os.access(path, os.X_OK):
            return path
    fail("decant is neither %s nor %s. In a checkout, run scripts/build." % (installed, built))


def make_parser():
    # type: () -> optparse.OptionParser
    parser = optparse.OptionParser(usage="%prog [options] job-url-or-path")
    add = parser.add_option
    add("-p", "--params", default="", help='variables, as -p "-Dday=2031-07-09 -Dtable=ledger"')
    add("-j", "--jvm", default="", help="JVM options, of which only -D means something here")
    add("-m", "--mode", default="standalone", help="any other mode needs --jobid, and runs alike")
    add("--jobid", default="-1", help="the job's number in the log")
    add("-L", "--loglevel", default="info", help="debug, info, warn or error")
    add("-l", "--logdir", help="a folder that gets a copy of the log")
    add("--run-key", help="copy nothing if the target has taken this key before")
    add("-d", "--debug", action="store_true", help="ignored, as there is no JVM to debug")
    add("-r", "--reader", help="with -w, print a job to fill in")
    add("-w", "--writer", help="with -r, print a job to fill in")
    add("-v", "--version", action="store_true", help="print decant's version")
    return parser


def definitions_in(flag, text):
    # type: (str, str) -> List[str]
    """Splits as a shell would, but expands nothing. No word is shown: one may be a password."""
    try:
        words = shlex.split(text)
    except ValueError:
        fail("the value of %s has a quote that is not closed" % flag)
    for number, word in enumerate(words, 1):
        if not word.startswith("-") and flag == "-p":
            fail("word %d of -p is not -Dname=value. Put a value with spaces in quotes." % number)
    named = [word[2:] for word in words if word.startswith("-D") and word[2:3] not in ("", "=")]
    return ["--define=" + (pair if "=" in pair else pair + "=") for pair in named]


def download_to_input(url):
    # type: (str) -> None
    if sys.version_info[0] >= 3:
        from urllib.request import urlopen
    else:
        from urllib2 import urlopen

    with tempfile.TemporaryFile() as job:
        try:
            response = urlopen(url, timeout=DOWNLOAD_SECONDS)
            job.write(response.read(JOB_MAX_BYTES + 1))
            promised = int(response.info().get("Content-Length", 0))
        except Exception as error:  # Only some say it without the URL, which may hold a password.
            cause = getattr(error, "reason", type(error).__name__)
            fail("could not fetch the job: %s" % cause)
        if job.tell() < min(promised, JOB_MAX_BYTES):  # Part of a YAML job may be a job too.
            fail("could not fetch the job: the answer is cut off")
        job.seek(0)
        job.flush()
        os.dup2(job.fileno(), 0)


def log_path(folder, job):
    # type: (str, str) -> str
    name = "%s-%s-%d.log" % (os.path.basename(job), time.strftime("%Y%m%d-%H%M%S"), os.getpid())
    return os.path.join(folder, name)


def print_template(reader, writer):
    # type: (str, str) -> int
    command = [find_program(), "plugins", "--template", reader, writer]
    try:
        template = json.loads(subprocess.check_output(command).decode("utf-8"))
    except subprocess.CalledProcessError as error:
        return error.returncode
    lines = [
        "decant, in place of DataX",
        "For every option, run: decant plugins %s; decant plugins %s" % (reader, writer),
        "Fill in this job, save it, and run: datax.py JOB.json",
        json.dumps(template, sort_keys=True, indent=4, separators=(",", ": ")),
    ]
    sys.stdout.write("\n\n".join(lines) + "\n")
    return 0


def run_arguments(options, job):
    # type: (optparse.Values, str) -> List[str]
    if options.mode != "standalone" and options.jobid == "-1":
        fail("a mode other than standalone needs --jobid")
    jvm, _, joined_params = options.jvm.partition(JOINED_PARAMS)
    level = options.loglevel.lower()
    arguments = ["run", "--datax", "--log-level=" + LOG_LEVELS.get(level, level)]
    arguments += definitions_in("-j", jvm) + definitions_in("-p", options.params or joined_params)
    if options.jobid != "-1":
        arguments.append("--job-id=" + options.jobid)
    if options.run_key is not None:
        arguments.append("--run-key=" + options.run_key)
    if job.lower().startswith(("http://", "https://")):
        download_to_input(job)
        if re.split("[?#]", job)[0].lower().endswith((".yaml", ".yml")):
            arguments.append("--yaml")
        job = "-"
    if options.logdir:
        arguments.append("--log=" + log_path(options.logdir, "job" if job == "-" else job))
    return arguments + ["--", job]


def main():
    # type: () -> int
    parser = make_parser()
    options, jobs = parser.parse_args()
    if options.reader and options.writer:
        return print_template(options.reader, options.writer)
    if len(jobs) != 1 and not options.version:
        parser.print_help()
        return EXIT_NOT_ONE_JOB
    arguments = ["--version"] if options.version else run_arguments(options, jobs[0])
    program = find_program()
    os.execv(program, [program] + arguments)


if __name__ == "__main__":
    sys.exit(main())
