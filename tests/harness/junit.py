"""Prints pytest's JUnit report as lines of a tally: "PASSED FAILED SKIPPED TITLE".

Each reason for skipping gets a line, as its title.
"""

import sys
from collections import Counter
from xml.etree import ElementTree

report, title = sys.argv[1:]
passed = failed = 0
reasons = Counter()
for case in ElementTree.parse(report).iter("testcase"):
    if case.find("failure") is not None or case.find("error") is not None:
        failed += 1
    elif (skipped := case.find("skipped")) is not None:
        reasons[" ".join(skipped.get("message", title).split())] += 1
    else:
        passed += 1

print(passed, failed, 0, title)
for reason, count in sorted(reasons.items()):
    print(0, 0, count, reason)
