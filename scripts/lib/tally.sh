# shellcheck shell=bash
# Counts what passed, failed and was skipped, across the scripts of one run. Needs common.sh.

# Only the outermost script owns the tally, and prints its sum.
owns_tally=false
if [[ -z ${DECANT_TALLY:-} ]]; then
    DECANT_TALLY=$(mktemp)
    export DECANT_TALLY
    owns_tally=true
    trap 'rm -f "$DECANT_TALLY"' EXIT
fi
has_failed=false

# tally PASSED FAILED SKIPPED TITLE: the title of skipped tests is the reason.
tally() {
    echo "$*" >>"$DECANT_TALLY"
    (($2 == 0)) || has_failed=true
}

heading() { printf '== [%d:%02d] %s\n' $((SECONDS / 60)) $((SECONDS % 60)) "$*"; }

# check TITLE COMMAND...: counts COMMAND as one test. Errors do not stop a function run this way.
check() {
    heading "$1"
    if "${@:2}"; then tally 1 0 0 "$1"; else tally 0 1 0 "$1"; fi
}

# finish: the last command of a script. Succeeds only if nothing failed.
finish() {
    if $owns_tally; then
        awk '{ passed += $1; failed += $2; skipped += $3; title = substr($0, length($1 $2 $3) + 4) }
             $2 { print "FAILED: " title }
             $3 { print "SKIPPED " $3 ": " title }
             END {
                 printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped
                 exit failed > 0
             }' "$DECANT_TALLY" || has_failed=true
    fi
    ! $has_failed
}
