# The trials of lotinsts_tuning.py. Each lists what it changes in the parameters of `real`.
bert:
  - &start
    bert_classifier.word_dropout: 0.2
    bert_classifier.schedule.epochs: 2
    bert_classifier.schedule.learning_rates.head: 0.001
  - {<<: *start, further_pretraining: null}
  - {<<: *start, bert_classifier.cosine_scale: null, bert_classifier.imprint: 0}
  - {<<: *start, bert_classifier.imprint: 0}
  - {<<: *start, bert.pooling: cls}
  - {<<: *start, bert_classifier.cosine_scale: 24.0}
  - {<<: *start, bert_classifier.word_dropout: 0.0}
  - {<<: *start, bert_classifier.schedule.learning_rate: 0.0002}
  - {<<: *start, bert_classifier.schedule.learning_rate: 0.001}
  - {<<: *start, bert_classifier.schedule.learning_rates.head: 0.005}
  - {<<: *start, bert_classifier.schedule.epochs: 5}
char_bert:
  - {}
  - {classifier.cosine_scale: 20.0}
  - {classifier.word_dropout: 0.0}
  - {classifier.schedule.learning_rate: 0.001}
  - {char_bert.layers: 2, char_bert.stem.stride: 4}
fasttext:
  - {fasttext.word_ngrams: 1}
  - {fasttext.word_ngrams: 1, fasttext.character_ngrams: [3, 5], fasttext.epochs: 25}
  - {fasttext.word_ngrams: 2}
  - {fasttext.word_ngrams: 1, fasttext.learning_rate: 0.3}
