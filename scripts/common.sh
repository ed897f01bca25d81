# shellcheck shell=bash
# What the other scripts share. Sourcing it changes to the top of the checkout.
set -euo pipefail
cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.."

jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
venv=$PWD/build/venv
# The CMake options that leave no test out. They need need_python.
# shellcheck disable=SC2034
everything=(-DVOXQL_BUILD_TESTS=ON -DCMAKE_REQUIRE_FIND_PACKAGE_doctest=ON
  -DVOXQL_BUILD_PYTHON=ON -DPython_EXECUTABLE="$venv/bin/python")
passed_stages=0
failed_stages=()

# Prints the comment at the top of the calling script, and exits with the given status.
usage() {
  sed -n '2,/^[^#]/s/^# \?//p' "scripts/${0##*/}"
  exit "$1"
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    echo "This needs root, and there is no sudo. As root, run: $*" >&2
    return 1
  fi
}

apt_get() {
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -y -o DPkg::Lock::Timeout=300 "$@" </dev/null
}

# need_packages GROUP...: installs what is missing from those groups of debian-packages.txt.
need_packages() {
  local line group='' missing=()
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt-get here, so this takes the likes of scripts/debian-packages.txt to be installed." >&2
    return
  fi
  while read -r line; do
    case $line in
      '' | '#'*) ;;
      '['*) group=${line//[][]/} ;;
      *)
        [[ " $* " == *" $group "* ]] || continue
        [[ $(dpkg-query -W -f '${db:Status-Abbrev}' "$line" 2>/dev/null) == *[ih]i* ]] || missing+=("$line")
        ;;
    esac
  done <scripts/debian-packages.txt
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}"
  # One broken source must not stop what the others can give.
  apt_get update || true
  apt_get install --no-install-recommends "${missing[@]}" >/dev/null
}

# Puts a Python with tests/requirements.txt first on PATH. It sees the system's packages, and adds the rest.
need_python() {
  if ! cmp -s tests/requirements.txt "$venv/requirements.txt" || ! "$venv/bin/python" -c '' 2>/dev/null; then
    python3 -m venv --system-site-packages "$venv"
    "$venv/bin/python" -m pip install --quiet --no-input --disable-pip-version-check -r tests/requirements.txt
    cp tests/requirements.txt "$venv"
  fi
  export PATH=$venv/bin:$PATH
}

# configure FOLDER [CMAKE OPTION]...: a new folder is a unity build with Ninja; an old one stays what it is.
configure() {
  local folder=$1 fresh=()
  shift
  [[ -f $folder/CMakeCache.txt ]] || fresh=(-G Ninja -DCMAKE_UNITY_BUILD=ON)
  cmake -S . -B "$folder" --log-level=WARNING --no-warn-unused-cli "${fresh[@]}" "$@" >/dev/null
}

# build FOLDER [TARGET]...
build() {
  local folder=$1
  shift
  cmake --build "$folder" --parallel "$jobs" --target "${@:-all}"
}

# The tests leave the user's kernel cache alone.
use_test_cache() {
  export XDG_CACHE_HOME=$PWD/build/test-cache
  mkdir -p "$XDG_CACHE_HOME"
}

# stage NAME COMMAND...: runs and times one check, which stops at its first error. Later stages run all the same.
stage() {
  local name=$1 start=$SECONDS status
  shift
  echo "== $name"
  set +e
  (
    set -e
    "$@"
  )
  status=$?
  set -e
  if ((status == 0)); then
    passed_stages=$((passed_stages + 1))
    echo "== $name: ok in $((SECONDS - start)) s"
  else
    failed_stages+=("$name")
    echo "== $name: FAILED in $((SECONDS - start)) s"
  fi
}

finish() {
  ((${#failed_stages[@]} == 0)) || printf 'failed: %s\n' "${failed_stages[@]}"
  echo "${0##*/} took $SECONDS s"
  echo "$passed_stages passed, ${#failed_stages[@]} failed"
  ((${#failed_stages[@]} == 0))
}
