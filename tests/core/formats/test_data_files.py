"""A memory in JSON or YAML."""

import pytest


class TestData:
    @pytest.mark.parametrize(
        ("name", "form"),
        [
            (
                "memory.json",
                '{\n\t"shop": {\n\t\t"sales": %s\n\t},\n\t"lessons": [\n"Ink is dear",\n{"topic": "kiln", "is": null}]\n}\n',
            ),
            (
                "memory.yaml",
                "shop:\n  # a comment\n  sales: %s\n\nlessons:\n- Ink is dear\n- topic: kiln\n  is: null\n",
            ),
        ],
    )
    @pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
    def test_each_leaf_and_list_item_is_an_entry(self, plain, name, form, saved):
        first, second = (plain.save({name: saved(form % count)}) for count in (5, 6))
        told = [(each.line, each.text, each.first_seen.commit, each.since.commit) for each in plain.memory.blame()]
        assert told == [
            (3, "sales: 6", first, second),
            (6, "Ink is dear", first, first),
            (7, "topic: kiln; is: null", first, first),
        ]
        assert plain.memory.log()[0].previous == "sales: 5" and plain.memory.search("kiln")[0].line == 7

    def test_json_lines_under_any_name(self, plain):
        first = plain.save({"facts.jsonl": '{"who": "Ann", "likes": "tea"}\n'})
        plain.save({"facts.jsonl": plain.read("facts.jsonl") + '{"who": "Raj", "likes": "\\ud83d"}\n'})
        ann, raj = plain.memory.blame("facts.jsonl")
        assert (ann.text, ann.since.commit, raj.line) == ("who: Ann; likes: tea", first, 2)

    @pytest.mark.parametrize("text", ['{"a": [1, 2', '{"a"}', "a: [1\nb: }", "[" * 5000])
    def test_one_that_cannot_be_read_says_so(self, plain, text):
        plain.save({"memory.json": text})
        assert "memory.json is not valid JSON or YAML" in plain.cli("blame").stderr

    def test_no_writer_touches_it(self, plain):
        plain.save({"memory.json": '{"a": "b"}'})
        plain.cli("init")
        assert plain.cli("add", "More").returncode == 2 and plain.read("memory.json") == '{"a": "b"}'
        assert plain.commit().stderr == "" and plain.belief("a: b")
