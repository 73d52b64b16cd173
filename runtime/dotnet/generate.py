#!/usr/bin/env python3
"""Writes the C# declarations of the C header. With --check, fails if they are out of date."""

import re
import sys
from html import escape
from pathlib import Path

HERE = Path(__file__).resolve().parent
HEADER = HERE.parent / "capi/include/audiograph.h"
OUTPUT = HERE / "src/Interop/Native.g.cs"

PRIMITIVES = {
    "void": "void",
    "bool": "byte",
    "char": "byte",
    "float": "float",
    "double": "double",
    "uint8_t": "byte",
    "uint16_t": "ushort",
    "int32_t": "int",
    "uint32_t": "uint",
    "int64_t": "long",
    "uint64_t": "ulong",
    "size_t": "nuint",
}
# The enums that games see, by their names in C#. The others stay internal.
PUBLIC_ENUMS = {
    "AgResult": "ErrorCode",
    "AgHappening": "Happening",
    "AgOutputState": "OutputState",
    "AgFate": "Fate",
    "AgSeverity": "Severity",
    "AgSpeakers": "Speakers",
    "AgAxis": "Axis",
}
CALLBACK = re.compile(r"(.+?)\(\*(\w+)\)\((.*)\)")
CDECL = "CallingConvention.Cdecl"


def pascal(name: str) -> str:
    return "".join(word.capitalize() for word in name.split("_"))


def summary(comment: str) -> str:
    text = " ".join(re.findall(r"// ?(.*)", comment))
    return f"/// <summary>{escape(text, quote=False)}</summary>"


def block(head: str, lines: list[str]) -> list[str]:
    return [head, "{", *(f"    {line}".rstrip() for line in lines), "}", ""]


def statements(text: str) -> list[str]:
    """What stands before each semicolon, on one line and without comments."""
    return [" ".join(part.split()) for part in re.sub(r"//.*", "", text).split(";") if part.strip()]


def split(declaration: str) -> tuple[str, str]:
    """A declaration's type and name."""
    found = re.fullmatch(r"(.*?)(\w+)", declaration.strip())
    if not found:
        sys.exit(f"error: cannot read the declaration {declaration!r}")
    return found[1], found[2]


