# SPDX-License-Identifier: GPL-2.0
# The manual pages say what --help says, and the docs' links lead somewhere.
scripts/manual "$PMUREAD" "$tmp/man"
expect_eq "pages that 'make manual' would change" "$(diff -rq docs/man "$tmp/man" || true)" ""

for page in ./*.md docs/*.md; do
	while IFS='#' read -r file heading; do
		file=${file:+${page%/*}/$file}
		expect_status "$page: link to $file" 0 test -e "${file:=$page}"
		[[ -z $heading ]] || expect_match "$page: link to $file#$heading" \
			"$(sed -n '/^#/{s/^#* //; s/[^[:alnum:] _-]//g; s/ /-/g; s/.*/\L&/p}' "$file")" \
			"^$heading\$"
	done < <(grep -oP '\]\(\K(?!https?:)[^)]+' "$page")
done
