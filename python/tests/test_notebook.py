from pathlib import Path

import nbformat
from nbclient import NotebookClient

import murmur_sim as murmur

NOTEBOOK = Path(__file__).parents[2] / "examples/notebook/anchoring.ipynb"


def test_the_notebook_goes_from_a_question_to_a_figure(project, model):
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    for cell in notebook.cells:
        cell.source = cell.source.replace("ollama/qwen2.5:7b", "lab/small")

    # Another interpreter has the folder, as a second notebook would.
    murmur.sweeps()
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": project}}).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    pages = "".join(output.get("data", {}).get("text/html", "") for output in outputs)
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert "murmur-transcript" in pages
    assert "<iframe" in pages
    assert pages.count("<progress") == pages.count('<progress value="32" max="32">') == 1
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []

    # The scripted model repeats the number that it heard, so it is anchored wholly.
    contrasts = murmur.open("anchoring").table("contrasts")
    assert list(contrasts.query("measure == 'ratio'").difference) == [1.5]
