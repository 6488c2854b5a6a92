#!/bin/sh
# Plays a tournament as a Slurm job array, one shard a task. A second job merges the records:
#
#   job=$(sbatch --parsable --array=1-3 tournament.sbatch ROSTER FOLDER [OPTION...])
#   sbatch --dependency="afterok:$job" --wrap "referee report FOLDER/shard-*.jsonl"
#
# Every node must see referee, the roster and the folder. Options go to `referee tournament`.
# Without --seed it is SEED, or 1. Without --concurrency it is the task's number of CPUs.
# A task that is requeued or submitted again resumes its own record.
#
#SBATCH --job-name=referee
#SBATCH --requeue
#SBATCH --open-mode=append
set -eu

roster=${1:?give a roster}
folder=${2:?give a folder for the records}
shift 2
shard=${SLURM_ARRAY_TASK_ID:?submit this with sbatch --array=1-N}
# To submit only some of the tasks again, set SHARDS to the size of the first array.
shards=${SHARDS:-$SLURM_ARRAY_TASK_COUNT}

# referee refuses an option that is given twice, so each default is added only if it is missing.
case " $* " in
*" --seed"[\ =]*) ;;
*) set -- --seed "${SEED:-1}" "$@" ;;
esac
case " $* " in
*" --concurrency"[\ =]*) ;;
*) set -- --concurrency "${SLURM_CPUS_PER_TASK:-1}" "$@" ;;
esac

mkdir -p "$folder"
exec referee tournament --roster "$roster" --shard "$shard/$shards" \
    --record "$folder/shard-$shard.jsonl" --resume "$@"
