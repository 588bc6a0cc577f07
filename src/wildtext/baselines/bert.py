"""The word-piece baselines: BERT, with resampling (RS), and further pretrained (FP)."""

import copy
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import torch
import transformers
from torch import nn
from transformers import (
    AutoConfig,
    AutoTokenizer,
    BertConfig,
    BertForMaskedLM,
    BertTokenizer,
    PreTrainedTokenizerBase,
)

from wildtext.baselines.settings import BertSettings, FurtherPretraining
from wildtext.baselines.words import words
from wildtext.charbert.classifier import CharBertClassifier
from wildtext.charbert.encoder import Encoder
from wildtext.charbert.name_model import opening
from wildtext.charbert.pretraining import mask_tokens, mask_weights, masked_loss, train_masked
from wildtext.charbert.tokenizer import CHARACTERS
from wildtext.common.errors import WildtextError
from wildtext.common.storage import write_manifest
from wildtext.common.training.batches import Batch
from wildtext.common.training.checkpoints import Checkpoints
from wildtext.common.training.examples import Texts, Validation

KIND = "bert_encoder"
TINY_WORDS = 2_000
TINY_SHAPE = {
    "num_hidden_layers": 1,
    "hidden_size": 64,
    "num_attention_heads": 2,
    "intermediate_size": 128,
}


class WordBert(Encoder):
    """A BERT with its masked-word head, which further pretraining needs."""

    # Few enough that a pass of rare words or other scripts still fits in memory.
    characters_a_token = 2

    def __init__(
        self, model: BertForMaskedLM, tokenizer: PreTrainedTokenizerBase, settings: BertSettings
    ) -> None:
        super().__init__()
        self.model, self.tokenizer, self.settings = model, tokenizer, settings
        self.width, self.pooling = model.config.hidden_size, settings.pooling
        self.max_characters = settings.max_tokens * self.characters_a_token
        name = Path(settings.encoder).name if settings.encoder else "a tiny BERT, not pretrained"
        self.description = f"{name}, first {settings.layers} layers" if settings.layers else name

    @classmethod
    def start(cls, settings: BertSettings, texts: Texts) -> Self:
        """The pretrained encoder that `settings` names, or a tiny new one for these strings."""
        torch.manual_seed(0)  # for any weights that the download lacks
        if settings.encoder is not None:
            return cls._read(settings.encoder, settings)
        tokenizer = _tiny_tokenizer(texts)
        config = BertConfig.from_dict({**TINY_SHAPE, "vocab_size": len(tokenizer)})
        return cls(BertForMaskedLM(config), tokenizer, settings)

    def tokenize(self, texts: Sequence[str]) -> torch.Tensor:
        longest = min(self.settings.max_tokens, self.model.config.max_position_embeddings)
        pieces = self.tokenizer(list(texts), padding=True, truncation=True, max_length=longest)
        return torch.tensor(pieces["input_ids"])

    def states(self, ids: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        present = ids != self.tokenizer.pad_token_id
        return self.model.bert(ids, attention_mask=present).last_hidden_state, present

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        write_manifest(folder, KIND, 1, settings=self.settings.model_dump())

    @classmethod
    def load(cls, folder: Path) -> Self:
        with opening(folder, KIND) as manifest:
            return cls._read(str(folder), BertSettings(**manifest["settings"]))

    @classmethod
    def _read(cls, source: str, settings: BertSettings) -> Self:
        # Unused heads and layers are expected, and transformers would list every one.
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            config = AutoConfig.from_pretrained(source, trust_remote_code=False)
            if config.model_type != "bert":
                raise WildtextError(f"{source} is a {config.model_type} model, not a BERT")
            if settings.layers:
                config.num_hidden_layers = min(settings.layers, config.num_hidden_layers)
            loaded: Any = BertForMaskedLM.from_pretrained(
                source,
                config=config,
                use_safetensors=True,
                dtype=torch.float32,
                output_loading_info=True,
            )
            tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
        except (OSError, ValueError) as error:
            cause = str(error).splitlines()[0]
            raise WildtextError(f"cannot load the encoder {source}: {cause}") from error
        model, loading = loaded
        if lacking := [name for name in loading["missing_keys"] if name.startswith("bert.")]:
            raise WildtextError(f"the encoder {source} has no weights for {min(lacking)}")
        return cls(model, tokenizer, settings)


class BertClassifier(CharBertClassifier):
    kind = "bert"
    encoder_type = WordBert


class MaskedWords(nn.Module):
    def __init__(self, encoder: WordBert, rate: float) -> None:
        super().__init__()
        self.encoder, self.rate = encoder, rate
        special_ids = torch.tensor(encoder.tokenizer.all_special_ids)
        self.special_ids = nn.Buffer(special_ids, persistent=False)

    def forward(self, batch: Batch) -> torch.Tensor:
        ids, tokenizer = batch["ids"], self.encoder.tokenizer
        maskable = ~torch.isin(ids, self.special_ids)
        pieces = range(tokenizer.mask_token_id + 1, len(tokenizer))
        masked, chosen = mask_tokens(ids, maskable, self.rate, tokenizer.mask_token_id, pieces)
        states, _ = self.encoder.states(masked)
        # Scoring the whole vocabulary at every position would cost more than the encoder does.
        places = chosen.nonzero(as_tuple=True)
        weights = mask_weights(maskable, chosen, self.rate)[places]
        return masked_loss(self.encoder.model.cls(states[places]), ids[places], weights)


def pretrain_further(
    start: WordBert,
    texts: Texts,
    settings: FurtherPretraining,
    workspace: Path | None = None,
    validation: Validation | None = None,
) -> WordBert:
    """Train a copy of `start` to fill in masked word pieces of these strings."""
    encoder = copy.deepcopy(start)
    checkpoints = Checkpoints(workspace, (texts.digest, encoder.settings, settings))
    objective = MaskedWords(encoder, settings.mask_rate)
    train_masked(objective, encoder, texts, settings.schedule, checkpoints, validation)
    return encoder


def _tiny_tokenizer(texts: Texts) -> BertTokenizer:
    """Whole common words, and single characters for the rest."""
    common = Counter(word for text in texts for word in words(text)).most_common(TINY_WORDS)
    pieces = dict.fromkeys(
        ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
        + [prefix + character for character in CHARACTERS.strip() for prefix in ("", "##")]
        + [word for word, _ in common]
    )
    return BertTokenizer(vocab={piece: number for number, piece in enumerate(pieces)})
