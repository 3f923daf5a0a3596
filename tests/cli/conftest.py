import csv
import io

import pytest

from desktop_lm.cli.commands import run


@pytest.fixture
def command(capsys):
    def command(*arguments, table=True):
        assert run(list(map(str, arguments))) == 0
        out = capsys.readouterr().out
        return list(csv.DictReader(io.StringIO(out), delimiter="\t")) if table else out

    return command
