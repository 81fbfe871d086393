# SPDX-License-Identifier: GPL-2.0
# Judges one file's TAP output. Prints a line for the file, then its skips and failures with their
# diagnostics, and writes "passed failed skipped dropped" to the file that `counts` names.

/^1\.\.[0-9]+/ { planned += substr($1, 4); next }
# cmocka reports a skip as "not ok".
/^(not )?ok [0-9].*# *(SKIP|skip)/ { skipped++; details = details "    " $0 "\n"; next }
/^# timing check dropped$/ { dropped++; next }
/^ok [0-9]/ { passed++; next }
/^not ok [0-9]/ { failed++ }
{ details = details "    " $0 "\n" }

END {
	reported = passed + failed + skipped
	if (reported != planned || (status && !failed) || (!reported && !filtered)) {
		details = details sprintf("    %d of %d results, exit status %d\n", reported, planned,
					  status)
		failed++
	}
	print passed + 0, failed + 0, skipped + 0, dropped + 0 >counts
	if (passed + failed + skipped)
		printf "%-4s %s: %d of %d in %d s%s\n%s", failed ? "FAIL" : "ok", title, passed,
		       passed + failed + skipped, seconds,
		       dropped ? ", " dropped " timing checks dropped" : "", failed || skipped ? details : ""
}
