fasttext_model:
  type: wildtext.datasets.Model
  filepath: data/06_models/${globals:env}/fasttext
  model: wildtext.baselines.fasttext.FastText

scool_model:
  type: wildtext.datasets.Model
  filepath: data/06_models/${globals:env}/scool
  model: wildtext.baselines.scool.Scool

companydepot_model:
  type: wildtext.datasets.Model
  filepath: data/06_models/${globals:env}/companydepot
  model: wildtext.baselines.companydepot.CompanyDepot

bert_encoder:
  type: wildtext.datasets.Model
  filepath: data/06_models/${globals:env}/bert_encoder
  model: wildtext.baselines.bert.WordBert

bert_fp_encoder:
  type: wildtext.datasets.Model
  filepath: data/06_models/${globals:env}/bert_fp_encoder
  model: wildtext.baselines.bert.WordBert

bert_model:
  type: wildtext.datasets.Model
  filepath: data/06_models/${globals:env}/bert
  model: wildtext.baselines.bert.BertClassifier

bert_rs_model:
  type: wildtext.datasets.Model
  filepath: data/06_models/${globals:env}/bert_rs
  model: wildtext.baselines.bert.BertClassifier

bert_rs_fp_model:
  type: wildtext.datasets.Model
  filepath: data/06_models/${globals:env}/bert_rs_fp
  model: wildtext.baselines.bert.BertClassifier

char_bert_no_pretraining_encoder:
  type: wildtext.datasets.Model
  filepath: data/06_models/${globals:env}/char_bert_no_pretraining_encoder
  model: wildtext.charbert.model.CharBert

char_bert_no_word_positions_encoder:
  type: wildtext.datasets.Model
  filepath: data/06_models/${globals:env}/char_bert_no_word_positions_encoder
  model: wildtext.charbert.model.CharBert

char_bert_no_stem_encoder:
  type: wildtext.datasets.Model
  filepath: data/06_models/${globals:env}/char_bert_no_stem_encoder
  model: wildtext.charbert.model.CharBert

char_bert_no_pretraining_model:
  type: wildtext.datasets.Model
  filepath: data/06_models/${globals:env}/char_bert_no_pretraining
  model: wildtext.charbert.classifier.CharBertClassifier

char_bert_no_resampling_model:
  type: wildtext.datasets.Model
  filepath: data/06_models/${globals:env}/char_bert_no_resampling
  model: wildtext.charbert.classifier.CharBertClassifier

char_bert_no_word_positions_model:
  type: wildtext.datasets.Model
  filepath: data/06_models/${globals:env}/char_bert_no_word_positions
  model: wildtext.charbert.classifier.CharBertClassifier

char_bert_no_stem_model:
  type: wildtext.datasets.Model
  filepath: data/06_models/${globals:env}/char_bert_no_stem
  model: wildtext.charbert.classifier.CharBertClassifier
