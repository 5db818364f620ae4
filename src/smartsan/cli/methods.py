"""The list of methods."""

import typer

from smartsan.cli.output import JsonOption, print_json, print_table

app = typer.Typer()


@app.command()
def methods(as_json: JsonOption = False) -> None:
    """List each method, its tasks and its source."""
    from smartsan.methods.catalogue import catalogue

    rows = [(m.name + "METHOD" * m.name.endswith(":"), m.tasks, m.source) for m in catalogue()]
    if as_json:
        print_json({"methods": [{"name": n, "tasks": t, "source": s} for n, t, s in rows]})
    else:
        print_table(["method", "tasks", "source"], [(n, ", ".join(t), s) for n, t, s in rows])
