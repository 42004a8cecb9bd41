# The oldest release of each dependency that pyproject.toml allows, under the quick tests of the
# code that leans on those libraries most.
python3 -m venv "$WORK/oldest"
OLDEST=$WORK/oldest/bin
quietly "$OLDEST/pip" install uv
quietly "$OLDEST/uv" pip install --python "$OLDEST/python" \
    --resolution lowest-direct --editable "$REPO"
quietly "$OLDEST/uv" pip install --python "$OLDEST/python" hypothesis openpyxl pytest
# The deselected test writes its picture with an encoder that the oldest imagecodecs lacks.
NUMBA_CACHE_DIR=$WORK/oldest/numba "$OLDEST/python" -m pytest -m 'not slow and not pretrained' \
    --deselect 'tests/test_images_deep_colour.py::test_tiff_layouts[4]' \
    tests/test_{tables_*,images_decode,images_deep_colour,heif,hub,dinov2,numba_cache}.py \
    tests/test_{snakemake_internals,cluster_fixes,settings,precomputed,released_models,svm}.py \
    tests/test_{taxonomy_newick,tree_pictures,export}.py
