# shellcheck shell=bash disable=SC2154,SC2034  # The variables are shared with the rest of lib/
# The machine's own compiler and PyTorch, with every other library from the bundle.

# Packs at once, while conda's cache still holds the licences.
install_bundle() {
  local python=${KEIMA_PYTHON:-python3}
  require_program "$python"
  conda_create "$1" bundle
  "$python" "$root/scripts/lib/pack_bundle.py" "$1" "$1/packed" || die "could not pack $1"
  pins bundle >"$1/packed/packages.txt"
}

# fill_bundle FOLDER
fill_bundle() {
  local prefix
  prefix=$(environment_path bundle bundle)
  make_once "$prefix" install_bundle "$prefix"
  rm -rf -- "$1.new"
  cp -R --preserve=timestamps "$prefix/packed" "$1.new"
  rm -rf -- "$1"
  mv "$1.new" "$1"
}

make_bundle() {
  say "packing the libraries from conda-forge into $bundle_dir"
  locked "$build_dir/.bundle-lock" fill_bundle "$bundle_dir"
}

require_program() {
  command -v "$1" >/dev/null ||
    die "found no $1: the machine's own toolchain needs it (KEIMA_TOOLCHAIN=conda brings its own)"
}

# Prints PyTorch's folder without importing it, which takes seconds.
find_pytorch() {
  "$python_program" -c '
import importlib.metadata, importlib.util, os, re, sys
spec = importlib.util.find_spec("torch")
if spec is None or spec.origin is None:
    sys.exit(f"keima: {sys.executable} has no PyTorch: name one that has in KEIMA_PYTHON")
version = importlib.metadata.version("torch")
if tuple(map(int, re.findall("[0-9]+", version)[:2])) < (2, 10):
    sys.exit(f"keima: {sys.executable} has PyTorch {version}, and 2.10 or newer is needed")
folder = os.path.dirname(spec.origin)
if not os.path.exists(f"{folder}/include/ATen/ATen.h"):
    sys.exit(f"keima: {folder} has no C++ headers: install PyTorch with pip, or use conda "
             "(KEIMA_TOOLCHAIN=conda)")
print(folder)' </dev/null
}

prepare_system_toolchain() {
  python_program=${KEIMA_PYTHON:-python3}
  require_program "$python_program"
  require_program cmake
  require_program "${CXX:-c++}"
  command -v ninja >/dev/null || require_program make
  env_dir=$(find_pytorch)
  if [[ ! -d $bundle_dir ]]; then
    make_bundle
  elif [[ $(cat "$bundle_dir/packages.txt" 2>/dev/null) != "$(pins bundle)" ]]; then
    say "warning: $bundle_dir is incomplete or from another version: scripts/bundle makes it again"
  fi
}
