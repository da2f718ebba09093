# shellcheck shell=bash disable=SC2154  # The variables are set elsewhere in lib/
# What scripts/test, scripts/sanitize and .ci/run share.

# timed NAME COMMAND... runs COMMAND and prints its time, which also goes into the file KEIMA_TIMES.
timed() {
  local TIMEFORMAT line status
  printf -v TIMEFORMAT '%-22s %%0R s (CPU: %%0U s user, %%0S s system)' "$1"
  line=$(mktemp)
  { time "${@:2}" 2>&3 3>&-; } 3>&2 2>"$line"
  status=$?
  say "$(tee -a "${KEIMA_TIMES:-/dev/null}" <"$line")"
  rm "$line"
  return "$status"
}

# The folder for a section of pins.txt that pip installs.
package_folder() {
  echo "$(environment_path "$1" "$1")-$("$python_program" -c 'import sys; print(sys.version_info[1])')"
}

# install_test_tools SECTION... goes on after a failure, since the tests that need a tool report it.
install_test_tools() {
  local section folder
  for section in "$@"; do
    if [[ $section != katago ]]; then
      folder=$(package_folder "$section")
      (make_once "$folder" pip_install "$python_program" "$section" --no-compile --target "$folder") ||
        true
    elif [[ -z ${KEIMA_KATAGO:-} && $flavour != system ]]; then
      folder=$(environment_path katago katago)
      (make_once "$folder" conda_create "$folder" katago) || true
    fi
  done
}

install_all_test_tools() { install_test_tools xdist katrain ray playwright katago; }

# offer VARIABLE FOLDER tells the tests where a tool is, if it has been installed.
offer() { if is_complete "$2"; then export "$1=$2"; fi; }

offer_test_tools() {
  offer KEIMA_KATRAIN "$(package_folder katrain)"
  offer KEIMA_RAY "$(package_folder ray)"
  offer KEIMA_PLAYWRIGHT "$(package_folder playwright)"
  [[ -n ${KEIMA_KATAGO:-} ]] || offer KEIMA_KATAGO "$(environment_path katago katago)"
}
