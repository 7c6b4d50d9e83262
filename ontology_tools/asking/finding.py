"""Nodes by a name that may be partial or misspelt."""

from ontology_tools.asking.answering import Answered, scope_notes
from ontology_tools.asking.matching import MOST_NAMES, Matcher
from ontology_tools.asking.members import class_named
from ontology_tools.asking.request import AskError
from ontology_tools.asking.visible import VisibleData

_FOUND = 10
_OF_A_TEXT_KEY, _OF_A_NUMBER_KEY = 5.995, 4.995
"""Scores: a text key comes after an exact title, and a number after a title that fits."""


def find(data: VisibleData, text: str, written: str | None) -> Answered:
    if not text.strip():
        raise AskError("`text` is empty. Give a name, or a part of one. To list a class, use `ask`.")
    ontology, matcher = data.ontology, Matcher(data)
    classes = [class_named(data.sight, written)] if written else data.sight.classes
    classes = [name for name in classes if ontology.title(name) or ontology.definition(name).key]
    found, notes = [], []
    for name in classes:
        directory = matcher.directory(name)
        if not directory.is_whole:
            directory = matcher.directory(name, only=text)
            notes.append(f"There are over {MOST_NAMES:,} of {name}, so only exact names were looked for.")
        is_numbered = not ontology.title(name) and all(
            type(part) is int for node in directory.nodes[:1] for part in node.key
        )
        scores = {} if is_numbered else {place: score for score, place in directory.titles.ranked(text, _FOUND)}
        for place in directory.with_key(text):
            is_text = isinstance(directory.nodes[place].key[0], str)
            scores[place] = max(scores.get(place, 0), _OF_A_TEXT_KEY if is_text else _OF_A_NUMBER_KEY)
        found += [(-score, name, place, directory.nodes[place]) for place, score in scores.items()]

    best = sorted(found, key=lambda each: each[:3])[:_FOUND]
    if best and -best[0][0] >= 1:  # what merely shares a word is noise beside a real match
        best = [each for each in best if -each[0] >= 1]
    rows = [
        {"class": name, "key": node.key[0] if len(node.key) == 1 else list(node.key), "title": node.title}
        for _, name, _, node in best
    ]
    return Answered(rows, notes=(*notes, *scope_notes(data, classes)))
