"""Follows values through JavaScript and TypeScript."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from skillgate.model.regex import regex
from skillgate.parsing.languages import Language
from skillgate.tiers.security.flow.library import Call, member, named
from skillgate.tiers.security.flow.locations import most_telling
from skillgate.tiers.security.flow.scopes import Interpreter, Keywords
from skillgate.tiers.security.flow.shell import text_of
from skillgate.tiers.security.flow.syntax_offsets import character_offsets
from skillgate.tiers.security.flow.trace import Trace
from skillgate.tiers.security.flow.values import (
    NOTHING,
    Origin,
    Value,
    either,
    joined,
    mixed,
    record,
    sequence,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_FUNCTIONS = ("arrow_function", "function_expression", "function")
_DECLARATIONS = ("function_declaration", "generator_function_declaration", "method_definition")
_TRANSPARENT = frozenset(
    {"spread_element"}
    | {f"{kind}_expression" for kind in ("await", "parenthesized", "as", "non_null", "satisfies")}
)
_INERT = frozenset({"comment", "regex", "interface_declaration", "type_alias_declaration"})
_BRANCHES = frozenset({"if_statement", "else_clause", "catch_clause", "switch_case"})
_LITERALS = ("string_fragment", "escape_sequence", "number")
_ESCAPE = regex(r"\\(?:x([0-9a-fA-F]{2})|u00([0-9a-fA-F]{2})|(.))")


def _unescaped(text: str) -> str:
    def meaning(found: re.Match[str]) -> str:
        code = found[1] or found[2]
        return chr(int(code, 16)) if code else {"n": "\n", "t": "\t"}.get(found[3], found[3])

    return _ESCAPE.sub(meaning, text) if "\\" in text else text


def _is_hoisted(node: Node) -> bool:
    if (kind := node.type) != "export_statement":
        return kind in _DECLARATIONS
    return (node.child_by_field_name("declaration") or node).type in _DECLARATIONS


def _variable_of(node: Node | None) -> str:
    return text_of(node) if node and node.end_byte - node.start_byte < 80 else ""


class JavaScript(Interpreter["Node"]):
    def __init__(self, trace: Trace, code: str, given: Value) -> None:
        super().__init__(trace, given)
        self.offset = character_offsets(code)

    def point_at(self, node: Node) -> None:
        self.trace.at(self.offset(node.start_byte), self.offset(node.end_byte))

    def part(self, node: Node, field: str) -> Value:
        child = node.child_by_field_name(field)
        return self.value(child) if child else NOTHING

    def run_function(self, function: Node, args: list[Value], keywords: Keywords) -> None:
        listed = function.child_by_field_name("parameters")
        names = listed.named_children if listed else function.children_by_field_name("parameter")
        for index, parameter in enumerate(names):
            self.bind(parameter, args[index] if index < len(args) else NOTHING)
        self.returned[-1].append(self.part(function, "body"))

    def bind(self, target: Node | None, value: Value, is_declared: bool = True) -> None:
        if target is None:
            return
        field = target.child_by_field_name
        if target.type == "object_pattern":
            for part in target.named_children:
                key = part.child_by_field_name("key") or part.child_by_field_name("left") or part
                self.point_at(part)
                inner = part.child_by_field_name("value") or part
                self.bind(inner, self.attribute(value, text_of(key)))
        elif target.type == "array_pattern":
            for part in target.named_children:
                self.bind(part, mixed([value]))
        elif inner_target := field("pattern") or field("left"):
            default = self.part(target, "right" if field("left") else "value")
            self.bind(inner_target, either([value, default]))
        else:
            if (owner := _variable_of(field("object"))) in self.variables:
                self.assign(owner, self.lookup(owner).plus(value))
            name = _variable_of(target)
            holder = next((scope for scope in self.variables.maps if name in scope), None)
            if holder and not is_declared:
                self.branches.assign(holder, name, value.called(name))
            else:
                self.assign(name, value)

    def value(self, node: Node) -> Value:
        kind = node.type
        if kind in ("identifier", "shorthand_property_identifier"):
            return self.lookup(text_of(node))
        if kind == "string":
            return Value(_unescaped(text_of(node)[1:-1]))
        if kind in ("call_expression", "new_expression"):
            return self.invoke(node)
        if kind == "member_expression":
            if known := self.known(_variable_of(node)):
                return known
            owner = self.part(node, "object")
            self.point_at(node)
            return self.attribute(owner, text_of(node.child_by_field_name("property")))
        if kind == "subscript_expression":
            owner, key = self.part(node, "object"), self.part(node, "index")
            self.point_at(node)
            return member(self.trace, owner, key.text)
        if kind in _TRANSPARENT and node.named_child_count:
            return self.value(node.named_children[0])
        if kind in _INERT or not node.child_count:
            return Value(_unescaped(text_of(node))) if kind in _LITERALS else NOTHING
        return self.compound(node) or self.statement(node)

    def compound(self, node: Node) -> Value | None:
        children = node.named_children
        match node.type:
            case "template_string":
                return joined([self.value(child) for child in children])
            case "sequence_expression":
                return [self.value(child) for child in children][-1]
            case "template_substitution" if children:
                return self.value(children[0])
            case "array":
                return sequence([self.value(child) for child in children])
            case "object":
                return record([self.property(child) for child in children])
            case "ternary_expression":
                return either([self.value(child) for child in children][1:])
            case "binary_expression":
                sides = [self.part(node, "left"), self.part(node, "right")]
                operator = text_of(node.child_by_field_name("operator"))
                if operator == "+":
                    return joined(sides)
                return either(sides) if operator in ("||", "??", "&&") else NOTHING
        return None

    def property(self, node: Node) -> tuple[str, Value]:
        if node.type == "pair":
            return text_of(node.child_by_field_name("key")).strip("'\""), self.part(node, "value")
        if node.type == "method_definition":
            return text_of(node.child_by_field_name("name")), self.value(node)
        return ("**" if node.type == "spread_element" else _variable_of(node)), self.value(node)

    def statement(self, node: Node) -> Value:
        kind, field = node.type, node.child_by_field_name
        if kind in _FUNCTIONS or kind in _DECLARATIONS:
            name = text_of(field("name")) or f"function@{node.start_byte}"
            self.define(name, node)
            return Value(name=name)
        if kind == "variable_declarator":
            self.bind(field("name"), self.part(node, "value"))
        elif kind == "assignment_expression":
            self.bind(field("left"), self.part(node, "right"), is_declared=False)
        elif kind == "export_statement":
            self.publish(node)
        elif kind == "augmented_assignment_expression":
            name = _variable_of(field("left"))
            scope = next((s for s in self.variables.maps if name in s), self.variables)
            scope[name] = joined([self.lookup(name), self.part(node, "right")])
        elif kind == "import_statement":
            self.load(node)
        elif kind == "return_statement":
            self.returned[-1].extend([self.value(child) for child in node.named_children])
        elif kind == "for_in_statement":
            values = self.part(node, "right").without(Origin.ENVIRONMENT)
            self.bind(field("left"), most_telling([*values.items, mixed([values])]))
            self.part(node, "body")
        else:
            self.enter(node)
        return NOTHING

    def enter(self, node: Node) -> None:
        if node.type in _BRANCHES:
            with self.branches.maybe():
                self.block(node.named_children)
        elif node.type == "class_declaration":
            self.functions.pop("constructor", None)
            self.block(node.named_children)
            name = text_of(node.child_by_field_name("name"))
            self.classes[name] = self.functions.get("constructor")
        else:
            self.block(node.named_children)

    def block(self, nodes: list[Node]) -> None:
        """Declarations are hoisted."""
        for node in sorted(nodes, key=_is_hoisted, reverse=True) if nodes[1:] else nodes:
            self.value(node)

    def publish(self, node: Node) -> None:
        if node.child_by_field_name("source"):
            module = self.imported(self.part(node, "source").text)
            if isinstance(other := module.module, Interpreter):
                for name in [*other.variables.maps[-1], *other.functions]:
                    self.variables.setdefault(name, other.export(name))
            return
        values = [self.value(child) for child in node.named_children]
        if values and any(child.type == "default" for child in node.children):
            self.assign("module.exports", values[-1])

    def imported(self, name: str) -> Value:
        module = self.trace.load(name, Language.JAVASCRIPT)
        return Value(module=module) if isinstance(module, JavaScript) else named(name)

    def load(self, node: Node) -> None:
        module = self.imported(self.part(node, "source").text)
        pending = list(node.named_children)
        while pending:
            part = pending.pop()
            if part.type == "import_specifier":
                name = text_of(part.child_by_field_name("name"))
                alias = text_of(part.child_by_field_name("alias"))
                inner = named(f"{module.name}.{name}")
                self.variables[alias or name] = (
                    self.attribute(module, name) if module.module else inner
                )
            elif part.type == "identifier":
                self.variables[text_of(part)] = module
            else:
                pending += part.named_children

    def invoke(self, node: Node) -> Value:
        callee = node.child_by_field_name("function") or node.child_by_field_name("constructor")
        receiver, method, owner = NOTHING, "", ""
        if callee and callee.type == "member_expression":
            receiver = self.part(callee, "object")
            method = text_of(callee.child_by_field_name("property"))
            owner = _variable_of(callee.child_by_field_name("object"))
            name = named(f"{receiver.name}.{method}").name if receiver.name else ""
            target = self.attribute(receiver, method) if receiver.module else NOTHING
        else:
            target = self.value(callee) if callee else NOTHING
            name = "import" if callee and callee.type == "import" else target.name
        listed = node.child_by_field_name("arguments")
        nodes = (
            [] if not listed else listed.named_children if listed.type == "arguments" else [listed]
        )
        args = [self.value(child) for child in nodes if child.type != "comment"]
        if target.module:
            return self.call_across(target, args, [])
        if name in ("require", "import") and args and (own := self.imported(args[0].text)).module:
            return own
        if name in self.classes:
            return self.construct(name, args, [])
        is_own = owner == "this" or receiver.name in self.classes
        held = receiver.field(method)
        if local := self.functions.get(method if is_own else held.name if held else name):
            return self.call(local, args, [])
        self.point_at(node)
        call = Call(self.trace, Language.JAVASCRIPT, name, receiver, method, args, [])
        result = self.perform(call, owner)
        return self.call_back(node, method, args, result)

    def call_back(self, node: Node, method: str, args: list[Value], result: Value) -> Value:
        """Hand a call's result to the functions among its arguments, as promises and streams do."""
        for arg in args:
            if callback := self.functions.get(arg.name):
                returned = self.call(callback, [mixed([result])] * 2, [])
                result = returned if method in ("then", "map") else result
            elif arg.name == "eval":
                self.point_at(node)
                self.trace.execute(result)
        return result
