# In: the main run: the first split at the largest ntrain.
# Out: results/model.vistax, and its answers on the test images.


# Save everything that leads from an image file to an answer.
use rule stage as model with:
    input:
        unpack(plan.files(modelling.training)),
        vocabulary=plan.model.path(f"{RUN}/vocabulary.npz"),
        flat=plan.model.path(f"{FIT}/flat.npz"),
        search=plan.model.path(f"{FIT}/search.npz"),
        tree=plan.model.path(f"{FIT}/search.nwk"),
        gate=plan.files(modelling.gate),
    output:
        model="results/model.vistax",
    log:
        "logs/model.vistax.log",
    resources:
        **needs("scoring"),
    params:
        **plan.stage("model", modelling.model),


# The saved model's answers on the test images, and its accuracy.
use rule stage as model_test with:
    input:
        model="results/model.vistax",
        test=plan.model.path(TEST),
        vectors=plan.model.path(f"{RUN}/vectors/test.npy"),
    output:
        predictions="results/model_predictions.tsv",
        accuracy="results/model_accuracy.tsv",
    log:
        "logs/model_test.log",
    resources:
        **needs(modelling.timing),
    params:
        **plan.stage("model_test"),
