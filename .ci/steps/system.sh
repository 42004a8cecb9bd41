export DEBIAN_FRONTEND=noninteractive
quietly apt-get update
quietly apt-get install -y --no-install-recommends phylip chromium chromium-driver firefox-esr \
    poppler-utils fonts-dejavu-core fonts-noto-cjk slurm-wlm munge
command -v npm >/dev/null || quietly apt-get install -y --no-install-recommends npm
if ! command -v geckodriver >/dev/null; then # Firefox's driver, which Debian does not have
    quietly micromamba create -y -p "$WORK/geckodriver" -c conda-forge geckodriver
    install "$WORK/geckodriver/bin/geckodriver" /usr/local/bin/
fi
quietly make install .venv/.lint
