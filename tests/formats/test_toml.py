import pytest

from smartsan.formats.toml import read_toml
from smartsan.model.base import Model
from smartsan.model.errors import InputError
from smartsan.model.scenario import Scenario


class Groups(Model):
    size: int = 3


class Settings(Model):
    groups: Groups = Groups()


def test_a_file_saved_on_windows_is_read(tmp_path):
    (tmp_path / "s.toml").write_bytes(b"\xef\xbb\xbf[groups]\r\nsize = 5\r\n")
    assert read_toml(tmp_path / "s.toml", Settings).groups.size == 5


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[groups]\nsiez = 5\n", "s.toml: groups.siez: unknown key"),
        ("[groups]\nsize = 5,5\n", "s.toml: not valid TOML.*line 2"),
        ("a = " + "[" * 5000, "s.toml: .*nested"),
        (None, "s.toml: No such file"),
    ],
    ids=["key", "syntax", "nesting", "absent"],
)
def test_errors_name_the_file_and_the_cause(tmp_path, content, message):
    if content:
        (tmp_path / "s.toml").write_text(content)
    with pytest.raises(InputError, match=message):
        read_toml(tmp_path / "s.toml", Settings)


def test_a_date_is_its_midnight(tmp_path):
    (tmp_path / "s.toml").write_text("[city]\nstart = 1970-01-03\n")
    assert read_toml(tmp_path / "s.toml", Scenario).city.start == 2 * 86_400
