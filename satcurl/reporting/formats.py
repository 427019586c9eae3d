"""A table as CSV and as LaTeX. Names stay text in both."""

from typing import Any

import pandas as pd

_LATEX = str.maketrans(
    {
        **{character: "\\" + character for character in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # After a row's closing \\, these two would be read as its arguments.
        "[": "{[}",
        "*": "{*}",
        "\n": " ",
        "\r": " ",
    }
)
_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r")


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if pd.isna(value):
        return ""
    return f"{value:,.0f}" if value == int(value) or abs(value) >= 100 else f"{value:.3g}"


def numeric_columns(frame: pd.DataFrame) -> list[bool]:
    return [pd.api.types.is_numeric_dtype(kind) for kind in frame.dtypes]


def text_rows(frame: pd.DataFrame) -> list[list[str]]:
    return [list(map(cell_text, row)) for row in frame.itertuples(index=False)]


def to_csv(frame: pd.DataFrame) -> str:
    def as_text(value: Any) -> Any:
        is_formula = isinstance(value, str) and value.lstrip(" ").startswith(_STARTS_A_FORMULA)
        return "'" + value if is_formula else value

    names = [column for column, is_number in zip(frame, numeric_columns(frame)) if not is_number]
    return str(
        frame.assign(**{name: frame[name].map(as_text) for name in names}).to_csv(index=False)
    )


def to_latex(frame: pd.DataFrame) -> str:
    def line(cells: list[str]) -> str:
        return " & ".join(cell.translate(_LATEX) for cell in cells) + r" \\"

    alignment = "".join("r" if is_number else "l" for is_number in numeric_columns(frame))
    return "\n".join(
        [
            r"% Needs \usepackage{booktabs}",
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            line(list(frame.columns)),
            r"\midrule",
            *map(line, text_rows(frame)),
            r"\bottomrule",
            "\\end{tabular}\n",
        ]
    )
