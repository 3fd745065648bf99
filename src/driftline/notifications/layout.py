"""Arranges a message's lines so that a service shows all of them, within its size limits."""

from bisect import bisect_left
from collections.abc import Callable, Sequence

from apprise import NotifyBase, NotifyFormat
from apprise.conversion import convert_between

from driftline.notifications.wording import Message

# About a dozen incidents in full. A longer message goes unread.
MAX_MESSAGE_LENGTH = 4000
# Covers the longest markup that Apprise puts around a title that it moves into the body.
TITLE_MARKUP_LENGTH = len("<b></b><br />\r\n")
ELLIPSIS = "\N{HORIZONTAL ELLIPSIS}"


class Layout:
    """The separators and the limits of `service`. With None, those of plain text."""

    def __init__(self, service: NotifyBase | None = None) -> None:
        self._service = NotifyBase() if service is None else service  # type: ignore[no-untyped-call]
        self._format = self._service.resolve_format(NotifyFormat.TEXT)
        self._line_separator, self._section_separator = "\n", "\n\n"
        if self._service.body_max_line_count:
            self._line_separator = self._section_separator = " "
        elif self._format == NotifyFormat.MARKDOWN:
            # Markdown renders a single newline as a space.
            self._line_separator = "\n\n"

    def render_message(self, message: Message) -> tuple[str, str]:
        """Return the title and the body."""
        title = self._shorten_title(message.title)
        return title, self._arrange_body(title, message.sections)

    def _shorten_title(self, title: str) -> str:
        """Return `title` within the service's limit, and within half of the size of a message."""
        limit = self._get_body_limit() // 2
        limit = min(limit, self._service.title_maxlen or limit)
        return _shorten_text(title, lambda text: self._measure_text(text) <= limit)

    def _arrange_body(self, title: str, sections: Sequence[Sequence[str]]) -> str:
        """Return the longest body that fits beside `title`. Each section is a list of lines.

        Later sections are first reduced to their first line, and then only counted. The first is cut last.
        """
        count = len(sections)

        def join_sections(level: int) -> str:
            listed_count, full_count = min(level + 1, count), max(1, level + 2 - count)
            texts = [self._line_separator.join(lines) for lines in sections[:full_count]]
            texts += [lines[0] for lines in sections[full_count:listed_count]]
            if listed_count < count:
                texts.append(f"And {count - listed_count} more in the table drift_incidents.")
            return self._section_separator.join(texts)

        level = _find_last_index(
            2 * count - 1, lambda each: self._is_within_limits(title, join_sections(each))
        )
        if level >= 0:
            return join_sections(level)
        suffix = f"{self._section_separator}And {count - 1} more." if count > 1 else ""
        first = self._line_separator.join(sections[0])
        return _shorten_text(first, lambda text: self._is_within_limits(title, text + suffix)) + suffix

    def _is_within_limits(self, title: str, body: str) -> bool:
        """The title always counts, because many services put it in the body."""
        size = self._measure_text(title) + TITLE_MARKUP_LENGTH + self._measure_text(body)
        return len(title) + len(body) <= MAX_MESSAGE_LENGTH and size <= self._get_body_limit()

    def _get_body_limit(self) -> int:
        return int((self._service.body_maxlen or NotifyBase.body_maxlen) - self._service.body_reserved)

    def _measure_text(self, text: str) -> int:
        """Return the size of `text` with its escapes, in the service's unit."""
        converted = convert_between(NotifyFormat.TEXT, self._format, text)  # type: ignore[no-untyped-call]
        forms = converted, self._service.dialect_convert(converted, self._format)
        return max(len(each.encode()) if self._service.maxlen_in_bytes else len(each) for each in forms)


def _shorten_text(text: str, is_short_enough: Callable[[str], bool]) -> str:
    if is_short_enough(text):
        return text
    length = _find_last_index(len(text), lambda each: is_short_enough(text[:each] + ELLIPSIS))
    return text[: max(0, length)].rstrip() + ELLIPSIS


def _find_last_index(count: int, predicate: Callable[[int], bool]) -> int:
    """Return the last index below `count` for which `predicate` holds, or -1. It holds up to some index."""
    return bisect_left(range(count), True, key=lambda index: not predicate(index)) - 1
