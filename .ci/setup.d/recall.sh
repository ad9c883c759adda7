#!/usr/bin/env bash
# The default embedding model. The test that uses it checks its digests.
apt-get install --yes --quiet --no-install-recommends curl
for file in config.json tokenizer.json model.safetensors; do
  curl --fail --silent --show-error --location --retry 3 --create-dirs --output "target/model/$file" \
    "${HF_ENDPOINT:-https://huggingface.co}/sentence-transformers/all-MiniLM-L6-v2/resolve/main/$file"
done
