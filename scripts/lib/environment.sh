# shellcheck shell=bash disable=SC2154  # root, build_dir and bundle_dir come from common.sh
# Finds or makes the pinned environments.

# pins SECTION... prints those sections of pins.txt, one package a line.
pins() {
  awk -v wanted=" $* " '
    { sub(/#.*/, "") }
    /^\[/ { inside = index(wanted, " " substr($1, 2, length($1) - 2) " "); next }
    inside && NF { print $1 }' "$root/scripts/pins.txt"
}

# conda's compiler keeps its own path, unquoted, in its specs file and in linker flags.
compiler_can_live_in() { [[ $1 != *[[:space:],:\;%\"\'\$\\]* ]]; }

cache_folder() {
  local home=~ folder
  folder=${KEIMA_CACHE:-${XDG_CACHE_HOME:-$home/.cache}/keima}
  folder=$(readlink -m -- "$folder")
  if ! compiler_can_live_in "$folder"; then
    [[ -z ${KEIMA_CACHE:-} ]] ||
      die "the compiler cannot run from '$folder': give KEIMA_CACHE no spaces or punctuation"
    folder=/var/tmp/keima-$UID
    mkdir -m 700 "$folder" 2>/dev/null || true
    # Anyone may create this name, and we run programs from it.
    [[ -d $folder && -O $folder && ! -L $folder ]] ||
      die "cannot use $folder: set KEIMA_CACHE to a folder of yours with no space in its path"
  fi
  echo "$folder"
}

# environment_path NAME SECTION...
environment_path() {
  local cache hash
  cache=$(cache_folder)
  hash=$({ uname -m && pins "${@:2}" | LC_ALL=C sort; } | sha256sum)
  echo "$cache/envs/$1-${hash:0:12}"
}

nvidia_driver_present() {
  # Under WSL there is only nvidia-smi.
  [[ -e /proc/driver/nvidia/version ]] || nvidia-smi --list-gpus </dev/null &>/dev/null
}

remembered_flavour() { cat "$build_dir/flavour" 2>/dev/null || true; }

# Prints cpu or cuda.
conda_flavour() {
  local choice=${KEIMA_CUDA:-$(remembered_flavour)}
  case $choice in
    0 | cpu) echo cpu ;;
    1 | cuda) echo cuda ;;
    '' | auto | system) if nvidia_driver_present; then echo cuda; else echo cpu; fi ;;
    *) die "KEIMA_CUDA must be 0, 1 or auto, not '$choice'" ;;
  esac
}

conda_environment_path() { environment_path "$1" common nvrtc "$1" pypi; }

# Prints cpu or cuda for conda-forge's compiler and LibTorch, or system for the machine's own.
choose_flavour() {
  local conda installed
  conda=$(conda_flavour)
  installed=$(conda_environment_path "$conda")
  case ${KEIMA_TOOLCHAIN:-} in
    system) echo system ;;
    conda) echo "$conda" ;;
    '')
      if [[ -n ${KEIMA_CUDA:-} ]]; then
        echo "$conda"
      elif [[ $(remembered_flavour) == system ]]; then
        echo system
      elif [[ -d $bundle_dir ]] && ! is_complete "$installed"; then
        echo system
      else
        echo "$conda"
      fi
      ;;
    *) die "KEIMA_TOOLCHAIN must be conda or system, not '$KEIMA_TOOLCHAIN'" ;;
  esac
}

# Installing is not atomic, and an environment cannot be moved, so a marker says that it is whole.
is_complete() { [[ -e $1/.complete ]]; }

# make_once PREFIX COMMAND... has COMMAND fill PREFIX, unless that has been done.
make_once() {
  is_complete "$1" || locked "$1.lock" make_from_scratch "$@"
}

make_from_scratch() {
  if is_complete "$1"; then return; fi
  rm -rf -- "$1"
  "${@:2}"
  touch "$1/.complete"
}

# pip_install PYTHON SECTION [FLAG...]
pip_install() {
  local packages
  mapfile -t packages < <(pins "$2")
  PIP_USER=0 PIP_REQUIRE_VIRTUALENV=0 PIP_ROOT_USER_ACTION=ignore PIP_DISABLE_PIP_VERSION_CHECK=1 \
    "$1" -m pip install --quiet --no-deps --only-binary :all: "${@:3}" "${packages[@]}" ||
    die "could not install ${packages[*]} from PyPI: check the network, then run this again"
}

