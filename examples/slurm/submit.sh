#!/usr/bin/env bash
# Scores in a Slurm job array, and merges the shards once all of them have succeeded.
#   submit.sh SHARDS OUT INPUT... [OPTION...]
set -euo pipefail
shards=$1 out=$2
shift 2
# With a slash at its end, OUT.shards would lie inside OUT.
while [[ $out == ?*/ ]]; do out=${out%/}; done
mkdir -p "$out.shards"

array=$(sbatch --parsable --array="1-$shards" --cpus-per-task="${CPUS:-4}" --output="$out.shards/%a.log" /dev/stdin "$out" "$@" <<'JOB'
#!/usr/bin/env bash
out=$1
shift
dialeval score "$@" --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" --out "$out.shards/$SLURM_ARRAY_TASK_ID" \
  --threads "$SLURM_CPUS_PER_TASK" --offline --no-cache
JOB
)

sbatch --dependency="afterok:${array%%;*}" --kill-on-invalid-dep=yes --output="$out.shards/merge.log" /dev/stdin "$out" <<'JOB'
#!/usr/bin/env bash
dialeval merge "$1".shards/*/ --out "$1"
JOB
