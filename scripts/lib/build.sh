# shellcheck shell=bash disable=SC2154  # The variables are set elsewhere in lib/
# Configures and builds build/ with the environment's tools.

available_memory_mb() {
  local megabytes limit
  megabytes=$(awk '/^MemAvailable:/ { print int($2 / 1024) }' /proc/meminfo)
  # In a container, /proc/meminfo describes the host.
  limit=$(cat /sys/fs/cgroup/memory.max /sys/fs/cgroup/memory/memory.limit_in_bytes 2>/dev/null) ||
    true
  if [[ $limit =~ ^[0-9]+$ ]] && ((limit >> 20 < megabytes)); then megabytes=$((limit >> 20)); fi
  echo "$megabytes"
}

# One job a core, as far as memory allows: a file that includes LibTorch needs about 1.5 GB.
job_count() {
  if [[ -n ${KEIMA_JOBS:-} ]]; then
    [[ $KEIMA_JOBS =~ ^[1-9][0-9]*$ ]] || die "KEIMA_JOBS must be 1 or more, not '$KEIMA_JOBS'"
    echo "$KEIMA_JOBS"
    return
  fi
  local cores fit
  cores=$(env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc)
  fit=$(($(available_memory_mb) / 1500))
  echo $((fit < 1 ? 1 : fit < cores ? fit : cores))
}

cmake_setting() { sed -n "s/^$1:[A-Z]*=//p" "$build_dir/CMakeCache.txt" 2>/dev/null || true; }

configure() {
  local werror=OFF fresh=() log=$build_dir/configure.log
  local compiler=$env_dir/bin/c++ bundle='' python=ON generator=Ninja result=build.ninja
  if [[ ${CI:-} == true ]]; then werror=ON; fi
  if [[ $flavour == system ]]; then
    compiler=$(command -v "${CXX:-c++}") bundle=$bundle_dir python=OFF
    command -v ninja >/dev/null || generator='Unix Makefiles' result=Makefile
  fi

  if [[ ! -e $build_dir/$result || $(cmake_setting CMAKE_PREFIX_PATH) != "$env_dir" ||
    $(cmake_setting CMAKE_CXX_COMPILER) != "$compiler" ||
    $(cmake_setting CMAKE_HOME_DIRECTORY) != "$root" ]]; then
    fresh=(--fresh)
  elif [[ $(cmake_setting KEIMA_WERROR) == "$werror" ]]; then
    return
  fi

  say "configuring $build_dir"
  # CMake writes this file last, so its absence marks a run that did not finish.
  rm -f "$build_dir"/{build.ninja,Makefile}
  if ! cmake "${fresh[@]}" -S "$root" -B "$build_dir" -G "$generator" -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_CXX_COMPILER="$compiler" -DCMAKE_PREFIX_PATH="$env_dir" -DKEIMA_BUNDLE="$bundle" \
    -DKEIMA_PYTHON="$python" -DKEIMA_WERROR="$werror" &>"$log"; then
    cat "$log"
    die "CMake failed"
  fi
}

# Filters the build's output. The step that stamps the version runs every time, so a build that ends
# at once is shown only if it compiled something or failed.
show_real_work() {
  local early status=0
  IFS= read -r -d '' -t 2 early || status=$?
  if ((status > 128)) || [[ $early =~ Building|Linking|FAILED|ninja:\ (error|fatal)|\*\*\* ]]; then
    say "building"
    printf '%s' "$early"
    cat
  fi
}

configure_and_build() {
  local jobs tool=ninja
  jobs=$(job_count)
  enter_environment
  configure
  cd "$build_dir" || exit
  [[ -e build.ninja ]] || tool="make"
  "$tool" -j "$jobs" "$@" 2>&1 | show_real_work || die "the build failed"
}

# build TARGET... brings the environment and those targets up to date.
build() {
  prepare_environment
  locked "$build_dir/.lock" configure_and_build "$@"
}
