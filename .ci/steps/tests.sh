make test
# The second runtime of exported models. Its package is unpacked, and none of its scripts is run.
(cd "$WORK" && quietly npm pack onnxruntime-web@1.31.1 && tar xzf onnxruntime-web-*.tgz)
export ONNXRUNTIME_WEB=$WORK/package/dist
"$BIN/python" -m pytest -n auto -m 'slow and not pretrained'
