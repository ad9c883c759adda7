#!/bin/bash
# Evidence tasks: PDF inputs, the jq worker recipe, and an independent schema validator.
apt-get install --yes --quiet --no-install-recommends poppler-utils jq python3-jsonschema
