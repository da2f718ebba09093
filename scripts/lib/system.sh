# shellcheck shell=bash disable=SC2154,SC2034  # The variables are shared with the rest of lib/
# The machine's own compiler and PyTorch, with every other library from the bundle.

fill_bundle() {
  local prefix new=$bundle_dir.new library name
  prefix=$(environment_path bundle bundle)
  make_once "$prefix" conda_create "$prefix" bundle
  rm -rf -- "$new"
  mkdir -p "$new/include" "$new/lib"
  cp -RL "$prefix"/include/{cxxopts.hpp,fmt,gtest,hwy,nlohmann,spdlog,toml++,zstd.h,zstd_errors.h} \
    "$new/include"
  # Each goes by the name that the loader asks for. Links do not survive every way of copying.
  for library in fmt spdlog hwy zstd gtest gtest_main; do
    name=$(find "$prefix/lib" -maxdepth 1 -name "lib$library.so.*" | LC_ALL=C sort | sed -n 1p)
    cp -L "$name" "$new/lib"
  done
  pins bundle >"$new/packages.txt"
  rm -rf -- "$bundle_dir"
  mv "$new" "$bundle_dir"
}

make_bundle() {
  say "packing the libraries from conda-forge into $bundle_dir"
  locked "$build_dir/.bundle-lock" fill_bundle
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
