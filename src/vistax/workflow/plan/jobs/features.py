"""The inputs, settings and needs of the rules that make vectors."""

from pathlib import Path

from vistax.classify.methods import CLASSIFIERS
from vistax.encoders.hub import model_files
from vistax.encoders.methods import TAKE_VIEWS, require_extra
from vistax.encoders.names import CHOSEN, hub_name
from vistax.errors import UserError
from vistax.features.methods import single
from vistax.features.options import ViewSettings
from vistax.match.methods import MATCHES
from vistax.workflow.plan import inputs, uses
from vistax.workflow.plan.file_changes import digest_of_files
from vistax.workflow.plan.paths import RUN
from vistax.workflow.plan.plan import JobSettings, Plan, Wildcards
from vistax.workflow.plan.resources import NEEDS, ROW_BYTES, JobSize, Need

NETWORK_BYTES = 1e9, 4e9  # with torch itself: the default encoder, and room for a large one
NETWORK_SECONDS = 0.25, 4.0  # per image, likewise
MOST_PASSES = 2  # at the usual size, which the views that a collection chooses usually take
SLOWER = {"lab_spm": 3, "lda_sift": 6}  # to describe than spm


def encoder_file(plan: Plan, wildcards: Wildcards) -> list[str]:
    name = wildcards.features.removesuffix(CHOSEN)
    return [f"resources/encoders/{name}.json"] if single(name).pretrained else []


def views_files(plan: Plan, wildcards: Wildcards) -> list[str]:
    """The choice, and the descriptions of the sample that it was made on."""
    names = ("views.json", "sample.npz") if wildcards.features.endswith(CHOSEN) else ()
    return [f"results/descriptors/{wildcards.features}/{name}" for name in names]


def choosing_views(plan: Plan, wildcards: Wildcards) -> JobSettings:
    has_layers = TAKE_VIEWS[wildcards.features.removesuffix(CHOSEN)].has_layers
    layers = has_layers and plan.settings.layers and plan.model.classifier == "blend"
    found = plan.uses(wildcards, ViewSettings, "precision", "seed", uses.folds)
    return found | {"layers": layers, "modules": [CLASSIFIERS["blend"].learner]}


def scale_file(plan: Plan, wildcards: Wildcards) -> list[str]:
    """An archive that is yet to be downloaded may hold deep pictures too."""
    may_be_deep = plan.source.has_deep_pictures or plan.settings.download is not None
    is_needed = may_be_deep and not plan.own_vectors(wildcards.features)
    return ["results/pixel_scale.json"] if is_needed else []


def to_encode(plan: Plan, wildcards: Wildcards) -> inputs.Named:
    if encoded := inputs.encoded_shards(plan, wildcards):
        return {"encoded": encoded}
    vocabulary = f"{RUN.format(**wildcards)}/vocabulary.npz"
    return {"vocabulary": vocabulary, "shards": inputs.descriptors(plan, [wildcards.features])}


def member_vocabularies(plan: Plan, wildcards: Wildcards) -> list[str]:
    return inputs.of_members(f"{RUN}/vocabulary.npz", wildcards)


def member_vectors(plan: Plan, wildcards: Wildcards) -> list[str]:
    """Only the clutter's rule has no wildcard for the part."""
    return inputs.of_members(f"{RUN}/vectors/{wildcards.get('part', 'clutter')}.npy", wildcards)


def encoder(plan: Plan, wildcards: Wildcards) -> JobSettings:
    require_extra(wildcards.features)
    if folder := plan.source.encoders.get(wildcards.features):
        if not Path(folder).is_dir():
            raise UserError(f"features: {folder!r} is not a folder. Check the path.")
        return {"encoder": folder, "files": digest_of_files(model_files(folder))}
    return {"encoder": hub_name(wildcards.features)}


def scaling_judges(plan: Plan, wildcards: Wildcards) -> JobSettings:
    """The code of the classifiers whose held-out scores choose a scaling."""
    learners = [CLASSIFIERS[name].learner for name in ("svm", "blend")]
    return {"modules": learners + [MATCHES[name].function for name in ("linear", "intersection")]}


