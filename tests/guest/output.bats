#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Replacing files, where it takes a full disk, a mount or another user to show.

load guest

@test "an old report or capture outlives a full disk and a killed recorder" {
	guest --cpus 1 <<-'EOF'
		load_latmon
		latmon record -o /tmp/run --duration 10ms
		mkdir /tmp/small
		mount -t tmpfs -o size=12k none /tmp/small
		echo precious | tee /tmp/small/old killed.txt >/dev/null
		attempt page latmon report /tmp/run --format html -o /tmp/small/old
		ls /tmp/small >left.txt
		attempt full latmon record -f -o /tmp/small/old --period 100ms
		cp /tmp/small/old old.txt
		latmon record -f -o killed.txt -- sh -c 'sleep 1.5; kill -KILL $PPID' || (($? == 137))
		for draft in /tmp/small/old.* killed.txt.*; do
			latmon report $draft --json || true
		done >drafts.jsonl
	EOF
	check '($old, $killed | is("precious\n")), ($left | is("old\n"))'
	check '($page, $full | is(1)), ($page_err, $full_err | mentions("No space left"))'
	check '($full_err | mentions("is in /tmp/small/old.")), ($drafts | map(.capture.cut) | is([true, true]))'
}

@test "a replaced file keeps its owner, and write permission alone decides who may replace it" {
	guest --cpus 1 <<-'EOF'
		cp "$(command -v latmon)" "$SOURCE/tests/samples/version1.latmon" /tmp
		report=(/tmp/latmon report /tmp/version1.latmon -o)
		nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)
		mkdir -m 755 /tmp/closed
		mkdir -m 777 /tmp/open
		mkdir -m 1777 /tmp/sticky
		seq 9999 | tee /tmp/{closed,open,sticky}/file /tmp/{owned,mounted,source} >/dev/null
		chmod 666 /tmp/{closed,sticky}/file
		chown 12:34 /tmp/owned
		mount --bind /tmp/source /tmp/mounted
		"${report[@]}" /tmp/owned
		"${report[@]}" /tmp/mounted
		"${nobody[@]}" "${report[@]}" /tmp/closed/file
		"${nobody[@]}" "${report[@]}" /tmp/sticky/file
		attempt denied "${nobody[@]}" "${report[@]}" /tmp/open/file
		for file in /tmp/{closed,sticky}/file /tmp/source; do cmp /tmp/owned $file; done
		stat -c %u:%g /tmp/owned /tmp/sticky/* >owners.txt
	EOF
	check '($owners | is("12:34\n0:0\n")), ($denied | is(1)), ($denied_err | mentions("Permission denied"))'
}
