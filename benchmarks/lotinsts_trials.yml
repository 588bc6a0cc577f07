# The trials of lotinsts_tuning.py. Each lists what it changes in the parameters of `real`.
bert:
  - {}
  - {further_pretraining: null}
  - {bert_classifier.cosine_scale: null, bert_classifier.imprint: 0}
  - {bert_classifier.imprint: 0}
  - {bert.pooling: cls}
  - {bert_classifier.cosine_scale: 24.0}
  - {bert_classifier.word_dropout: 0.0}
  - {bert_classifier.schedule.learning_rate: 0.0002}
  - {bert_classifier.schedule.learning_rate: 0.001}
  - {bert_classifier.schedule.learning_rates.head: 0.005}
  - {bert_classifier.schedule.epochs: 5}
char_bert:
  - {}
  - {classifier.cosine_scale: 20.0}
  - {classifier.word_dropout: 0.0}
  - {classifier.schedule.learning_rate: 0.001}
  - {char_bert.layers: 2, char_bert.stem.stride: 4}
