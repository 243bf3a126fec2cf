"""Shows an answer as it arrives, without a secret that is split between chunks."""

from collections.abc import Callable

from deck_git.agent.untrusted import visible
from deck_git.masking import HIDDEN, Masker

_CONTEXT = 4096


class MaskedStream:
    """Passes on whole lines, each judged with those before it, and holds a key block until it ends."""

    def __init__(self, masker: Masker, show: Callable[[str], None]) -> None:
        self._masker = masker
        self._show = show
        self._shown = ""
        self._held: list[str] = []
        self._line: list[str] = []
        self._in_key = False

    def feed(self, chunk: str) -> None:
        *ends, rest = chunk.split("\n")
        for end in ends:
            line = visible("".join([*self._line, end, "\n"]))
            self._line.clear()
            self._held.append(line)
            self._in_key = "-----END " not in line and (self._in_key or "-----BEGIN " in line)
            if not self._in_key:
                self._release()
        if rest:
            self._line.append(rest)

    def flush(self) -> None:
        """Show what is left, and end its line."""
        if self._line:
            self.feed("\n")
        self._in_key = False
        self._release()

    def _release(self) -> None:
        text = "".join([self._shown, *self._held])
        parts, done = [], len(self._shown)
        for start, end, _ in self._masker.spans(text):
            if end > done:
                parts += [text[done:start], HIDDEN]
                done = end
        if self._held:
            self._show("".join(parts) + text[done:])
        self._shown, self._held = text[-_CONTEXT:], []
