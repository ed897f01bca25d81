# shellcheck shell=bash
# What the other scripts share. Sourcing it changes to the top of the checkout.
set -euo pipefail
cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.."

jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
venv=$PWD/build/venv
conda_prefix=$PWD/build/conda
export VOXQL_TEMPLATES=${VOXQL_TEMPLATES:-/usr/share/mricron/templates}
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

apt_get() {
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -y -o DPkg::Lock::Timeout=300 "$@" </dev/null
}

conda_tool() {
  local tool
  tool=$(type -P micromamba mamba conda | head -n 1) || true
  if [[ -z $tool ]]; then
    echo "Without Debian and root, the dependencies come from conda-forge. Install micromamba, mamba or conda." >&2
    return 1
  fi
  CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$tool" "$@" --quiet >/dev/null
}

# Makes environment.yml's compiler, libraries and Python the ones in use.
use_conda() {
  if ! cmp -s environment.yml "$conda_prefix/environment.yml"; then
    echo "Installing environment.yml into $conda_prefix"
    rm -rf "$conda_prefix"
    conda_tool env create --prefix "$conda_prefix" --file environment.yml
    cp environment.yml "$conda_prefix"
  fi
  local tools
  tools=$conda_prefix/bin/$(uname -m)-conda-linux-gnu
  for tool in nm readelf strip; do ln -sf "$tools-$tool" "$conda_prefix/bin/$tool"; done
  export PATH=$conda_prefix/bin:$PATH CC=$tools-gcc CXX=$tools-g++ CMAKE_PREFIX_PATH=$conda_prefix
  export CFLAGS="-isystem $conda_prefix/include" CXXFLAGS="-isystem $conda_prefix/include"
  export LDFLAGS="-L$conda_prefix/lib -Wl,-rpath,$conda_prefix/lib,-rpath-link,$conda_prefix/lib" VOXQL_DEPENDENCIES=conda
}

# conda-forge has no scans. Where there is apt, their package can be fetched and unpacked without root.
fetch_templates() {
  [[ ! -d $VOXQL_TEMPLATES ]] || return 0
  local folder=$PWD/build/scans
  VOXQL_TEMPLATES=$folder$VOXQL_TEMPLATES
  if [[ -d $VOXQL_TEMPLATES ]] || ! command -v apt-get >/dev/null; then return; fi
  local apt=(apt-get -qq -o "Dir::State::Lists=$folder/lists" -o "Dir::Cache=$folder/cache")
  mkdir -p "$folder/lists/partial" "$folder/cache"
  (cd "$folder" && "${apt[@]}" update && "${apt[@]}" download mricron-data && dpkg-deb -x ./*.deb .) || true
}

# Debian's packages serve if none is missing, or if they can be installed.
can_use_debian() {
  [[ ${VOXQL_DEPENDENCIES-} != conda && ! -f build/from-conda ]] && grep -qsx ID=debian /etc/os-release || return 1
  (($1 == 0 || EUID == 0)) || sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo -v 2>/dev/null; }
}

# need_packages GROUP...: installs what is missing from those groups of debian-packages.txt, or else uses conda-forge.
need_packages() {
  local line group='' missing=()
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
  if ! can_use_debian ${#missing[@]}; then
    use_conda
    # One build folder cannot mix the two.
    touch build/from-conda
    [[ " $* " != *" demo "* ]] || fetch_templates
    return
  fi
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
