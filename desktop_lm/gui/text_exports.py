"""What can be saved of the shared text: its colours and its scores."""

from functools import partial

from desktop_lm.analysis.reports import comparison_columns
from desktop_lm.gui.exports import Export, FigureExport, TableExport
from desktop_lm.gui.figures import text_figure
from desktop_lm.gui.text_area import TextArea
from desktop_lm.gui.workspace import Workspace


def text_exports(workspace: Workspace, area: TextArea) -> list[Export]:
    comparison, notes = workspace.comparison, "\n".join(workspace.conventions())
    if comparison is None or not workspace.is_current or not len(comparison.units):
        return []
    notes += "" if comparison.is_complete else "\nBlank cells were not scored yet."
    so_far = "" if comparison.is_complete else " (only the part read so far)"
    caption = f"Colours: {area.describe_colours()}.\n{notes}"
    scores = partial(comparison_columns, comparison, workspace.options.unit)
    return [
        FigureExport("Coloured text", partial(text_figure, area.editor, area.legend), caption),
        TableExport(f"Scores by {comparison.level[:-1]}{so_far}", scores, notes),
    ]
