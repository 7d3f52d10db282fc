# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Fetching from any Debian suite and architecture, leaving the host's apt alone.

DEBIAN_KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg

# The mirror that apt uses; on another distribution, debootstrap's default.
debian_mirror() {
	local mirror=${DEBIAN_MIRROR-}

	# shellcheck disable=SC2016
	[[ $mirror ]] || mirror=$(apt-get indextargets --format '$(REPO_URI)' \
		'Label: Debian' 2>/dev/null | sed -n 1p) || true
	[[ $mirror || ! -e /usr/sbin/debootstrap ]] ||
		mirror=$(sed -n 's/^DEF_MIRROR="\(.*\)"$/\1/p' /usr/sbin/debootstrap)
	[[ $mirror ]] || die "apt knows no Debian mirror" \
		"run 'apt-get update', or set DEBIAN_MIRROR to a mirror's URL"
	echo "$mirror"
}

# debian_apt STATE ARGUMENTS...: apt-get on a private state.
debian_apt() {
	APT_CONFIG=$1/apt.conf apt-get -qq "${@:2}"
}

# debian_state_fill TYPE ARCH SUITE STATE
debian_state_fill() {
	local type=$1 arch=$2 suite=$3 state=$4 mirror

	mirror=$(debian_mirror)
	mkdir -p "$state"/{lists/partial,archives/partial,empty}
	: >"$state/status"
	for suite in $(printf '%s\n' "$suite" "${suite%-backports}" | uniq); do
		echo "$type [signed-by=$DEBIAN_KEYRING] $mirror $suite main"
	done >"$state/sources.list"
	cat >"$state/apt.conf" <<-EOF
		Dir::State "$state";
		Dir::State::status "$state/status";
		Dir::Cache "$state";
		Dir::Etc::sourcelist "$state/sources.list";
		Dir::Etc::sourceparts "$state/empty";
		Dir::Etc::preferences "$state/empty/none";
		Dir::Etc::preferencesparts "$state/empty";
		APT::Architecture "$arch";
		APT::Architectures { "$arch"; };
		APT::Install-Recommends "false";
		APT::Sandbox::User "$(id -un)";
		Acquire::Languages "none";
		Acquire::Retries "3";
	EOF
	# The host's hooks would act on the host's own state.
	printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke \
		Post-Invoke-Success >"$state/no-hooks.conf"
	debian_apt "$state" -c "$state/no-hooks.conf" --error-on=any update
}

# debian_state TYPE ARCH SUITE: the path of an apt state; TYPE is deb or
# deb-src. Lists older than a day are dropped, as they name vanished files.
debian_state() {
	local entry=apt/$3-$2-$1

	[[ ! -d $CACHE/$entry ]] ||
		find "$CACHE/$entry" -maxdepth 1 -name .done -mtime +0 -delete
	cached "$entry" debian_state_fill "$@"
}

# debian_unpack ARCH SUITE DIR ARGUMENTS...: unpack into DIR what
# 'apt-get ARGUMENTS...' fetches: 'download' for the packages named, 'install'
# for their dependencies too.
debian_unpack() {
	local dir=$3 state deb

	state=$(debian_state deb "$1" "$2")
	mkdir -p "$dir/.debs/partial"
	(cd "$dir/.debs" && debian_apt "$state" -t "$2" -y --download-only \
		-o Debug::NoLocking=1 -o "Dir::Cache::archives=$PWD" "${@:4}")
	for deb in "$dir"/.debs/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" |
			tar -x -C "$dir" --keep-directory-symlink --no-same-owner
		basename "$deb" .deb >>"$dir/.packages"
	done
	rm -r "$dir/.debs"
}

# debian_wrap ROOT SCRIPT PROGRAM [ARGUMENT...]: write a SCRIPT that runs a PROGRAM from another
# suite on the libraries unpacked in ROOT, so that the host's do not matter.
debian_wrap() {
	local loaders libs

	loaders=("$1"/{,usr/}lib/*/ld-linux*)
	libs=${loaders[0]%/*}
	libs=$libs:$1/usr/lib/${libs##*/}
	# shellcheck disable=SC2016
	printf '#!/bin/bash\nexec %q --library-path %q --argv0 "$0" %s "$@"\n' \
		"${loaders[0]}" "$libs" "$(printf '%q ' "${@:3}")" >"$2"
	chmod +x "$2"
}

# debian_source SUITE PACKAGE DIR: unpack a source package, patched, as DIR.
debian_source() {
	local state

	state=$(debian_state deb-src "$(dpkg --print-architecture)" "$1")
	mkdir "$3.dsc"
	(cd "$3.dsc" && debian_apt "$state" --download-only source "$2")
	# apt has checked the files against the signed index.
	dpkg-source --no-check --no-copy -q -x "$3.dsc"/*.dsc "$3"
	rm -r "$3.dsc"
}
