#!/bin/bash
# Evidence tasks: PDF inputs, the jq worker recipe, certificates, and an independent schema validator.
apt-get install --yes --quiet --no-install-recommends poppler-utils jq openssl python3-jsonschema
