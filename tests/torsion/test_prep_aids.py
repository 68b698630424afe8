"""ga-prep --list, --init and --training."""

import re

import pytest
import yaml

import example
import molecules
from example import SER_TYPES
from workshop import summary_of, tool

SER_FILES = ["ser.prmtop", "ser_alpha.mdcrd", "--energies", "ser_alpha.xtb.hartree"]


@pytest.fixture
def project(tmp_path):
    return example.Project(tmp_path)


def prep(project, *arguments, status=0):
    return tool("ga-prep", *arguments, cwd=project.folder, status=status)


def bonds_of(listing):
    return dict(part.split("\n", 1) for part in listing.split("\nbond ")[1:])


def test_a_topology_lists_its_bonds_types_and_terms(project):
    bonds = bonds_of(prep(project, "--list", "val.prmtop").stdout)
    backbone = ["1:CH3-1:C", "1:C-2:N", "2:N-2:CA", "2:CA-2:C", "2:C-3:N", "3:N-3:C"]
    assert set(bonds) == {*backbone, "2:CA-2:CB", "2:CB-2:CG1", "2:CB-2:CG2"}
    lines = [" ".join(line.split()) for line in "".join(bonds.values()).splitlines()]
    assert "N-CX-3C-CT 2 2 1: 0.337 2: 0.216 at 180 3: 0.148 4: 0.001 at 180" in lines
    assert re.search(r"CX-3C-CT-HC +3 +6 ", bonds["2:CB-2:CG1"])


def test_frames_show_which_angles_are_sampled(project):
    bonds = bonds_of(prep(project, "--list", "val.prmtop", "val_alpha.mdcrd").stdout)
    assert f"-180 {'#' * 24} 180" in bonds["2:CA-2:CB"]
    assert "2:N-2:CA-2:CB-2:CG1 spans 345 degrees" in bonds["2:CA-2:CB"]
    psi_plus_180 = re.search(r"-180 (\S+) 180  2:N-2:CA-2:C-2:O ", bonds["2:CA-2:C"])[1]
    assert psi_plus_180[(135 + 180) // 15] == "#"
    assert psi_plus_180.count("#") <= 3


def test_a_job_lists_each_molecule_with_all_its_frames(project):
    listing = prep(project, "--list", "job.yaml").stdout
    assert "ser.prmtop: 23 atoms, 8 rotatable bonds, 144 frames" in listing
    assert "val.prmtop: 28 atoms, 9 rotatable bonds, 48 frames" in listing


def test_a_linear_group_is_marked(project):
    project.write("one.mdcrd", example.mdcrd(molecules.recorded("gaff2")[0][:1]))
    listing = prep(project, "--list", molecules.stored("gaff2"), "one.mdcrd").stdout
    marked = [text for text in bonds_of(listing).values() if "in line" in text]
    assert len(marked) == 1
    assert "n1" in marked[0]


@pytest.mark.parametrize("where", ["new.yaml", "jobs/new.yaml", "../new.yaml"])
def test_the_starter_job_fits_what_was_scanned_wherever_it_is_put(project, where):
    (project.folder / "jobs").mkdir()
    prep(project, "--init", *SER_FILES, "--unit", "hartree", "-o", where)
    job = project.folder / where
    assert str(project.folder) not in job.read_text()
    job.write_text(job.read_text() + "generations: 0\n")
    fitted = {name.split(":")[0] for name in summary_of(project.run(job))["amplitudes"]}
    assert fitted == set(SER_TYPES)


def test_the_starters_comments_are_valid_keys(project):
    name = project.write(
        "a: scan #1.xyz", example.xyz(example.frames_of("ser_alpha")[:2], [0.0, 0.0])
    )
    text = prep(project, "--init", "ser.prmtop", name, name).stdout
    text = re.sub(r"# (- types:|weight:|energy_cutoff:)", r"\1", text)
    assert len(yaml.safe_load(text)["fit"]) == 8
    prep(project, project.write("new.yaml", text), "-o", "problem.bin")


def test_the_starter_refuses_what_would_not_run(project):
    assert "--unit" in prep(project, "--init", *SER_FILES, status=1).stderr
    done = prep(project, "--init", *SER_FILES, "--unit", "hartree", "-o", "job.yaml", status=1)
    assert "exists" in done.stderr
    assert "--init writes one" in prep(project, "ser.prmtop", "-o", "x", status=1).stderr


@pytest.mark.parametrize(
    "arguments",
    [
        ["--list"],
        ["--init", "ser.prmtop"],
        ["--init", *SER_FILES, "ser_beta.mdcrd"],
        ["--init", *SER_FILES, "--unit", "furlong"],
        ["--list", "--training", "job.yaml"],
        ["--list", "job.yaml", "--run", "out"],
        ["job.yaml", "--unit", "hartree"],
        ["--training"],
    ],
    ids=" ".join,
)
def test_bad_usage(project, arguments):
    assert prep(project, *arguments, status=2).stdout == ""


def test_a_training_file_says_what_it_cannot_hold(project):
    job = project.job(fit=[{"types": SER_TYPES[0], "periodicities": 3}], restraint=None)
    notes = prep(project, "--training", job).stderr
    assert re.search("will lack the unfitted terms.*N-CX-2C-OH", notes)
    assert "holds no restraint" in notes
    assert "training file" not in prep(project, "--training", project.job()).stderr
    for settings in ({"phases": "free"}, {"boltzmann": 300}):
        assert prep(project, "--training", project.job(**settings), status=1).stdout == ""
