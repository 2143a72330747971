# Shared by the scripts and the CI suites, which source it. It installs only what is missing.
# shellcheck shell=bash
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv
jobs=$(getconf _NPROCESSORS_ONLN)
export CCACHE_DEPEND=1 # Or each miss would run the preprocessor twice.

fail() {
  echo "error: $*" >&2
  exit 1
}

# in_turn COMMAND...: CI runs suites side by side, and installers cannot.
in_turn() {
  ${CI:+flock "$root/scripts/setup.sh"} "$@"
}

# need_packages PACKAGE...: Debian or Ubuntu packages.
need_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu: assuming that it has the likes of $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "install these packages as root first: ${missing[*]}"
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}"
  in_turn "${as_root[@]}" apt-get update -qq || echo "Going on with the package lists at hand." >&2
  in_turn "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# need_commands COMMAND[=PACKAGE]...: programs, wherever on the PATH they come from.
need_commands() {
  local item missing=()
  for item; do
    command -v "${item%=*}" >/dev/null || missing+=("${item#*=}")
  done
  ((${#missing[@]} == 0)) || need_packages "${missing[@]}"
}

# need_python PIP_ARGUMENT...: Python packages, in the virtual environment at $venv.
need_python() {
  if ! "$venv/bin/python" -c 'import pip' 2>/dev/null; then
    need_commands python3
    python3 -c 'import ensurepip' 2>/dev/null || need_packages python3-venv
    python3 -m venv "$venv"
  fi
  in_turn "$venv/bin/python" -m pip install --quiet --disable-pip-version-check "$@"
}

# What it takes to generate and build the library.
need_toolchain() {
  need_commands cc=gcc cmake make
  need_packages libc6-dev
  need_python -r "$root/codegen/requirements.txt"
}

# That, and what the tests use.
need_test_tools() {
  need_toolchain
  need_packages libcmocka-dev libsimde-dev
  need_python -r "$root/tests/requirements.txt"
}

# The build in build/, with the system's compiler.
configure_tests() {
  cmake -S "$root" -B "$root/build" -DOPWEAVE_PYTHON="$venv/bin/python" --log-level=WARNING \
    -DBUILD_TESTING=ON ${CI:+-DOPWEAVE_WERROR=ON}
}

# configure FOLDER CMAKE_ARGUMENT...: for CI, a strict build of this checkout.
configure() {
  need_commands ninja=ninja-build ccache
  cmake -S "$root" -G Ninja --log-level=WARNING -DOPWEAVE_WERROR=ON \
    -DCMAKE_C_COMPILER_LAUNCHER=ccache -DOPWEAVE_PYTHON="$venv/bin/python" -B "$@"
}

# run_ctest FOLDER CTEST_OPTION...
run_ctest() {
  ctest --test-dir "$@" --parallel "$jobs" --output-on-failure --no-tests=error
}

# Clang, with the runtimes of its sanitizers and OpenMP.
need_clang() {
  need_commands clang
  need_packages libomp-dev
  [[ -d $(clang -print-resource-dir)/lib ]] || need_packages libclang-rt-dev
}

# at_most WHAT BYTES LIMIT: prints a size, and remembers if it is too large.
over_budget=0
at_most() {
  local verdict=within
  (($2 > 0 && $2 <= $3)) || verdict=OVER over_budget=1
  echo "$1 $2 bytes, $verdict $3"
}

all_within_budget() {
  ((over_budget == 0))
}
