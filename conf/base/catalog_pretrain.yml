char_bert_encoder:
  type: wildtext.datasets.Model
  filepath: data/06_models/${globals:env}/char_bert_encoder
  model: wildtext.charbert.model.CharBert
