import os
import string
from pathlib import Path

import pytest
import torch
from hypothesis import settings

from eig.cli import main
from eig.io import write
from eig.training import train
from tests.builders import WORDS, toy_corpus
from tests.children import Outcome

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EIG_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


def folder_from(variable, holding):
    if not os.environ.get(variable):
        pytest.skip(f"set {variable} to a folder with {holding}")
    return Path(os.environ[variable])


@pytest.fixture(scope="session")
def mirror():
    return folder_from("EIG_MIRROR", "the corpora's archives")


@pytest.fixture(scope="session")
def scorer_cases():
    return folder_from("EIG_SCORER_CASES", "the CoNLL reference scorer's test cases")


def tiny_tokenizer():
    from transformers import BertTokenizer

    letters = [*string.ascii_lowercase, *string.digits]
    words = [*WORDS, "the", "and", "came", "caused", "followed", "before", "after", *".,[]"]
    tokens = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        *words,
        *letters,
        *(f"##{each}" for each in letters),
    ]
    return BertTokenizer(vocab={token: at for at, token in enumerate(tokens)}, model_max_length=64)


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The settings of a small random BERT, which needs no network."""
    from transformers import BertConfig, BertModel

    folder, tokenizer = tmp_path_factory.mktemp("encoder"), tiny_tokenizer()
    torch.manual_seed(0)
    sizes = {"hidden_size": 24, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    model = BertModel(BertConfig(vocab_size=len(tokenizer), max_position_embeddings=64, **sizes))
    torch.nn.init.normal_(model.get_input_embeddings().weight, std=0.1)  # words stand out over positions
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return {"name": str(folder), "layers": [1, 2], "window": 32, "step": 16}


@pytest.fixture(scope="session")
def tiny_t5(tmp_path_factory):
    from transformers import T5Config, T5ForConditionalGeneration

    folder, tokenizer = tmp_path_factory.mktemp("t5"), tiny_tokenizer()
    tokenizer.eos_token = "[SEP]"
    torch.manual_seed(0)
    sizes = {"d_model": 32, "d_ff": 64, "d_kv": 8, "num_heads": 4, "num_layers": 1, "dropout_rate": 0.0}
    config = T5Config(vocab_size=len(tokenizer), eos_token_id=3, decoder_start_token_id=0, **sizes)
    T5ForConditionalGeneration(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def toy_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("toy") / "toy.jsonl"
    write(toy_corpus(48), path)
    return path


@pytest.fixture(scope="session")
def toy_config(toy_file, tiny_encoder):
    return {
        "data": {"source": str(toy_file), "dev_topics": ["t4"], "test_topics": ["t5"]},
        "encoder": tiny_encoder,
        "model": {"width": 32, "layers": 1, "dropout": 0.1},
        "training": {"epochs": 16, "patience": 16, "batch_size": 4, "learning_rate": 1e-2},
    }


@pytest.fixture(scope="session")
def toy_run(toy_config, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    train(toy_config, folder)
    return folder


@pytest.fixture(scope="session")
def toy_coref_config(toy_config):
    training = {"epochs": 3, "batch_size": 256, "learning_rate": 1e-2}
    return toy_config | {"task": "coreference", "model": {"narrow": 4, "hidden": 16}, "training": training}


@pytest.fixture(scope="session")
def toy_models(toy_config, toy_coref_config, toy_run, tmp_path_factory):
    """The arguments of ``Pipeline.load`` for three tiny trained models."""
    import coref.training

    resolver, detector = tmp_path_factory.mktemp("resolver"), tmp_path_factory.mktemp("detector")
    coref.training.train(toy_coref_config, resolver)
    train(toy_config | {"task": "detector", "model": {"width": 32, "dropout": 0}}, detector)
    return {"model": toy_run, "coref_model": resolver, "detector": detector}


@pytest.fixture(scope="session")
def model_options(toy_models):
    return [part for name, folder in toy_models.items() for part in (f"--{name.replace('_', '-')}", str(folder))]


@pytest.fixture
def eig(capsys):
    """Runs the command line in this process."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code, *capsys.readouterr())

    return run
