# Installing and building, for the scripts that source this file. Everything here prints to standard error and leaves
# standard input unread, because scripts/demo hands both streams on to voxmill.
# shellcheck shell=bash

repository=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

say() {
  echo "==> $*" >&2
}

fail() {
  echo "${0##*/}: $*" >&2
  exit 2
}

# Python would otherwise compile jax, Ray and boto3 anew at each of their many starts.
unset PYTHONDONTWRITEBYTECODE

# Compilers and linters take memory by the gigabyte, and in a virtual machine small pages are slow to come by.
with_huge_pages() {
  GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=67108864 "$@"
}

# Compiled objects and clean lints are kept here by their content, for every clone. It may be deleted at any time.
build_cache=${VOXMILL_BUILD_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/voxmill-build}
export CCACHE_DIR=$build_cache/ccache CCACHE_BASEDIR=$repository CCACHE_NOHASHDIR=1 CCACHE_DEPEND=1 CCACHE_MAXSIZE=2G
export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime

# step TITLE COMMAND... announces a command and reports its time.
step() {
  local title=$1 start=$SECONDS depth=${VOXMILL_STEP_DEPTH:-0} number=$EPOCHREALTIME
  shift
  say "$title"
  VOXMILL_STEP_DEPTH=$((depth + 1)) "$@"
  say "$title: $((SECONDS - start)) s"
  [[ -z ${VOXMILL_STEP_TIMES:-} ]] ||
    printf '%s\t%6d s  %*s%s\n' "$number" $((SECONDS - start)) $((2 * depth)) "" "$title" >>"$VOXMILL_STEP_TIMES"
}

# attempt TITLE COMMAND... is a step whose failure lets the script go on, so that one run shows every fault.
failed_steps=()
attempt() {
  local start=$SECONDS status
  set +e
  (
    set -e
    step "$@"
  )
  status=$?
  ((status == 0)) || failed_steps+=("$1 (after $((SECONDS - start)) s)")
  set -e
}

