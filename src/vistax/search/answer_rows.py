"""The table of answers, as `vistax predict` prints it and the workflow writes it."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Any

from vistax.search.predictor import Answer, Predictor


def answer_rows(
    predictor: Predictor,
    answers: Iterable[Answer],
    members: bool = False,
    ranks: bool = False,
    taxonomy: bool = False,
) -> Iterator[dict[str, Any]]:
    """A row for each of an answer's categories. Each flag adds a column."""
    for answer in answers:
        ranked = zip_longest(answer.categories, answer.scores, answer.probabilities or [])
        for rank, (category, score, probability) in enumerate(ranked, 1):
            row = {
                "path": answer.path,
                "category": category,
                "score": round(score, 5),
                "probability": probability and round(probability, 4),
                "familiarity": answer.familiarity and round(answer.familiarity, 4),
                "answer": answer.answer,
                "kind": answer.kind,
            }
            if members:
                row["members"] = answer.members
            if ranks:
                row["rank"] = rank
            if taxonomy:
                row["taxonomy"] = [category] if answer.is_clutter else predictor.lineage(category)
            yield row | {"reason": answer.reason}
