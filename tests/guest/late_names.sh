# SPDX-License-Identifier: GPL-2.0
# Names that are read only for an incident are right, though the program has gone and its file is another.
# guest: bare
# slow guest: full
# slow guest: armv7
# shellcheck disable=SC2154
load_module

# The rival has been at it for longer than an unused file stays open, at a priority that harms nobody.
cat >"$tmp/scene" <<END
	cp $(which stage) $tmp/rival
	stage victim 45 every=5000 answer &
	victim=\$!
	$tmp/rival rival 0 every=500000 sign=30000 &
	usleep 11000000
	cp $(which napper) $tmp/next
	mv $tmp/next $tmp/rival
	chrt -f -p 70 \$\$
	for task in /proc/\$!/task/*; do chrt -f -p 60 \${task##*/}; done
	usleep 600000
	kill \$! \$victim
END
pmuread watch --task victim --threshold 10ms -o "$tmp/spikes.bin" --json -- sh "$tmp/scene" >"$tmp/verdict"
expect_eq "culprit" "$(jq -r '.incidents[0].culprit' "$tmp/verdict")" rival
expect_match "its stack" "$(jq -c '.incidents[0]' "$tmp/verdict")" '"sign_request"'
expect_match "the events in the file" "$(pmuread script --all-events -i "$tmp/spikes.bin")" sign_request
