# Shared by the suites that build for other platforms, which source it.
# shellcheck shell=bash
source "$(dirname "${BASH_SOURCE[0]}")/../scripts/setup.sh"
cd "$root"

# Unpacks Debian's source of CMocka into a folder. The system's package lists stay as they are.
unpack_cmocka() {
  local apt=(apt-get -qq -o Dir::Etc::SourceList="$1/sources.list" -o Dir::Etc::SourceParts=-
    -o Dir::State::Lists="$1/lists" -o Dir::Cache="$1/cache" -o APT::Sandbox::User="$(id -un)")
  mkdir -p "$1/lists/partial" "$1/cache"
  # shellcheck disable=SC2016
  apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Label: Debian' |
    sort -u >"$1/sources.list"
  "${apt[@]}" update
  (cd "$1" && "${apt[@]}" source --download-only cmocka)
  tar -xf "$1"/cmocka_*.orig.tar.xz -C "$1" --strip-components=1
}

# configure_with_tests FOLDER COMPILER CMAKE_ARGUMENT...: with a CMocka that COMPILER has built.
configure_with_tests() {
  local cmocka=$1/cmocka source=$root/build-ci/cmocka
  need_test_tools
  need_commands xz=xz-utils
  mkdir -p "$cmocka" "$source"
  exec {lock}>"$source/lock" && flock "$lock"
  [[ -e $source/src/cmocka.c ]] || unpack_cmocka "$source"
  exec {lock}>&-
  "$2" -w -include stdint.h -D_UINTPTR_T -I"$source/include" -DHAVE_{INTTYPES,SIGNAL,STRINGS}_H -c "$source/src/cmocka.c" -o "$cmocka/cmocka.o"
  llvm-ar-14 rcs "$cmocka/libcmocka.a" "$cmocka/cmocka.o"
  configure "$1" -DBUILD_TESTING=ON -DCMOCKA_INCLUDE_DIR="$source/include" \
    -DCMOCKA_LIBRARY="$cmocka/libcmocka.a" "${@:3}"
}

need_commands llvm-ar-14=llvm-14
