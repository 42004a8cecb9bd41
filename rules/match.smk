# In: vectors.
# Out: what classifiers learn from: the match matrix, or coordinates along principal axes.


# One block of the training kernel's lower triangle.
use rule stage as match_block with:
    input:
        vectors=f"{RUN}/vectors/train.npy",
    output:
        block=temp(f"{RUN}/match/block{{block}}of{{blocks}}.npz"),
    log:
        log_of(f"{RUN}/match/block{{block}}of{{blocks}}"),
    threads: needs.threads("match_block")
    resources:
        **needs("match_block"),
    params:
        **plan.stage("match_block", uses.match),


# The train x train match matrix.
use rule stage as match with:
    input:
        vectors=f"{RUN}/vectors/train.npy",
        blocks=plan.files(inputs.match_blocks),
    output:
        kernel=f"{RUN}/match/train.npy",
    log:
        log_of(f"{RUN}/match/train"),
    resources:
        **needs("match"),
    params:
        **plan.stage("match", uses.match),


# The test x train match matrix, for your own use: scoring does without it.
use rule stage as test_match with:
    input:
        vectors=f"{RUN}/vectors/train.npy",
        queries=f"{RUN}/vectors/test.npy",
    output:
        kernel=f"{RUN}/match/test.npy",
    log:
        log_of(f"{RUN}/match/test"),
    threads: needs.threads("test_match")
    resources:
        **needs("test_match"),
    params:
        **plan.stage("test_match", uses.match),


# Principal axes, and the training images' coordinates along them.
use rule stage as basis with:
    input:
        train=TRAIN,
        vectors=plan.files(inputs.training_vectors),
    output:
        axes=f"{RUN}/basis/axes.npy",
        coordinates=f"{RUN}/basis/coordinates.npy",
    log:
        log_of(f"{RUN}/basis"),
    resources:
        **needs("basis"),
    params:
        **plan.stage("basis", "seed", "dimensions", uses.match_parts),