def own_match(plan: Plan, wildcards: Wildcards) -> JobSettings:
    own = {"match": uses.own_parts(plan, plan.settings.features)}
    return own | uses.fitted(plan, plan.main)


def own_file(s: JobSize) -> Need:
    """To read the user's vectors, which an .npz hands over whole, and in any number type."""
    length = s.plan.source.vector_file["length"] if s.plan.source.vector_file else 0
    return Need((3000 + 8 * length) * s.images, (1e-4 + 1e-8 * length) * s.images)


def network(s: JobSize, features: str, images: int) -> Need:
    other = features.removesuffix(CHOSEN) != "dinov2"
    return Need(NETWORK_BYTES[other], NETWORK_SECONDS[other] * images, True)


def measuring_scale(s: JobSize) -> Need:
    """One picture at a time, which may be large."""
    return Need(s.list_bytes + 2e9, 0.2 * min(s.images, 1000))


def describing(s: JobSize) -> Need:
    if s.plan.own_vectors(s.wildcards.features):
        return own_file(s)
    reading = NEEDS["reading"](s)
    if not single(s.wildcards.features).pretrained:
        return reading._replace(seconds=reading.seconds * SLOWER.get(s.wildcards.features, 1))
    more = network(s, s.wildcards.features, s.plan.source.shard_sizes[int(s.wildcards.shard)])
    passes = MOST_PASSES if s.wildcards.features.endswith(CHOSEN) else 1
    return Need(reading.bytes + more.bytes, reading.seconds + passes * more.seconds, True)


def describing_early(s: JobSize) -> Need:
    whole = describing(s)
    return whole._replace(seconds=whole.seconds * (0.3 if s.features.endswith(CHOSEN) else 0.6))


def trying_views(s: JobSize) -> Need:
    """Five passes at most, over a sample of bounded size."""
    need = network(s, s.features, min(s.train, max(200, min(600, s.train // 4))))
    return Need(need.bytes + 2 * s.list_bytes, 10 + 4 * need.seconds, True)


def learning(s: JobSize) -> Need:
    if s.wildcards.features in ("fragments", "wavelets"):
        candidates = s.settings.fragment_candidates
        held = (
            30 * s.settings.fragment_side**2 if s.wildcards.features == "wavelets" else candidates
        )
        return Need(s.list_bytes + 3e8 + 4000 * held, 30 + 2e-3 * candidates)
    if s.wildcards.features == "lda_sift":
        return Need(s.list_bytes + 8e8, 30)
    words = _words(s)
    return Need(s.list_bytes + 1e6 * words, words**2 / 8e3)


def scaling(s: JobSize) -> Need:
    """The choice is made on a sample of bounded size."""
    return Need(s.list_bytes + 1e9, 20 + 3 * own_file(s).seconds)


def encoding(s: JobSize) -> Need:
    images = {"train": s.train, "test": s.test, "all": s.images}[s.wildcards.part]
    return _encoding(s, images)._replace(bytes=s.list_bytes)


def encoding_shard(s: JobSize) -> Need:
    return _encoding(s, s.plan.source.shard_sizes[int(s.wildcards.shard)])


def _encoding(s: JobSize, images: int) -> Need:
    ready = s.plan.own_vectors(s.wildcards.features) or single(s.wildcards.features).pretrained
    seconds = 2e-4 if ready else s.patches * (5e-7 + _words(s) * 7e-9)
    return Need(ROW_BYTES * images, images * seconds, not (ready or s.has_small_files))


def copying(s: JobSize) -> Need:
    return Need(s.list_bytes + 8192 * s.length, 1e-8 * s.images * s.length)


def _words(s: JobSize) -> int:
    """The size of a vocabulary that would cost spm as much."""
    words = {"spm": s.settings.words, "lab_spm": 3 * s.settings.words}
    return (words | {"vlad": 2 * s.settings.vlad_words}).get(s.wildcards.features, 0)