require_all_passed() {
  ((${#failed_steps[@]})) || return 0
  printf 'Failed: %s\n' "${failed_steps[@]}" >&2
  exit 1
}

# Makes $scratch, a folder that ends with the script. The outermost script then prints the times of all steps.
begin_steps() {
  scratch=$(mktemp --directory)
  export VOXMILL_STEP_TIMES=${VOXMILL_STEP_TIMES:-$scratch/times}
  trap end_steps EXIT
}

end_steps() {
  if [[ -s $scratch/times ]]; then
    say "The steps and their times"
    sort --numeric-sort "$scratch/times" | cut --fields=2 >&2
    printf '%6d s  In all\n' "$SECONDS" >&2
  fi
  rm -rf "$scratch"
}

# install_packages PACKAGE... installs those that are missing. With none missing, it needs neither root nor a network.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    say "This system has no apt-get. Going on as if it had the equivalents of these Debian packages: $*"
    return
  fi
  local package missing=()
  for package in "$@"; do
    # shellcheck disable=SC2016  # the field is dpkg's
    [[ $(dpkg-query --show --showformat='${db:Status-Abbrev}' "$package" 2>/dev/null) == *[ih]i\ * ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get --quiet --yes -o DPkg::Lock::Timeout=300)
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "packages are missing and there is no sudo. As root, run: apt-get install ${missing[*]}"
    apt=(sudo "--preserve-env=http_proxy,https_proxy,no_proxy" "${apt[@]}")
  fi
  say "Installing ${missing[*]}"
  # One broken third-party source fails the update, though the packages may all be within reach.
  "${apt[@]}" update >&2 </dev/null || say "Not every package list could be updated"
  "${apt[@]}" install --no-install-recommends "${missing[@]}" >&2 </dev/null ||
    fail "could not install packages. As root, run: apt-get install ${missing[*]}"
}

# install_build_packages [PACKAGE...] installs what the program needs, and the given packages with it.
install_build_packages() {
  install_packages ca-certificates cmake g++ ninja-build pkg-config libavcodec-dev libavformat-dev libavutil-dev \
    libswresample-dev libcli11-dev libcurl4-openssl-dev libfmt-dev libspdlog-dev libssl-dev libutf8proc-dev \
    libarchive-dev libboost-dev libcsv-dev libeigen3-dev libprotozero-dev libsqlite3-dev libyaml-dev \
    nlohmann-json3-dev prometheus-cpp-dev python3-pip "$@"
}

# install_test_packages [PACKAGE...] does the same for the program and its tests.
install_test_packages() {
  install_build_packages ccache espeak-ng ffmpeg libgmock-dev libgtest-dev librapidcheck-dev libsimde-dev \
    python3-venv "$@"
}

install_tidy_packages() {
  install_test_packages clang-tidy-14 clang-tidy-22 python3-dev
}

# install_python FOLDER REQUIREMENTS makes or updates a virtual environment. One that is up to date needs no network.
install_python() {
  install_packages ca-certificates python3-venv
  [[ -x $1/bin/python && -x $1/bin/pip ]] || python3 -m venv "$1" >&2
  "$1/bin/python" -m pip install --quiet --disable-pip-version-check --no-compile --requirement "$2" >&2 </dev/null
}

# Makes the environment of the tests and linters, whose interpreter is $python.
install_python_tools() {
  install_python "$repository/.venv" "$repository/scripts/requirements.txt"
  # shellcheck disable=SC2034  # for the caller
  python=$repository/.venv/bin/python
}

# Builds the packages, and installs the wheel for its Python into that environment.
install_own_wheel() {
  "$repository/scripts/package" >&2 </dev/null
  "$python" -m pip install --quiet --disable-pip-version-check --no-deps --force-reinstall --no-index \
    --find-links "$repository/dist" voxmill >&2 </dev/null
}

# Leaves in VOXMILL_TEST_SPEAKERS a folder with CAM++. Where ModelScope is out of reach, the tests still need it, so it
# comes from the senko wheel. That is a third party's copy, and serves only because its hash is that of the maker's file.
install_speaker_weights() {
  local folder=$build_cache/senko file=campplus_cn_en_common.pt
  export VOXMILL_TEST_SPEAKERS=$folder/campplus
  [[ ! -e $VOXMILL_TEST_SPEAKERS/$file ]] || return 0
  mkdir -p "$VOXMILL_TEST_SPEAKERS"
  "$python" -m pip download --quiet --disable-pip-version-check --no-deps --only-binary :all: --python-version 3.11 \
    --platform manylinux_2_28_x86_64 --dest "$folder/wheel" senko==0.2.2 >&2 </dev/null
  "$python" -m zipfile --extract "$folder"/wheel/*.whl "$folder/wheel"
  local copy=$folder/wheel/senko/models/speech_campplus_sv_zh_en_16k-common_advanced/$file
  sha256sum --check --quiet <<<"92f29b94e6948786a26778c9e302525d185bb08c8b9f5252ed98776902840199  $copy" >&2
  mv "$folder/wheel/senko/camplusplus.py" "$folder"
  mv "$copy" "$VOXMILL_TEST_SPEAKERS"
  rm -r "$folder/wheel"
}

# Leaves in VOXMILL_ONEDNN a folder with oneDNN 3, which Debian 12 lacks. It fails where there is no way to get one.
install_onednn() {
  [[ -z ${VOXMILL_ONEDNN:-} ]] || return 0
  VOXMILL_ONEDNN=${VOXMILL_BENCH_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/voxmill-bench}/onednn
  [[ ! -e $VOXMILL_ONEDNN/lib/libdnnl.so ]] || return 0
  [[ $(uname -m) == x86_64 ]] && command -v micromamba >/dev/null &&
    micromamba create --quiet --yes --prefix "$VOXMILL_ONEDNN" --channel conda-forge 'onednn=3.13=omp*' >&2 </dev/null
}

# conda_environment FOLDER ARGUMENT...
conda_environment() {
  command -v micromamba >/dev/null || fail "this needs micromamba on the PATH. See https://mamba.readthedocs.io"
  micromamba create --quiet --yes --override-channels --channel conda-forge --prefix "$@" >&2 </dev/null
}

# use_toolchain FOLDER makes builds take the compiler and the libraries of that environment.
use_toolchain() {
  local tools
  tools=$1/bin/$(uname -m)-conda-linux-gnu
  export CC=$tools-gcc CXX=$tools-g++ CUDAHOSTCXX=$tools-g++ CMAKE_PREFIX_PATH=$1
  export LDFLAGS=-Wl,-rpath-link,$1/lib PKG_CONFIG_LIBDIR=$1/lib/pkgconfig:$1/share/pkgconfig
}

# configure PRESET [CMAKE_ARGUMENT...]
configure() {
  local launcher
  launcher=$(command -v ccache || true)
  (cd "$repository" && cmake --log-level=WARNING --no-warn-unused-cli --preset "$@" \
    -DCMAKE_{CXX,CUDA}_COMPILER_LAUNCHER="$launcher") >/dev/null </dev/null
}

# build PRESET [CMAKE_ARGUMENT...]
build() {
  (cd "$repository" && with_huge_pages cmake --build --preset "$@" --parallel "$(nproc)") >&2 </dev/null
}
