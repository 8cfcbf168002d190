import pytest
import torch

from coref.usage import behind_the_best, shared_places, word_counts


@pytest.fixture(params=range(3))
def mentions(request):
    torch.manual_seed(request.param)
    pairs = torch.triu_indices(12, 12, 1).T
    return torch.randint(4, (12,)), torch.randint(3, (12,)), pairs[torch.rand(len(pairs)) < 0.6]


def test_shared_places_against_sets(mentions):
    lemma, place, pairs = mentions
    places = [set(place[lemma == own].tolist()) for own in lemma]
    wanted = [
        bool(lemma[a] != lemma[b]) * len(places[a] & places[b]) / (len(places[a]) * len(places[b])) ** 0.5
        for a, b in pairs
    ]
    assert shared_places(lemma, place, pairs).tolist() == pytest.approx(wanted)


def test_behind_the_best_against_a_loop(mentions):
    _, place, pairs = mentions
    likeness = torch.rand(len(pairs))
    directed = [
        (a, b, value) for pair, value in zip(pairs.tolist(), likeness, strict=True) for a, b in (pair, pair[::-1])
    ]
    wanted = [max(v for x, y, v in directed if x == a and place[y] == place[b]) - own for a, b, own in directed]
    torch.testing.assert_close(behind_the_best(likeness, pairs, place).flatten(), torch.stack(wanted))


def test_uses_count_only_in_the_own_story(mentions):
    lemma, owner, _ = mentions
    story = torch.tensor([0, 0, 1])
    counts = word_counts(lemma, owner, torch.where(story == story.unsqueeze(1), 1.0, -1.0))
    wanted = ((lemma == lemma.unsqueeze(1)) & (story[owner] == story[owner].unsqueeze(1))).sum(1)
    torch.testing.assert_close(counts[:, 0], wanted.log1p() / 2)
