"""Writing a name map for review, for a voice or for some files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from samehand.errors import InputError
from samehand.routes.asker import Asker
from samehand.text.language import normalise_language
from samehand.text.names import NameMap, build_name_map
from samehand.text.names.correcting import corrected
from samehand.text.names.finding import check_language
from samehand.text.names.map_file import check_suffix
from samehand.text.reading import read_file
from samehand.voice.author import language_of
from samehand.voice.name_finder import Listing, list_names
from samehand.voice.store import claim_folder
from samehand.voice.workshop import Workshop


@dataclass(frozen=True)
class Naming:
    name_map: NameMap
    # What the model changed, against the built-in finder.
    added: list[str]
    removed: list[str]
    listing: Listing


class Namer:
    """Everything that can be refused is refused here, before a model is paid."""

    def __init__(
        self, files: Sequence[Path], workshop: Workshop | None, lang: str | None, path: Path | None
    ) -> None:
        if workshop is None and not (files and path):
            raise InputError("Name a voice with --voice DIR, or some files and a --map to write.")
        self._workshop = None if path else workshop
        self._avoid = workshop.reference.exemplars if workshop else ()
        self.texts = [work.prose for work in workshop.voice.works] if workshop else []
        self.texts += [document.prose for file in files for document in read_file(file)]
        if workshop:
            self.lang, path = workshop.voice.lang, path or workshop.names_path
        else:
            self.lang = normalise_language(lang) if lang else language_of("\n\n".join(self.texts))
        if self.lang == "und":
            raise InputError("The language of the texts is unclear. Name it with --lang.")
        assert path is not None
        check_suffix(path)
        self.path, self._saved = path, NameMap.load(path) if path.exists() else NameMap()
        check_language(self.lang, self._saved)

    async def name(self, asker: Asker, finder: str | None) -> Naming:
        listing = await list_names(asker, finder, self.texts, self.lang) if finder else Listing()
        after = before = build_name_map(self.texts, self.lang, avoid=self._avoid, base=self._saved)
        if listing.read:
            after = corrected(before, listing.names, listing.read, self.texts, self._avoid)
        added, removed = after.kinds.keys() - before.kinds, before.kinds.keys() - after.kinds
        return Naming(after, sorted(added), sorted(removed), listing)

    def save(self, name_map: NameMap) -> None:
        if self._workshop:
            claim_folder(self._workshop.folder, self._workshop.voice)
        name_map.save(self.path)