class Generator:
    def __init__(self, header: str) -> None:
        self.header = header
        self.opaque: list[str] = re.findall(r"typedef struct (\w+) \1;", header)
        self.frees: dict[str, str] = {
            kind: free for free, kind in re.findall(r"void (\w+_free)\(struct (\w+) \*\w+\);", header)
        }
        self.types = PRIMITIVES | PUBLIC_ENUMS
        self.delegates: list[str] = []

    def type_of(self, c_type: str) -> str:
        """A type that needs no marshalling."""
        name = re.sub(r"\b(const|struct|enum)\b|\*", "", c_type).strip()
        stars = "*" * c_type.count("*")
        if name in self.opaque:
            return "IntPtr" + stars[1:]
        if name not in self.types and not name.startswith("Ag"):
            sys.exit(f"error: {name} has no type in C#; add it to PRIMITIVES")
        return self.types.get(name, name) + stars

    def parameter_type(self, c_type: str) -> str:
        borrowed = re.fullmatch(r"const struct (\w+) \*", c_type.strip())
        if borrowed and borrowed[1] in self.frees:
            return f"{borrowed[1]}Handle"
        return "[MarshalAs(UnmanagedType.U1)] bool" if c_type.strip() == "bool" else self.type_of(c_type)

    def add_delegate(self, name: str, result: str, parameters: str) -> None:
        listed = ", ".join(f"{self.type_of(kind)} @{it}" for kind, it in map(split, parameters.split(",")))
        self.delegates += [
            f"[UnmanagedFunctionPointer({CDECL})]",
            f"internal unsafe delegate {self.type_of(result)} {name}({listed});",
            "",
        ]

    def read_aliases(self) -> None:
        for alias in re.findall(r"^typedef ([^{;]+);", self.header, re.MULTILINE):
            if callback := CALLBACK.fullmatch(" ".join(alias.split())):
                self.types[callback[2]] = "IntPtr"
                self.add_delegate(callback[2], callback[1], callback[3])
            elif not alias.startswith("struct"):
                kind, name = split(alias)
                self.types[name] = self.type_of(kind)

    def enums(self) -> list[str]:
        lines: list[str] = []
        for comment, name, body in re.findall(r"((?:^//.*\n)*)typedef enum (\w+) \{([^}]*)\}", self.header, re.M):
            prefix = "AG" + re.sub("([A-Z])", r"_\1", name[2:]).upper() + "_"
            prefix = "AG_OUTPUT_" if name == "AgOutputState" else prefix
            members: list[str] = []
            for note, member, value in re.findall(r"((?:^ +//.*\n)*) +(AG_\w+)( = \d+)?,", body, re.M):
                if not member.endswith("_WIDEST"):
                    members += [summary(note)] if note else []
                    members += [pascal(member.removeprefix(prefix).removeprefix("AG_")) + value + ","]
            head = f"public enum {PUBLIC_ENUMS[name]}" if name in PUBLIC_ENUMS else f"internal enum {name}"
            lines += [summary(comment), *block(head, members)]
        return lines

    def structs(self) -> list[str]:
        lines: list[str] = []
        for name, body in re.findall(r"typedef struct (\w+) \{(.*?)^\}", self.header, re.M | re.S):
            fields = []
            for field in statements(body):
                if callback := CALLBACK.fullmatch(field):
                    self.add_delegate(name + pascal(callback[2]), callback[1], callback[3])
                    fields.append(f"public IntPtr {pascal(callback[2])};")
                else:
                    kind, field_name = split(field)
                    fields.append(f"public {self.type_of(kind)} {pascal(field_name)};")
            lines += block(f"internal unsafe struct {name}", fields)
        return lines

    def handles(self) -> list[str]:
        lines: list[str] = []
        for kind, free in self.frees.items():
            members = [
                f"public {kind}Handle(IntPtr owned) : base(IntPtr.Zero, true) => SetHandle(owned);",
                "public override bool IsInvalid => handle == IntPtr.Zero;",
                f"protected override bool ReleaseHandle() {{ Native.{free}(handle); return true; }}",
            ]
            lines += block(f"internal sealed class {kind}Handle : SafeHandle", members)
        return lines

    def functions(self) -> list[str]:
        lines = ['private const string Library = "audiograph_c";']
        declared = re.sub(r"^(#.*|extern .*|\}.*)$", "", self.header.split('extern "C" {')[1], flags=re.M)
        for function in statements(declared):
            head, parameters = function.removesuffix(")").split("(")
            result, name = split(head)
            given = [] if parameters == "void" else map(split, parameters.split(","))
            listed = ", ".join(f"{self.parameter_type(kind)} @{it}" for kind, it in given)
            is_bool = result.strip() == "bool"
            lines += ["", f"[DllImport(Library, CallingConvention = {CDECL}, ExactSpelling = true)]"]
            lines += ["[return: MarshalAs(UnmanagedType.U1)]"] if is_bool else []
            lines += [f"public static extern {'bool' if is_bool else self.type_of(result)} {name}({listed});"]
        return block("internal static unsafe class Native", lines)

    def text(self) -> str:
        self.read_aliases()
        opening = [
            "// <auto-generated>",
            "// Written by runtime/dotnet/generate.py from audiograph.h, which has the documentation. Do not edit.",
            "// </auto-generated>",
            "#pragma warning disable 649, 1591",
            "using System;",
            "using System.Runtime.InteropServices;",
            "",
            "namespace Audiograph;",
            "",
        ]
        return "\n".join(opening + self.enums() + self.structs() + self.delegates + self.handles() + self.functions())


def main() -> None:
    text = Generator(HEADER.read_text(encoding="utf-8")).text()
    if sys.argv[1:] != ["--check"]:
        OUTPUT.write_text(text, encoding="utf-8", newline="\n")
    elif OUTPUT.read_text(encoding="utf-8") != text:
        sys.exit(f"error: {OUTPUT.name} is out of date; run runtime/dotnet/generate.py")


if __name__ == "__main__":
    main()
