"""ga-migrate: trade between the files of shards."""

import pytest

import harness
import oracle
from oracle import Population
from workshop import TOPOLOGIES


def migrate(shop, files, shard):
    return shop.produce("ga-migrate", shop.problem, *files, "--shard", shard)


@pytest.mark.parametrize("count", [2, 4])
@pytest.mark.parametrize("topology", TOPOLOGIES)
def test_island_i_trades_with_island_i_of_other_shards(shop, topology, count):
    rule = {"migrants": 5, "topology": topology}
    files = shop.shards(count, islands=2, generations=3, seed=2**40 + 3, migration=rule)
    before = [Population.read(path) for path in files]
    for shard in range(count):
        after = Population.read(migrate(shop, files, shard))
        assert after.head == before[shard].head
        assert after.last == after.checksum_line()
        assert (after.cells == before[shard].cells) == (topology == "none")
        for i in range(2):
            peers = [population.islands()[i] for population in before]
            expected = oracle.after_migration(
                peers, shard, after.header, oracle.BETWEEN_SHARDS, 2 * shard + i
            )
            assert sorted(after.islands()[i]) == expected
            assert [row.score for row in after.islands()[i]] == [row.score for row in expected]


@pytest.mark.parametrize("topology", ["ring", "random", "all"])
def test_the_order_of_the_files_is_irrelevant(shop, topology):
    a, b, c = shop.shards(3, migration={"topology": topology})
    assert (
        len({migrate(shop, files, 1).read_bytes() for files in [(a, b, c), (c, a, b), (b, c, a)]})
        == 1
    )


@pytest.mark.parametrize("topology", TOPOLOGIES)
def test_one_shard_passes_through(shop, topology):
    path = shop.evolve(islands=2, migration={"topology": topology})
    assert shop.produce("ga-migrate", shop.problem, path).read_bytes() == path.read_bytes()


def test_no_migrants_means_no_trade(shop):
    files = shop.shards(2, migration={"migrants": 0, "topology": "all"})
    assert migrate(shop, files, 1).read_bytes() == files[1].read_bytes()


def test_an_edited_sender_is_rescored_before_its_best_are_chosen(shop):
    sender, receiver = shop.shards(2, migration={"migrants": 1})
    edited = Population.read(sender)
    edited.cells[0][1:] = ["0"] + ["9"] * 8
    after = migrate(shop, [edited.write(shop.new()), receiver], 1)
    expected = [*Population.read(receiver).islands()[0][:-1], edited.islands()[0][1]]
    assert sorted(Population.read(after).islands()[0]) == sorted(expected)


# In a ring of three, shard 0 takes from shard 2 and nothing from shard 1.
@pytest.mark.parametrize("odd", [1, 2])
def test_files_that_do_not_belong_together_are_refused(shop, odd):
    files = shop.shards(3)
    del files[odd]
    other = shop.prep(shop.write("other.in", harness.synthetic_training([12, 9], 2, seed=2)))

    def stranger(**settings):
        return [shop.evolve("--shard", odd, shards=3, **settings)]

    for extra, cause in [
        (stranger(problem=other), "another problem"),
        (stranger(generations=9), "another epoch"),
        (stranger(seed=2), "another job"),
        (stranger(population=30), "another job"),
        ([], f"shard {odd} of this run is missing"),
        ([files[0]], "shard 0 is repeated"),
        (stranger() * 2, f"shard {odd} is repeated"),
    ]:
        assert cause in shop.refuse("ga-migrate", shop.problem, *files, *extra, "--shard", 0)


def test_a_receiver_beyond_the_run_is_refused(shop):
    assert "no shard 2" in shop.refuse("ga-migrate", shop.problem, *shop.shards(2), "--shard", 2)