install_micromamba() {
  local prefix=$1 python=python3
  say "found no micromamba, mamba or conda: fetching micromamba"
  python3 -c 'import sys; sys.exit(sys.version_info < (3, 10))' 2>/dev/null ||
    die "setting up needs micromamba, mamba, conda, or python3 at version 3.10 or newer"
  if ! python3 -m pip --version &>/dev/null; then
    python3 -m venv "$prefix/venv" &>/dev/null ||
      die "python3 has no pip: install it (Debian's python3-pip), or install micromamba"
    python=$prefix/venv/bin/python
  fi
  pip_install "$python" rattler --target "$prefix/rattler"
  PYTHONPATH=$prefix/rattler "$python" "$root/scripts/lib/fetch_package.py" \
    "$prefix/env" "$prefix/downloads" "$(pins micromamba)" ||
    die "could not fetch micromamba from conda-forge: check the network, then run this again"
  rm -rf -- "$prefix/rattler" "$prefix/venv" "$prefix/downloads"
}

# conda_create PREFIX SECTION...
conda_create() {
  local conda own packages flags=(--override-channels --channel conda-forge)
  if ! conda=$(type -P micromamba || type -P mamba || type -P conda); then
    own=$(environment_path micromamba micromamba)
    make_once "$own" install_micromamba "$own"
    conda=$own/env/bin/micromamba
    MAMBA_ROOT_PREFIX=$(cache_folder)/mamba
    export MAMBA_ROOT_PREFIX
  fi
  mapfile -t packages < <(pins "${@:2}")
  [[ -t 2 ]] || flags+=(--quiet)
  "$conda" create --yes --prefix "$1" "${flags[@]}" "${packages[@]}" ||
    die "could not install from conda-forge: check the network and the disk, then run this again"
}

pinned_cuda_version() { pins cuda | sed -n 's/^cuda-version=//p'; }

install_build_environment() {
  local prefix=$1 flavour=$2 version
  if [[ $flavour == cuda ]]; then
    say "installing the compiler and CUDA LibTorch in $prefix"
    say "this downloads 4 GB, once; KEIMA_CUDA=0 picks the CPU version, which is 0.5 GB"
    # Lets a machine with no GPU, such as a cluster's login node, build for one that has it.
    version=$(pinned_cuda_version)
    export CONDA_OVERRIDE_CUDA=$version
  else
    say "installing the compiler and libraries in $prefix (this downloads 0.5 GB, once)"
  fi
  conda_create "$prefix" common nvrtc "$flavour"
  unset PYTHONPATH PYTHONHOME
  PYTHONNOUSERSITE=1 pip_install "$prefix/bin/python" pypi
}

install_lint_environment() {
  say "installing the lint tools in $1 (this downloads 0.3 GB, once)"
  conda_create "$1" lint
}

# Sets flavour, python_program, and env_dir: the folder that holds LibTorch.
prepare_environment() {
  flavour=$(choose_flavour)
  if [[ $flavour == system ]]; then
    prepare_system_toolchain
  else
    env_dir=$(conda_environment_path "$flavour")
    python_program=$env_dir/bin/python
    make_once "$env_dir" install_build_environment "$env_dir" "$flavour"
  fi
  # Only now, so that a download that was abandoned is not started again unasked.
  if [[ $flavour != "$(remembered_flavour)" ]]; then
    { mkdir -p "$build_dir" && echo "$flavour" >"$build_dir/flavour"; } 2>/dev/null ||
      die "cannot write to $build_dir"
  fi
}

install_pytorch_environment() {
  say "installing PyTorch for comparison in $1, which shares most of its files with LibTorch"
  CONDA_OVERRIDE_CUDA=$(pinned_cuda_version) conda_create "$1" pytorch
}

# Prints a Python that has PyTorch. The CUDA build environment has only LibTorch.
python_with_torch() {
  local prefix
  if [[ $flavour != cuda ]]; then
    echo "$python_program"
    return
  fi
  prefix=$(environment_path pytorch pytorch)
  make_once "$prefix" install_pytorch_environment "$prefix"
  echo "$prefix/bin/python"
}

# Sets lint_dir to the environment that holds the lint tools.
prepare_lint_environment() {
  lint_dir=$(environment_path lint lint)
  make_once "$lint_dir" install_lint_environment "$lint_dir"
}

# Puts env_dir's tools first, and drops settings that were meant for another compiler or Python.
enter_environment() {
  # Lets checkouts in different folders share compiled objects.
  export CCACHE_BASEDIR=$root
  if [[ $flavour == system ]]; then return; fi
  unset CPPFLAGS CXXFLAGS LDFLAGS CPATH CPLUS_INCLUDE_PATH LIBRARY_PATH PYTHONHOME PYTHONPATH
  export PATH=$env_dir/bin:$PATH CXX=$env_dir/bin/c++ CMAKE_PREFIX_PATH=$env_dir
  export PYTHONNOUSERSITE=1
}
