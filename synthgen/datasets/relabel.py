"""The same pictures, labelled as some trainers need."""

from dataclasses import replace

from synthgen.sample import Line, Sample
from synthgen.typeset import clusters
from synthgen.typeset.clusters import reads_right_to_left


def by_lines(sample: Sample) -> Sample:
    """Each line as one word, which is ignored if any part of it is."""
    words = []
    for number, line in enumerate(sample.lines):
        if parts := [word for word in sample.words if word.line == number]:
            whole = replace(
                parts[0],
                text=line.text,
                quad=line.quad,
                ignore=any(word.ignore for word in parts),
                chars=[char for word in parts for char in word.chars],
                polygon=parts[0].polygon if len(parts) == 1 else None,
            )
            words.append(whole)
    return replace(sample, words=words + [word for word in sample.words if word.line is None])


def in_visual_order(sample: Sample) -> Sample:
    """Every text from left to right as the picture shows it, for a CTC recogniser."""
    lines = [replace(line, text=visual_order(line.text, line)) for line in sample.lines]
    words = []
    for word in sample.words:
        text = visual_order(word.text, None if word.line is None else sample.lines[word.line])
        # `chars` are in logical order by definition, so a reordered word has none.
        words.append(word if text == word.text else replace(word, text=text, chars=[]))
    texts = [line.text for line in lines] or map(visual_order, sample.label.split("\n"))
    return replace(sample, label="\n".join(texts), lines=lines, words=words)


def visual_order(text: str, line: Line | None = None) -> str:
    """The same code points, by the Unicode bidi algorithm. Brackets are not mirrored."""
    if line and line.direction == "ttb":
        return text
    return clusters.visual_order(
        text, line.direction == "rtl" if line else reads_right_to_left(text)
    )
