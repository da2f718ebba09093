#!/usr/bin/env bash
# Submits one learner and some self-play workers that share a run. Adapt the resources to your
# cluster. Build first, with KEIMA_CUDA=1 scripts/setup, where the compute nodes can see it.
set -euo pipefail

if (($# != 3)); then
  echo "usage: $0 RUN CONFIG WORKERS" >&2
  exit 2
fi
run=$(readlink -m "$1") workers=$3
config=$(readlink -ev "$2")
keima=$(readlink -ev "$(dirname "$0")/../build/keima")

# submit NAME CORES MEMORY ARRAY ARGUMENT... runs keima as the job itself, so it gets the SIGTERM.
# It prints the job's number.
submit() {
  printf '#!/bin/bash\nexec %s\n' "$(printf '%q ' "$keima" "${@:5}")" |
    sbatch --parsable --job-name "$1" --cpus-per-task "$2" --mem "$3" --array "$4" --gpus 1 \
      --time 3-00:10:00 --requeue --signal B:TERM@120 | cut -d';' -f1
}

# With no --minutes, a requeued learner finishes the job that it was in.
learner=$(submit keima-learn 4 32G 1 learn --run "$run" --config "$config" --device cuda)
players=$(submit keima-play 8 16G "1-$workers" selfplay --run "$run" --device cuda)
# Workers never stop by themselves, and would hold their GPUs.
sbatch --job-name keima-end --time 5 --dependency "afterany:$learner" --wrap "scancel $players"
