# Any scheduler that has a submit command. As written, the commands are Slurm's. For another,
# replace them and the script `status`. The submit command must print the job's id and no more.
#   PBS Pro:  qsub -V -j oe -o logs/cluster/ -l walltime={resources.runtime}:00
#                  -l select=1:ncpus={threads}:mem={resources.mem_mb}mb
executor: cluster-generic
cluster-generic-submit-cmd: >-
  mkdir -p logs/cluster &&
  sbatch --parsable --output=logs/cluster/%j.log
  --cpus-per-task={threads} --mem={resources.mem_mb} --time={resources.runtime}
cluster-generic-status-cmd: status
cluster-generic-cancel-cmd: scancel
max-status-checks-per-second: 2

jobs: 50  # queued or running at once; -j overrides it
cores: 4  # the most that one job or group asks for; a group needs memory for each core's job
retries: 2  # each with twice the memory and run time
latency-wait: 60  # seconds for a file to appear on a network file system

# Short jobs that feed each other are submitted as one.
groups:
  images: lists
  train_split: lists
  test_split: lists
  vocabulary: vectors
  vectors: vectors
  flat: flat
  flat_test: flat
  confusion_trial: confusion
  confusion: confusion
  affinity: confusion
  groups: tree
  level: tree
  cascade: tree
  first_split: tree
  leakage_curve: figure
  branch_accuracy: figure
  margin_histogram: figure
  confusion_matrix: figure
  figure: figure
  search: search
  search_test: search
  model: model
  model_test: model
  taxonomy: taxonomy
  taxonomy_picture: taxonomy
  taxonomy_page: taxonomy
  confused_pairs: pairs
  confused_sheet: pairs
