# Shared by the scripts in this folder. Every step does nothing if it has been done.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

export PATH="$PWD/.venv/bin:$PATH"
export CXX="${CXX:-g++}" CMAKE_CXX_COMPILER_LAUNCHER=ccache CMAKE_GENERATOR=Ninja
export LDFLAGS="-fuse-ld=mold ${LDFLAGS:-}" # It links the tests in a tenth of the time.
export CCACHE_BASEDIR="$PWD" # Lets the build folders share objects.
export CMAKE_BUILD_PARALLEL_LEVEL="${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
export HYPERDO_SHARED="$(realpath -m "${HYPERDO_SHARED:-../shared}")"

install_debian() {
  local package missing=() root=(env DEBIAN_FRONTEND=noninteractive)
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || root=(sudo "${root[@]}")
  echo "Installing ${missing[*]}"
  "${root[@]}" apt-get update -qq
  "${root[@]}" apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Installs the pinned packages of one requirements file into .venv.
install_python() {
  local stamp=".venv/$(basename "$1")"
  cmp -s "$1" "$stamp" && return 0
  echo "Installing $1 into .venv"
  [[ -x .venv/bin/pip ]] || /usr/bin/python3 -m venv .venv
  .venv/bin/pip install --quiet --disable-pip-version-check --requirement "$1"
  cp "$1" "$stamp"
}

install_build_tools() {
  install_debian ca-certificates ccache cmake fonts-liberation g++ graphviz mold ninja-build \
    python3-dev python3-venv \
    libboost1.81-dev libcli11-dev libeigen3-dev libfmt-dev libpugixml-dev libutf8proc-dev \
    liblbfgs-dev libhwy-dev librandom123-dev libtbb-dev nlohmann-json3-dev zlib1g-dev
  install_python scripts/requirements.txt
}

install_test_tools() {
  install_debian chromium clang-22 clang-format-14 clang-tidy-22 libclang-rt-22-dev libgmock-dev \
    libgtest-dev
  install_python scripts/requirements-test.txt
}

# Builds in build/, with any further CMake options, and puts the command and package in .venv.
build() {
  cmake -S . -B build --log-level=WARNING -DHYPERDO_PYTHON=ON \
    -DPython_EXECUTABLE="$PWD/.venv/bin/python" "$@"
  cmake --build build
  ln -sf ../../build/hyperdo .venv/bin/hyperdo
  echo "$PWD/python" >"$(python -c 'import site; print(site.getsitepackages()[0])')/hyperdo.pth"
}

# Sets $scratch to a folder outside the checkout, which lasts as long as the script.
make_scratch() {
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
}

# Passes if the command succeeds and prints the chance of success under do(treatment = open).
expect_answer() {
  local printed
  printed=$("$@")
  [[ $printed == *0.832546* ]] && return 0
  printf '%s\nprinted, instead of 0.832546:\n%s\n' "$*" "$printed" >&2
  return 1
}

# Installs a build in $scratch/prefix, then builds and runs a copy of examples/cpp against it.
use_cmake_package() {
  cmake --install "$1" --prefix "$scratch/prefix" >/dev/null
  cp -r examples/cpp "$scratch/cpp"
  cmake -S "$scratch/cpp" -B "$scratch/cpp/build" -DCMAKE_PREFIX_PATH="$scratch/prefix" >/dev/null
  cmake --build "$scratch/cpp/build"
  expect_answer "$scratch/cpp/build/see_and_do" examples/kidney_stones.json
  expect_answer "$scratch/cpp/build/fit_and_do" examples/kidney_stones.csv
}

# Runs the function stage_NAME for each name in $stages, or for the one in the first argument.
run_stages() {
  local script="scripts/${0##*/}" stage start result status=0 summary=
  if (($#)) && [[ $(type -t "stage_$1") != function ]]; then
    echo "usage: $script [STAGE [ARGUMENT...]]; the stages are: ${stages[*]}" >&2
    exit 2
  fi
  install_build_tools
  install_test_tools
  if (($#)); then
    "stage_$1" "${@:2}"
    exit
  fi
  # Each stage is its own process, since bash ignores `set -e` in a function whose status is tested.
  for stage in "${stages[@]}"; do
    echo "== $stage"
    start=$SECONDS result=passed
    "$script" "$stage" || result=FAILED status=1
    printf -v summary '%s%-9s %s %4d s\n' "$summary" "$stage" "$result" $((SECONDS - start))
  done
  printf '\n%s' "$summary"
  exit "$status"
}
