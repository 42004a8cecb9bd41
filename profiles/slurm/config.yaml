executor: slurm
slurm-init-seconds-before-status-checks: 10

# On a cluster that keeps no accounts, Snakemake would wait for sacct's answer for ever.
__use_yte__: true
__definitions__:
  - import os
?if os.system("sacct --noheader --starttime=now >/dev/null 2>&1"):
  slurm-status-command: squeue
  slurm-no-account: true

# Where your cluster has no defaults for these:
# default-resources:
#   slurm_account: my_account
#   slurm_partition: my_partition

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
