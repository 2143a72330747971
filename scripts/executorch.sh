# Sourced by whatever works with the executorch wheel. It installs the wheel into $work, beside
# the PyTorch in .venv-torch, and points $python, $cmake and PYTHONPATH at them.
# shellcheck shell=bash
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

work=$root/build-executorch
python=$root/.venv-torch/bin/python
wheels=$work/wheels
package=${OPWEAVE_PACKAGE_BUILD:-$work/package}

need_commands cc=gcc c++=g++ ninja=ninja-build ccache
"$root/scripts/torch-env" "$root/.venv-torch"
"$python" -c 'import pathlib, sys, sysconfig
sys.exit(not pathlib.Path(sysconfig.get_path("include"), "Python.h").exists())' ||
  need_packages python3-dev

if ! cmp -s "$root/scripts/executorch-requirements.txt" "$wheels/requirements.txt"; then
  echo "Installing ExecuTorch"
  rm -rf "$wheels"
  PIP_ROOT_USER_ACTION=ignore "$python" -m pip install --quiet --disable-pip-version-check \
    --no-deps --no-compile --target "$wheels" -r "$root/scripts/executorch-requirements.txt"
  cp "$root/scripts/executorch-requirements.txt" "$wheels/requirements.txt"
fi
cmake=$wheels/cmake/data/bin/cmake
export PYTHONPATH=$package/site:$wheels
export TORCHAO_FORCE_SKIP_LOADING_SO_FILES=1 # They are for CUDA.

# build NAME SOURCE CMAKE_ARGUMENT...: builds a project in $work/NAME, showing only failures.
build() {
  echo "Building $1"
  {
    "$cmake" -S "$2" -B "$work/$1" -G Ninja -DCMAKE_BUILD_TYPE=Release -DPython_EXECUTABLE="$python" \
      -DCMAKE_PREFIX_PATH="$wheels/executorch;$wheels/nanobind;$package/site/opweave" \
      -DCMAKE_{C,CXX}_COMPILER_LAUNCHER=ccache -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "${@:3}" &&
      "$cmake" --build "$work/$1" --parallel "$jobs"
  } >"$work/$1.log" 2>&1 || { cat "$work/$1.log" >&2 && fail "could not build $1"; }
}

# Builds this checkout's Python package, for exporting. It carries the CMake package too.
install_opweave() {
  echo "Building opweave"
  PYTHONPATH="" "$root/scripts/build-package" "$python" "$package"
}
