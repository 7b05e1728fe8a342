import csv
import signal
from pathlib import Path

import pytest
from PIL import Image

from evosweep import InputError, load_policy, sweep, train
from robot.signals import StopRequest

SMALL = {"generations": 8, "population": 40, "rooms": 4, "width": 8, "height": 8}


def rows_of(file):
    with Path(file).open() as table:
        return list(csv.DictReader(table))


def test_each_training_is_the_one_that_train_gives_whatever_the_threads():
    vary = {"default.crossover": [0, 1], "furniture": "0, 2"}
    one, two = (sweep(vary=vary, seeds=2, seed=5, threads=threads, **SMALL) for threads in (1, 2))
    assert [row.scores for row in one.rows] == [row.scores for row in two.rows]
    assert [row.name for row in one.rows[3:]] == [
        "default.crossover 1, furniture 2",
        "random search, furniture 0",
        "random search, furniture 2",
    ]
    alone = train(default={"crossover": 1}, furniture=2, seed=6, **SMALL)
    assert one.results[one.rows[3].name][6].policy == alone.policy
    assert one.rows[5].scores[5] == train(random_search=True, furniture=2, seed=5, **SMALL).score
    assert one.rows[3].gain == pytest.approx(one.rows[3].score - one.rows[5].score)
    assert one.rows[3].difference == pytest.approx(one.rows[3].score - one.rows[0].score)


def test_breeding_beats_the_control():
    bred, control = sweep(seeds=6, **SMALL | {"generations": 20, "population": 100}).rows
    assert control.random_search and control.gain is None
    assert bred.gain_interval[0] > 0


def test_random_search_breeds_nothing_and_keeps_its_best():
    trainers, parents = [], set()
    history = train(
        random_search=True,
        fitness=lambda tree, _: len(str(tree)),
        on_start=trainers.append,
        on_generation=lambda _: parents.update(trainers[0].population.parents),
        **SMALL,
    ).history
    assert parents == {()}
    assert [row.best_score for row in history] == sorted(row.best_score for row in history)


def test_the_command_writes_a_table_a_plot_and_the_policies(cli):
    flags = "--vary senses=dirt:1,0;dirt:1,0,dirt:0,1 --seeds 2 --generations 3 --population 10 --no-control"
    ended = cli("sweep", *flags.split(), "--csv", "s.csv", "--save", "s.png", "--out", "kept", "--json")
    assert [row["settings"] for row in ended.json["rows"]] == [{"senses": "dirt:1,0"}, {"senses": "dirt:1,0,dirt:0,1"}]
    rows, last = rows_of("s.csv"), load_policy(max(Path("kept").iterdir()))
    assert len(rows) == 12 and len(list(Path("kept").iterdir())) == 4
    assert (rows[-1]["senses"], rows[-1]["seed"], last.made["seed"]) == ("dirt:1,0,dirt:0,1", "1", 1)
    assert float(rows[-1]["final_score"]) == pytest.approx(last.made["score"], abs=1e-5)
    assert len(Image.open("s.png").getcolors(1 << 24)) > 50


def test_a_sweep_that_is_stopped_keeps_what_had_ended(tmp_path):
    def interrupt(share):
        if share > 0.3:
            signal.raise_signal(signal.SIGTERM)

    result = sweep(seeds=4, threads=1, on_progress=interrupt, stop=StopRequest(), csv=tmp_path / "s.csv", **SMALL)
    assert result.interrupted
    assert [list(row.scores) for row in result.rows] == [[0, 1], [0]]
    assert len(rows_of(tmp_path / "s.csv")) == 3 * SMALL["generations"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"vary": {"seed": [1, 2]}}, "--seeds does that"),
        ({"vary": {"populaton": [5]}}, "Did you mean 'population'"),
        ({"vary": {"rooms": [2, 0]}}, "rooms is 0"),
        ({"vary": {"rooms": [2, 2]}}, "each once"),
        ({"vary": {"rooms": [2]}, "rooms": 3}, "both given and varied"),
        ({"vary": {"rooms": range(1, 12), "population": range(2, 12)}}, "limit of 100 combinations"),
        ({"seeds": 10**9}, "limit of 10,000 trainings"),
        ({"checkpoint": "kept"}, "it is for a single training"),
        ({"save": "plot.doc"}, "must end in"),
    ],
)
def test_a_sweep_that_cannot_work_is_refused_before_any_training(settings, message, monkeypatch):
    monkeypatch.delattr("evosweep.sweeping.Trainer")
    with pytest.raises(InputError, match=message):
        sweep(**settings)


def test_histories_that_differ_only_in_their_seed_are_one_curve(cli, monkeypatch):
    names = []
    for seed, crossover in ((0, 0.4), (1, 0.4), (0, 0.9), (1, 0.9), (0, 0.1)):
        names.append(f"{seed}-{crossover}.json")
        train(seed=seed, default={"crossover": crossover}, out=names[-1], **SMALL)
    drawn = []
    monkeypatch.setattr("sim.drawing.history_plot.save_history_plot", lambda _, curves: drawn.extend(curves))
    assert cli("history", *names, "--csv", "h.csv", "--save", "h.png").code == 0
    assert [(curve.name, len(curve.histories)) for curve in drawn] == [
        ("default.crossover 0.4", 2),
        ("default.crossover 0.9", 2),
        ("0-0.1.json", 1),
    ]
    assert {(row["run"], row["seed"], row["default.crossover"]) for row in rows_of("h.csv")} == {
        (name, name[0], name[2:5]) for name in names
    }
