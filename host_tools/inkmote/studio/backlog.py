"""Reads the pictures in the background, and knows which line a person should see next."""

import heapq
import itertools
import threading
import time
from collections import defaultdict
from typing import NamedTuple

from inkmote.lines.images import picture_size
from inkmote.lines.samples import Corners
from inkmote.studio.disk import require_inside, version_of
from inkmote.studio.guesses import Guess, Guesser
from inkmote.studio.jobs import explain
from inkmote.studio.labels import Label, Labels, file_of
from inkmote.studio.pictures import Picture

NOTHING_FOUND = 2.0  # as a confidence, it puts such pictures after all lines


PAUSE_SECONDS = 0.1  # of reading, after each request of the page


class Sheet(NamedTuple):
    """A picture's lines. Those without a text have a guess."""

    picture: Picture
    size: tuple[int, int]
    lines: list[tuple[Label, Guess | None]]
    is_labelled: bool


class Turn(NamedTuple):
    """A line that waits for a person, or a picture in which none was found."""

    confidence: float
    picture: str
    corners: Corners | tuple[()]


class Summary(NamedTuple):
    version: object
    pending: list[Turn]
    skipped: list[Turn]
    accepted: int = 0
    text: str = ""
    problem: str = ""


class Sources(NamedTuple):
    pictures: dict[str, Picture]
    labels: Labels
    guesser: Guesser

    def proposed(self, picture: Picture) -> list[Label]:
        return [Label(guess.corners) for guess in self.guesser.lines(picture)]

    def sheet(self, picture: Picture) -> Sheet:
        size = picture_size(require_inside(picture.path, picture.folder))
        stored = self.labels.read(picture)
        labels = self.proposed(picture) if stored is None else stored
        needs_guesses = not all(label.text for label in labels)
        found = {g.corners: g for g in self.guesser.lines(picture)} if needs_guesses else {}

        def guess(corners: Corners) -> Guess:
            return found.get(corners) or self.guesser.within(picture, corners)

        lines = [(label, None if label.text else guess(label.corners)) for label in labels]
        return Sheet(picture, size, lines, stored is not None)

    def version(self, picture: Picture) -> object:
        labelled = version_of(file_of(picture)), self.labels.imported(picture)
        return picture.version, self.guesser.version, labelled


def _summarize(sheet: Sheet, version: object) -> Summary:
    pending, skipped, id_ = list[Turn](), list[Turn](), sheet.picture.id
    for label, guess in sheet.lines:
        if guess:
            turn = Turn(guess.confidence, id_, label.corners)
            (skipped if label.skipped else pending).append(turn)
    if not (sheet.lines or sheet.is_labelled):
        pending.append(Turn(NOTHING_FOUND, id_, ()))
    text = " ".join(guess.text if guess else str(label.text) for label, guess in sheet.lines)
    accepted = sum(guess is None for _, guess in sheet.lines)
    return Summary(version, sorted(pending), sorted(skipped), accepted, text.strip())


class Backlog:
    def __init__(self, sources: Sources) -> None:
        self.summaries: dict[str, Summary] = {}
        self._locks = defaultdict[str, threading.Lock](threading.Lock)
        self._round: object = None
        self.give_way()
        self.follow(sources)

    def follow(self, sources: Sources) -> None:
        """Reads again what these sources change."""
        self.sources, self._round = sources, object()
        self.summaries = {
            id_: summary
            for id_, summary in self.summaries.copy().items()
            if id_ in sources.pictures
        }
        self.unread = len(sources.pictures) - len(self.summaries)
        threading.Thread(target=self._catch_up, args=[sources, self._round], daemon=True).start()

    def give_way(self) -> None:
        """A person who waits needs the processor more."""
        self._resumes_at = time.monotonic() + PAUSE_SECONDS

    def close(self) -> None:
        self._round = None

    def _catch_up(self, sources: Sources, round_: object) -> None:
        new, changed = [], []
        for picture in sources.pictures.values():
            if not (summary := self.summaries.get(picture.id)):
                new.append(picture)
            elif summary.version != sources.version(picture):
                changed.append(picture)
        for done, picture in enumerate(new + changed):
            time.sleep(max(self._resumes_at - time.monotonic(), 0))
            if self._round is not round_:
                return
            self.unread = len(new) + len(changed) - done
            self.note(picture)
        if self._round is round_:
            self.unread = 0

    def note(self, picture: Picture) -> Sheet | str:
        """Looks at the disk again. Gives the picture's lines, or why it cannot be used."""
        with self._locks[picture.id]:
            sources = self.sources
            version = sources.version(picture)
            try:
                sheet = sources.sheet(picture)
            except Exception as error:  # whatever one file does, the others are read
                problem = explain(error)
                if str(picture.path) not in problem:
                    problem = f"{picture.path}: {problem}"
                self.summaries[picture.id] = Summary(version, [], [], problem=problem)
                return problem
            self.summaries[picture.id] = _summarize(sheet, version)
            return sheet

    def current(self) -> list[Summary]:
        pictures = self.sources.pictures
        return [summary for id_, summary in self.summaries.copy().items() if id_ in pictures]

    def counts(self) -> dict[str, int]:
        summaries = self.current()
        return {
            "accepted": sum(each.accepted for each in summaries),
            "pending": sum(len(each.pending) for each in summaries),
            "skipped": sum(len(each.skipped) for each in summaries),
            "bad": sum(bool(each.problem) for each in summaries),
            "unread": self.unread,
        }

    def next_turns(self, count: int, skipped_after: Turn | None = None) -> list[Turn]:
        """The least certain lines; or, with `skipped_after`, the skipped ones from there on."""
        if skipped_after:
            turns = (t for each in self.current() for t in each.skipped if t > skipped_after)
            return heapq.nsmallest(count, turns)
        firsts = heapq.nsmallest(count, (each.pending for each in self.current() if each.pending))
        return heapq.nsmallest(count, itertools.chain(*firsts))
