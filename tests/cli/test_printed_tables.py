"""Rows, tables and lists in log lines, --json and CSV files."""

import csv
import json

TEXT = """print "t" for k in [1, 20] do {"k" k, "two\nlines" k > 1}
print "r" {"a" 0 / 0, "b" "x"}
print "l" [[true], [false]]"""


def user_lines(done):
    return [line[22:] for line in done.stdout.splitlines() if "[user]" in line]


def test_the_log_shows_a_table_in_columns(voxql):
    assert user_lines(voxql(voxql.write(TEXT))) == [
        "t=a table of 2 rows",
        "     k  two\\nlines",
        "   1.0       false",
        "  20.0        true",
        'r={"a" nan, "b" "x"}',
        "l=[[true], [false]]",
    ]


def test_the_log_says_how_many_rows_it_leaves_out(voxql):
    lines = user_lines(voxql(voxql.write('print "t" for k in range(1003) do {"k" k}')))
    assert len(lines) == 1003 and lines[-2].strip() == "999.0" and "3 more" in lines[-1]


def test_json_has_the_reports_values_as_text(voxql):
    values = [[{"k": 1, "two\nlines": False}, {"k": 20, "two\nlines": True}], {"a": "nan", "b": "x"}, [[True], [False]]]
    assert list(voxql.prints(TEXT).values()) == values
    printed = voxql.json("spec.imgql", "--json")["print"]
    assert [json.loads(one["value"]) for one in printed] == values
    assert [one["vltype"] for one in printed] == ["table", "row", "list"]


def test_a_saved_table_keeps_its_empty_cells_and_computes_nothing(voxql):
    voxql(voxql.write('save "t.csv" for text in ["", "=1,2", ""] do {"text" text}'))
    with (voxql.folder / "t.csv").open(newline="") as file:
        assert [row["text"] for row in csv.DictReader(file)] == ["", "'=1,2", ""]
