"""What all the steps of one export share."""

import posixpath
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

from . import names
from .draft import Draft
from .names import Dep
from .project import Project
from .report import Report
from .scratch import Scratch
from .space import Space

T = TypeVar("T")


class Memo:
    """Costly results that outlast an export, each until a data block changes. They must hold no data block."""

    def __init__(self) -> None:
        self._results: dict[int, dict[Hashable, Any]] = {}  # by the block's address

    def get(self, block: Any, what: Hashable, make: Callable[[], T], given: object = None) -> T:
        """Return what make does, or did before if all else that it is given was the same."""
        results = self._results.setdefault(block.as_pointer(), {})
        if what not in results or results[what][0] != given:
            results[what] = given, make()
        result: T = results[what][1]
        return result

    def forget(self, block: Any) -> None:
        self._results.pop(block.as_pointer(), None)

    def clear(self) -> None:
        self._results.clear()


class Assets:
    """The drafts so far, and the means to make more."""

    def __init__(self, scene: Any, project: Project, memo: Memo, all_tangents: bool, ids: dict[Any, str]) -> None:
        self.scene, self.project, self.memo, self.all_tangents = scene, project, memo, all_tangents
        self.space, self.scratch, self.report = Space(scene), Scratch(scene), Report()
        self.ids = ids
        self.depsgraph: Any = None  # once the scene is evaluated
        self.drafts: dict[Dep, Draft] = {}
        self.materials: dict[Any, tuple[Any, Sequence[str]]] = {}  # each with its first user, and that one's UV maps
        self.images: set[Any] = set()
        self._made: dict[Hashable, Any] = {}

    def again(self) -> "Assets":
        """Start to make some of the same assets anew."""
        return Assets(self.scene, self.project, self.memo, self.all_tangents, self.ids)

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        """Return what make does, calling it only the first time in this export."""
        if key not in self._made:
            self._made[key] = make()
        made: T = self._made[key]
        return made

    def name(self, kind: str, block: Any, variant: str = "") -> Dep:
        """Return the name of the asset for a data block, or for one of several that are made from it."""
        lasting = self.ids.get(block, block.name)  # a block may be newer than the IDs
        return self.project.file.part(f"{kind}/{lasting}" + (f"@{variant}" if variant else ""))

    def add(self, block: Any, draft: Draft) -> Dep:
        if self.drafts.setdefault(draft.dep, draft) is not draft:
            self.report.fail(block, f"another asset is also called {draft.dep.name}: rename it, and renew its ID")
        return draft.dep

    def refer(self, block: Any, reference: str) -> Dep:
        """Return an asset elsewhere, by its path from the root or, after "//", from the .blend file."""
        path, label = names.split(reference)
        if path.startswith("//"):
            path = posixpath.join(posixpath.dirname(self.project.file.name), path[2:])
        path = names.clean(path)
        file = self.once(("file", path), lambda: self.project.find(path))
        if path.startswith(("/", "../")) or path[1:2] == ":":
            self.report.fail(block, f"{path} is outside the project: give a path from the project's root")
        elif names.fold_path(path) == names.fold_path(self.project.file.name):
            self.report.fail(block, f"{path} is this very file, and nothing may contain itself")
        elif file is None:
            self.report.warn(block, f"the project has no {path}, and the scene cannot be used until it does")
        file = file or names.named(path)
        return file.part(label) if label else file
