# The small job through both cluster profiles, on a Slurm node of our own.
prepare_small_job
source .ci/slurm_node.sh
start_slurm_node
ln -s "$REPO/.venv" "$WORK/my python"
VISTAX=("$WORK/my python/bin/python" "$BIN/vistax")
FAST=(--cores 2 --seconds-between-status-checks 2)

# Relative paths, typed in another folder than --directory. One job is cancelled as it starts.
cd "$WORK"
(until scancel --quiet "$(squeue --noheader --format=%i --states=running | head -n 1)" 2>/dev/null; do sleep 0.5; done) &
started+=($!)
quietly timeout --kill-after 20 900 "${VISTAX[@]}" run --profile slurm "${FAST[@]}" --directory on_slurm $FIGURE \
    --slurm-init-seconds-before-status-checks 2 \
    --configfile small.json --config images="my images"
agrees_with_local on_slurm

# Only the other shard's two jobs can end before the cancelled job's retry does.
minutes() { sed -E 's/.* TimeLimit=([0-9]+).*/\1/'; }
first=$(grep JobState=CANCELLED "$JOB_LOG" | minutes)
second=$(head -n 4 "$JOB_LOG" | minutes | sort -n | tail -n 1)
submitted=$(wc -l <"$JOB_LOG")
jobs=$(find on_slurm/logs -name '*.log' | wc -l)
echo "$jobs jobs in $submitted submissions; the cancelled one had $first minutes, then $second"
test "$second" -eq $((2 * first))
test "$submitted" -lt "$jobs"

# The user's own copy of the profile, whose status script must be found from --directory.
empty_folder "my generic"
quietly "$BIN/vistax" init --profile generic
quietly timeout --kill-after 20 900 "${VISTAX[@]}" run --profile generic "${FAST[@]}" --directory study $FIGURE \
    --configfile "$SMALL" --config images="$IMAGES"
agrees_with_local study
