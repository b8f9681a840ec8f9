"""A text file with each of its readings, made on first use and shared by every rule."""

from __future__ import annotations

from typing import TYPE_CHECKING

from skillgate.model.cached import cached_property
from skillgate.model.errors import LimitError, limits_of
from skillgate.model.limits import MAX_FRONTMATTER_CHARACTERS
from skillgate.parsing.frontmatter import Frontmatter, body_start, parse_frontmatter
from skillgate.parsing.languages import Language, language_of
from skillgate.parsing.nodes import Node, ParseError
from skillgate.parsing.source import Source

if TYPE_CHECKING:
    import ast

    import tree_sitter

    from skillgate.parsing.markdown import Markdown


class Document(Source):
    @cached_property
    def language(self) -> Language:
        return language_of(self.path, self.text)

    @cached_property
    def frontmatter(self) -> Frontmatter:
        if self.body_start > MAX_FRONTMATTER_CHARACTERS and self.path.lower().endswith("skill.md"):
            reason = f"its frontmatter has more than {MAX_FRONTMATTER_CHARACTERS:,} characters"
            raise LimitError(reason, self.path, "Move what is long into the body.")
        with limits_of(self.path):
            return parse_frontmatter(self.text)

    @cached_property
    def body_start(self) -> int:
        return body_start(self.text)

    @cached_property
    def markdown(self) -> Markdown:
        from skillgate.parsing.markdown import Markdown

        return Markdown(self.text, self.body_start)

    @cached_property
    def data(self) -> Node | ParseError:
        """The file as JSON if its name says so, else as YAML."""
        from skillgate.parsing.json_nodes import parse_json
        from skillgate.parsing.yaml_nodes import parse_yaml

        try:
            with limits_of(self.path):
                return (parse_json if self.language is Language.JSON else parse_yaml)(self.text)
        except ParseError as error:
            return error

    @cached_property
    def python(self) -> ast.Module | SyntaxError:
        from skillgate.parsing.syntax import parse_python

        return parse_python(self.text)

    @cached_property
    def syntax_tree(self) -> tree_sitter.Tree:
        """For the languages in `syntax.GRAMMARS`."""
        from skillgate.parsing.syntax import parse_script

        with limits_of(self.path):
            return parse_script(self.text, self.language)
