char_bert_model:
  type: wildtext.datasets.Model
  filepath: data/06_models/${globals:env}/char_bert
  model: wildtext.charbert.classifier.CharBertClassifier

char_bert_contrastive_model:
  type: wildtext.datasets.Model
  filepath: data/06_models/${globals:env}/char_bert_contrastive
  model: wildtext.charbert.contrastive.ContrastiveModel

naive_bayes_model:
  type: wildtext.datasets.Model
  filepath: data/06_models/${globals:env}/naive_bayes
  model: wildtext.baselines.naive_bayes.NaiveBayes
