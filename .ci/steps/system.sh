export DEBIAN_FRONTEND=noninteractive
quietly apt-get update
quietly apt-get install -y --no-install-recommends phylip chromium chromium-driver poppler-utils \
    fonts-dejavu-core fonts-noto-cjk slurm-wlm munge npm
quietly make install .venv/.lint
