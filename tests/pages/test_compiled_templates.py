"""Compiled templates are kept between commands, where that is safe."""

import os
import tempfile

from savefold_daemon.publish import templating


def test_a_template_is_compiled_again_after_an_upgrade_and_needs_no_folder(tmp_path, monkeypatch):
    def shown(autoescape):
        return templating.environment("parts", autoescape=autoescape).get_template("t").render(text="<")

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(templating, "source", lambda name: "{{ text }}")
    assert (shown(False), shown(True)) == ("<", "<")
    monkeypatch.setattr(templating, "code_digest", lambda: "after an upgrade")
    assert shown(True) == "&lt;"
    (folder,) = tmp_path.iterdir()
    os.rename(folder, tmp_path / "swept")
    folder.write_text("Not a folder")
    assert shown(False) == "<"
